"""A fork's parent, seals on names, tags, surveys, and triggers that let only lifestore write.

No table is rebuilt, so a store of any size migrates at once.
"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import context, op
from xxhash import xxh3_64_intdigest

revision = "0002"
down_revision = "0001"

_REFUSE = "BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END"


def upgrade() -> None:
    op.execute("ALTER TABLE worlds ADD COLUMN parent_id INTEGER REFERENCES worlds (id)")
    op.execute("""
        UPDATE worlds SET parent_id = (
            SELECT json_extract(details, '$.parent') FROM events
            WHERE world_id = id AND number = 0 AND json_valid(details)
        ) WHERE name NOT NULL
    """)
    _seal("worlds", "id, name, parent_id")
    _seal("current_world", "id, world_id")

    op.create_table(
        "tags",
        sa.Column("world_id", sa.Integer, sa.ForeignKey("worlds.id"), primary_key=True),
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("generation", sa.Integer, nullable=False),
        sa.Column("seal", sa.Integer, nullable=False),
        sqlite_strict=True,
    )

    _create_surveys()

    only_lifestore = sa.CheckConstraint("holder = 'lifestore, for one transaction'")
    holder = sa.Column("holder", sa.Text, only_lifestore, nullable=False)
    op.create_table("write_permit", holder, sqlite_strict=True)
    for table in "events", "snapshots":
        op.execute(f"DROP TRIGGER IF EXISTS {table}_no_delete")
        op.execute(f"DROP TRIGGER IF EXISTS {table}_no_replace")
        _guard(table, "INSERT", "DELETE")  # Not even lifestore may update them.
    op.execute("DROP TRIGGER IF EXISTS worlds_no_delete")
    for table in "worlds", "current_world", "tags", "surveys", "survey_soups", "survey_objects":
        _guard(table, "INSERT", "UPDATE", "DELETE")
    _guard("alembic_version", "INSERT", "DELETE")


def _create_surveys() -> None:
    op.create_table(
        "surveys",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("plan", sa.Text, nullable=False),
        sa.Column("wanted", sa.Integer, nullable=False),
        sa.Column("seal", sa.Integer, nullable=False),
        sqlite_strict=True,
        sqlite_autoincrement=True,
    )
    columns: dict[str, list[sa.Column[Any]]] = {
        "survey_soups": [
            sa.Column("number", sa.Integer, primary_key=True),
            *(sa.Column(name, sa.Integer) for name in ("lifespan", "period", "population")),
            sa.Column("cut_off", sa.Text),
        ],
        "survey_objects": [
            sa.Column("kind", sa.Text, primary_key=True),
            sa.Column("count", sa.Integer, nullable=False),
            sa.Column("soups", sa.Text, nullable=False),
        ],
    }
    for table, own in columns.items():
        op.create_table(
            table,
            sa.Column("survey_id", sa.Integer, sa.ForeignKey("surveys.id"), primary_key=True),
            sa.Column("setting", sa.Integer, primary_key=True),
            *own,
            sqlite_strict=True,
            sqlite_with_rowid=False,
        )


def _seal(table: str, columns: str) -> None:
    op.add_column(table, sa.Column("seal", sa.Integer))
    if not context.is_offline_mode():
        run = op.get_bind().exec_driver_sql
        for row in run(f"SELECT {columns} FROM {table}").all():
            seal = xxh3_64_intdigest(json.dumps(list(row)).encode()) >> 1
            run(f"UPDATE {table} SET seal = ? WHERE id = ?", (seal, row.id))


def _guard(table: str, *statements: str) -> None:
    for statement in statements:
        op.execute(
            f"CREATE TRIGGER {table}_no_{statement.lower()} BEFORE {statement} ON {table} "
            f"WHEN NOT EXISTS (SELECT 1 FROM write_permit) {_REFUSE}"
        )
