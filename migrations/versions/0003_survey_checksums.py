"""Checksums for all that a survey stores, and room for its starts and for what each soup left.

Its rows are read once, and no table is rebuilt.
"""

import json
from math import prod
from typing import Any

import sqlalchemy as sa
from alembic import context, op
from xxhash import xxh3_64_intdigest

revision = "0003"
down_revision = "0002"

_BLOCK = 256
_OWN = "survey_id = ? AND setting = ?"
_REFUSE = "BEGIN SELECT RAISE(ABORT, 'lifestore history cannot be changed'); END"


def upgrade() -> None:
    op.add_column("surveys", sa.Column("wanted_seal", sa.Integer))
    _create(
        "survey_settings",
        sa.Column("done", sa.Integer, nullable=False),
        sa.Column("census", sa.Integer, nullable=False),
    )
    _create(
        "survey_blocks",
        sa.Column("first", sa.Integer, primary_key=True),
        sa.Column("leavings", sa.LargeBinary),
    )
    _create(
        "survey_starts",
        sa.Column("first", sa.Integer, primary_key=True),
        sa.Column("starts", sa.LargeBinary, nullable=False),
    )
    if context.is_offline_mode():
        return
    run = op.get_bind().exec_driver_sql
    run("INSERT INTO write_permit VALUES ('lifestore, for one transaction')")
    for survey, plan, wanted in run("SELECT id, plan, wanted FROM surveys").all():
        run("UPDATE surveys SET wanted_seal = ? WHERE id = ?", (_seal(survey, wanted), survey))
        for setting in range(_count_settings(plan)):
            _seal_setting((survey, setting))
    run("DELETE FROM write_permit")


def _create(table: str, *own: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("survey_id", sa.Integer, sa.ForeignKey("surveys.id"), primary_key=True),
        sa.Column("setting", sa.Integer, primary_key=True),
        *own,
        sa.Column("seal", sa.Integer, nullable=False),
        sqlite_strict=True,
        sqlite_with_rowid=False,
    )
    for statement in "INSERT", "UPDATE", "DELETE":
        op.execute(
            f"CREATE TRIGGER {table}_no_{statement.lower()} BEFORE {statement} ON {table} "
            f"WHEN NOT EXISTS (SELECT 1 FROM write_permit) {_REFUSE}"
        )


def _count_settings(plan: str) -> int:
    try:
        options = json.loads(plan)
        return prod(len(options[name]) for name in ("rules", "sizes", "densities"))
    except (ValueError, TypeError, KeyError):  # A damaged survey must not shut out the worlds.
        return 0


def _seal_setting(key: tuple[int, int]) -> None:
    """A setting that has lost soups gets no row, so it reads as damaged until it is repaired."""
    run, done = op.get_bind().exec_driver_sql, 0
    columns = "number, lifespan, period, population, cut_off"
    with run(f"SELECT {columns} FROM survey_soups WHERE {_OWN} ORDER BY number", key) as soups:
        for block in soups.partitions(_BLOCK):
            numbers, *figures = zip(*block, strict=True)
            if numbers != tuple(range(done, done + len(numbers))):
                return
            texts = (json.dumps(column, separators=(",", ":"), default=repr) for column in figures)
            row = *key, done, _seal(*key, done, *texts)
            run("INSERT INTO survey_blocks VALUES (?, ?, ?, NULL, ?)", row)
            done += len(numbers)
    objects = run(f"SELECT kind, count, soups FROM survey_objects WHERE {_OWN}", key)
    census = sum(_seal(*found) for found in objects) % 2**63
    progress = *key, done, census
    run("INSERT INTO survey_settings VALUES (?, ?, ?, ?, ?)", (*progress, _seal(*progress)))


def _seal(*columns: object) -> int:
    return xxh3_64_intdigest(json.dumps(columns, default=repr).encode()) >> 1
