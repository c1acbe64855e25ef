"""Room for populations, births and deaths that are too large for SQLite's integers.

From this revision on, a snapshot's cells may also be a tree, and a world may have any surface or a
B0 rule. No row is read or copied.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("snapshots", sa.Column("large_figures", sa.Text))
