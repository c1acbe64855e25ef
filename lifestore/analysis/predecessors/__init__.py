"""Running a grid backwards: cells that become it, or a proof that there are none.

`request.py` is the way in. `search.py` decides which cells to ask the solver about, and what an
answer proves, and `smallest.py` goes on from there to fewer cells.
`clauses.py` puts each question into the solver's terms. Both learn which cells are neighbours from
`areas.py`, which asks the engine's `Surface` about those across an edge.
"""
