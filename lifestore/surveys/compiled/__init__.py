"""Many small soups followed to their ends by one kernel, with no Python between their steps.

Read `settling.py` first: it explains the method, and calls the kernel. `arena.py` sets up the
memory in which the soups run, and `gliders.py` what lets gliders fly on outside it. The files whose
names end in `_kernel` are the compiled code: one steps the arena, one takes gliders out, one finds
the clusters, and `settling_kernel.py` decides when a soup has settled.
"""
