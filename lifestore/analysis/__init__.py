"""What is in a grid, and what becomes of it. Nothing here needs a store.

`objects` finds and names the objects that a grid holds now. `fate` builds on that to prove that a
grid repeats, settles or grows for ever. `predecessors` looks the other way, for what came before
it. Read `objects/clusters.py` first, then `fate/look_ahead.py`.
"""
