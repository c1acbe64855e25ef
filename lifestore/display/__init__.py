"""Everything that shows cells to someone: on a terminal, in a picture, or in a file.

Read `export.py` first: it writes one generation in any format. `replay_files.py` does the same for
a range of generations. For the terminal, `view.py` chooses the cells and the zoom, `drawing.py`
turns them into characters, and `terminal.py` prints those. `images.py` turns cells into pixels.
`player/` is the full-screen player, and `page/` is the replay that runs in a browser.

Pillow, Rich and Textual are slow to import, and `life new`, `life evolve` and `life show` do
without them. That is why some imports here are inside functions.
"""
