"""What a world's history is, as plain data: no SQL, no stepper and no clock.

Read `events.py` first, which has all that can happen to a world. `entries.py` gives each event its
place in a history, `endings.py` says how a world can end up, and `lineage.py` works out what a
fork inherits.
"""
