"""What becomes of a grid: whether it repeats, settles into objects, or grows for ever.

Read `look_ahead.py` first. It steps a grid and keeps a population log, which gives cheap hints. A
hint is then proved, or dropped: `cycles.py` proves an exact repeat, `settling.py` that a grid is
objects which never meet, and `sources.py` that it holds guns, puffers or rakes. The two modules
named `_search` look for those proofs, and may give up. What is proved is a `Decomposition` or a
`Growth`, from which later generations follow. `census.py` and `identity.py` turn a fate into what
users see. `after_edit.py` carries a growth over an edit, with its old output as `streams.py`
holds it.

`periods.py` says whether a grid is back after a given period. `returns.py` seeks when some cells
come back among others. `flights.py` tells whether what a finite world holds is a spaceship.
"""

# How far a fate is sought, unless told otherwise. It is here so that a default costs no import.
LOOK_AHEAD = 100_000
