"""The engine made quick: compiled kernels, HashLife and threads. It gives the same cells.

Read `stepper.py` first. It steps a grid either by tiles (`tile_runs.py`) or, on the open plane, by
a `LongRun` that switches between tiles and HashLife, which is in `hashlife/`.
Small jobs stay in NumPy, and `policy.py` decides when compiled code is worth loading.
`sat.py` stands apart: it runs the solver that finds predecessors.

A file whose name ends in `_kernel.py` is Numba source. Only the compiler imports it, in a process
of its own, once on each machine. `machine_code.py` then loads the result without Numba.
"""
