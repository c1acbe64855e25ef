"""The store's SQLite file, and reading generations from it. The only package that knows SQL.

Read `tables.py` first, for the schema, and then `world_rows.py`, which appends and reads one
world's events and snapshots. `timeline.py` finds the event behind a generation, and `reader.py`
turns that into cells. Every read checks a checksum. `salvage.py` serves `life verify --repair`,
with `pages.py`, `found_rows.py` and `replacement.py`. docs/internals/storage.md has the format.
"""
