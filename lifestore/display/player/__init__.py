"""The full-screen player. Only this package imports Textual.

`play.py` starts it, but read `app.py` first: it takes the keys. `playback.py` keeps the screen up
to date. It asks `playhead.py` for generations, and that alone reads and writes the world. The
screen is made of `board.py` (the cells), `timeline.py`, `status.py` and `dialogs.py`. What the user
is drawing is a `draft.py` until they keep it.
"""
