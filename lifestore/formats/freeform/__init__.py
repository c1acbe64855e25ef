"""Grids as people type them and as programs print them. Start at `typed_grids.py`."""
