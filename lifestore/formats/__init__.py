"""Text, images and files to patterns, and grids back to text. Nothing here knows of a store.

Read `parsing.py` first, where all cells come in. It hands text to `text_formats.py`, which tells
the format from the content and calls that format's module, such as `rle.py`, or `freeform/` for a
grid that follows no standard. Every reader returns a `Pattern` (`pattern.py`): cells that are not
yet placed, with what their file states about the world (`world_options.py`). Patterns also come
from `builtin.py`, `classics.py` and `soups.py`. `placing.py` gives one a world of its own, and
`stamps.py` puts one into a world that exists. Only `files.py` opens a user's files.
"""
