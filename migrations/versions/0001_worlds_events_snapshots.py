"""Worlds, their events and their snapshots, and the triggers that keep history as it is."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_REFUSE = "BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END"


def upgrade() -> None:
    op.execute("PRAGMA application_id = 0x4C494645")
    op.create_table(
        "worlds",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, unique=True),
        sa.Column("head", sa.LargeBinary, nullable=False),
        sa.Column("bytes", sa.Integer, nullable=False),
        sa.Column("touched", sa.Integer, nullable=False),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "current_world",
        sa.Column("id", sa.Integer, sa.CheckConstraint("id = 1"), primary_key=True),
        sa.Column("world_id", sa.Integer, sa.ForeignKey("worlds.id"), nullable=False),
        sqlite_strict=True,
    )
    op.create_table(
        "events",
        sa.Column("world_id", sa.Integer, sa.ForeignKey("worlds.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("command", sa.Text, nullable=False),
        sa.Column("time", sa.Text, nullable=False),
        sa.Column("first", sa.Integer, nullable=False),
        sa.Column("generation", sa.Integer, nullable=False),
        sa.Column("since", sa.Integer, nullable=False),
        sa.Column("population", sa.Integer, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("details", sa.Text, nullable=False),
        sa.Column("previous", sa.LargeBinary, nullable=False),
        sa.Column("checksum", sa.LargeBinary, nullable=False),
        sa.Column("cells", sa.LargeBinary),
        sqlite_strict=True,
    )
    op.create_index("events_by_generation", "events", ["world_id", "generation", "number"])
    op.create_table(
        "snapshots",
        sa.Column("world_id", sa.Integer, sa.ForeignKey("worlds.id"), primary_key=True),
        sa.Column("generation", sa.Integer, primary_key=True),
        sa.Column("population", sa.Integer, nullable=False),
        sa.Column("births", sa.Integer, nullable=False),
        sa.Column("deaths", sa.Integer, nullable=False),
        sa.Column("checksum", sa.Integer, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("base", sa.Integer),
        sa.Column("cells", sa.LargeBinary, nullable=False),
        sa.Column("shelf", sa.Integer, sa.Computed("generation >> 14", persisted=False)),
        sqlite_strict=True,
    )
    op.create_index("snapshots_by_digest", "snapshots", ["world_id", "shelf", "digest"])
    _guard("events", key="number")
    _guard("snapshots", key="generation")
    op.execute(
        f"CREATE TRIGGER worlds_no_delete BEFORE DELETE ON worlds WHEN OLD.name NOT NULL {_REFUSE}"
    )


def _guard(table: str, key: str) -> None:
    op.execute(f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} {_REFUSE}")
    op.execute(
        f"CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table} "
        f"WHEN (SELECT name FROM worlds WHERE id = OLD.world_id) NOT NULL {_REFUSE}"
    )
    # REPLACE deletes without firing the trigger above, so it is caught on its way in.
    op.execute(
        f"CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table} "
        f"WHEN EXISTS (SELECT 1 FROM {table} WHERE world_id = NEW.world_id AND {key} = NEW.{key}) "
        f"OR EXISTS (SELECT 1 FROM {table} WHERE rowid = NEW.rowid) {_REFUSE}"
    )
