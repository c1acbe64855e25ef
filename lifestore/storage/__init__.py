"""The store's SQLite file, and reading generations from it. The only package that knows SQL.

Read `tables.py` first, for the schema, and then `world_rows.py`, which appends and reads one
world's events and snapshots. `timeline.py` finds the event behind a generation, and `reader.py`
turns that into cells. Every read checks a checksum. `catalog_repair.py`, `survey_repair.py`,
`rebuilding.py` and `bit_flips.py` serve `life verify --repair`.
docs/internals/storage.md has the format.
"""
