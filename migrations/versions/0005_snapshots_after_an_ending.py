"""Two more things that snapshots can be.

From this revision on, a `cycled` or a `settled` event may have snapshots, and the snapshot of a
jump may have -1 for its births and deaths.

No table changes. But 4.0.0 would misread such snapshots, so it must not open the store.
"""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
