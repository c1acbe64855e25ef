"""From this revision on, a `cycled` or a `settled` event may have snapshots.

No table changes. But 4.0.0 would take those snapshots for damage, so it must not open the store.
"""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
