"""Making and changing worlds: creating, evolving, editing, forking, loading and verifying.

Read `store.py` first, and then `world.py`. They are the public `Store` and `World`, which check
their arguments and hand the work to the other modules. The main path by which history is written
is in `evolving.py`, with `recording.py` and `draft.py`.
`recomputing.py` follows that path again, for loading and for verifying.
"""
