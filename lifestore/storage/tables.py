"""The schema. A new store is made from it, and a test holds it to what the migrations give."""

import json
from typing import Any

from sqlalchemy import (
    CheckConstraint,
    Column,
    Computed,
    Connection,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)
from xxhash import xxh3_64_intdigest

APPLICATION_ID = 0x4C494645  # "LIFE"

PAGE_BYTES = 8192

# The newest migration. Comparing with it saves importing Alembic at every start.
REVISION = "0005"

# Digests are indexed shelf by shelf, a shelf being 2**14 generations. In a single index, each
# commit to a long history would rewrite pages all over it.
SHELF_BITS = 14

metadata = MetaData()


def _table(name: str, *parts: Any, **options: Any) -> Table:
    return Table(name, metadata, *parts, sqlite_strict=True, **options)


def _survey_table(name: str, *columns: Column[Any]) -> Table:
    survey = Column("survey_id", Integer, ForeignKey("surveys.id"), primary_key=True)
    setting = Column("setting", Integer, primary_key=True)
    return _table(name, survey, setting, *columns, sqlite_with_rowid=False)


worlds = _table(
    "worlds",
    Column("id", Integer, primary_key=True),
    Column("name", Text, unique=True),
    Column("head", LargeBinary, nullable=False),
    Column("bytes", Integer, nullable=False),
    Column("touched", Integer, nullable=False),
    Column("parent_id", Integer, ForeignKey("worlds.id")),
    Column("seal", Integer),
    sqlite_autoincrement=True,
)

current_world = _table(
    "current_world",
    Column("id", Integer, CheckConstraint("id = 1"), primary_key=True),
    Column("world_id", Integer, ForeignKey("worlds.id"), nullable=False),
    Column("seal", Integer),
)

tags = _table(
    "tags",
    Column("world_id", Integer, ForeignKey("worlds.id"), primary_key=True),
    Column("label", Text, primary_key=True),
    Column("generation", Integer, nullable=False),
    Column("seal", Integer, nullable=False),
)

surveys = _table(
    "surveys",
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("plan", Text, nullable=False),
    Column("wanted", Integer, nullable=False),
    Column("seal", Integer, nullable=False),
    Column("wanted_seal", Integer),
    sqlite_autoincrement=True,
)

survey_settings = _survey_table(
    "survey_settings",
    Column("done", Integer, nullable=False),
    Column("census", Integer, nullable=False),
    Column("seal", Integer, nullable=False),
)

survey_soups = _survey_table(
    "survey_soups",
    Column("number", Integer, primary_key=True),
    Column("lifespan", Integer),
    Column("period", Integer),
    Column("population", Integer),
    Column("cut_off", Text),
)

survey_blocks = _survey_table(
    "survey_blocks",
    Column("first", Integer, primary_key=True),
    Column("leavings", LargeBinary),
    Column("seal", Integer, nullable=False),
)

# All the settings of a survey share its starts, which are kept under the first.
survey_starts = _survey_table(
    "survey_starts",
    Column("first", Integer, primary_key=True),
    Column("starts", LargeBinary, nullable=False),
    Column("seal", Integer, nullable=False),
)

survey_objects = _survey_table(
    "survey_objects",
    Column("kind", Text, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("soups", Text, nullable=False),
)

# Results can be computed again, and starts cannot.
SURVEY_RESULTS = survey_settings, survey_soups, survey_blocks, survey_objects
SURVEY_PARTS = *SURVEY_RESULTS, survey_starts

# Triggers refuse every write while this table is empty, which it is between transactions.
PERMIT = "lifestore, for one transaction"
REFUSAL = "lifestore history cannot be changed"
write_permit = _table(
    "write_permit", Column("holder", Text, CheckConstraint(f"holder = '{PERMIT}'"), nullable=False)
)

events = _table(
    "events",
    Column("world_id", Integer, ForeignKey("worlds.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("command", Text, nullable=False),
    Column("time", Text, nullable=False),
    Column("first", Integer, nullable=False),
    Column("generation", Integer, nullable=False),
    Column("since", Integer, nullable=False),
    Column("population", Integer, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("details", Text, nullable=False),
    Column("previous", LargeBinary, nullable=False),
    Column("checksum", LargeBinary, nullable=False),
    Column("cells", LargeBinary),
    Index("events_by_generation", "world_id", "generation", "number"),
)

snapshots = _table(
    "snapshots",
    Column("world_id", Integer, ForeignKey("worlds.id"), primary_key=True),
    Column("generation", Integer, primary_key=True),
    Column("population", Integer, nullable=False),
    Column("births", Integer, nullable=False),
    Column("deaths", Integer, nullable=False),
    Column("checksum", Integer, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("base", Integer),
    Column("cells", LargeBinary, nullable=False),
    Column("shelf", Integer, Computed(f"generation >> {SHELF_BITS}", persisted=False)),
    Column("large_figures", Text),
    Index("snapshots_by_digest", "world_id", "shelf", "digest"),
)

# An older store that cannot be written to is read through views, as if it were migrated.
_SNAPSHOTS_AS_OF_0004 = """
    CREATE TEMP VIEW snapshots AS SELECT *, NULL AS large_figures FROM main.snapshots;
"""
AS_IF_MIGRATED = {
    "0001": _SNAPSHOTS_AS_OF_0004
    + """
        CREATE TEMP VIEW worlds AS SELECT *, row_checksum(id, name, parent_id) AS seal FROM (
            SELECT id, name, head, bytes, touched, (
                SELECT json_extract(details, '$.parent') FROM events
                WHERE world_id = id AND number = 0 AND json_valid(details)
            ) AS parent_id FROM main.worlds
        );
        CREATE TEMP VIEW current_world AS
            SELECT *, row_checksum(id, world_id) AS seal FROM main.current_world;
        CREATE TEMP TABLE tags (world_id, label, generation, seal);
        CREATE TEMP TABLE surveys (id, name);
    """
    + "".join(f"CREATE TEMP TABLE {table.name} (survey_id);" for table in SURVEY_PARTS),
    "0002": _SNAPSHOTS_AS_OF_0004
    + """
        CREATE TEMP VIEW surveys AS SELECT *, NULL AS wanted_seal FROM main.surveys;
        CREATE TEMP TABLE survey_blocks (survey_id, setting, first, leavings, seal);
        CREATE TEMP TABLE survey_starts (survey_id, setting);
        CREATE TEMP TABLE survey_settings (
            survey_id, setting, done, census, seal, PRIMARY KEY (survey_id, setting)
        );
        WITH RECURSIVE settings(id, place) AS (
            SELECT id, json_array_length(plan, '$.rules') * json_array_length(plan, '$.sizes')
                * json_array_length(plan, '$.densities') - 1 FROM surveys WHERE json_valid(plan)
            UNION ALL SELECT id, place - 1 FROM settings WHERE place > 0
        ) INSERT INTO survey_settings SELECT id, place, ifnull((
            SELECT max(number) + 1 FROM survey_soups WHERE survey_id = id AND setting = place
        ), 0), NULL, NULL FROM settings;
    """,
    "0003": _SNAPSHOTS_AS_OF_0004,
    "0004": "",
}

_VERSION_TABLE = """CREATE TABLE alembic_version (
    version_num VARCHAR(32) NOT NULL, CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
)"""


def create(connection: Connection) -> None:
    """Importing Alembic would take longer than all the rest of a first `life new`."""
    run = connection.exec_driver_sql
    run(f"PRAGMA application_id = {APPLICATION_ID}")
    run("DROP TABLE IF EXISTS alembic_version")
    run(_VERSION_TABLE)
    run("INSERT INTO alembic_version VALUES (?)", (REVISION,))
    metadata.create_all(connection, checkfirst=False)
    for statement in "INSERT", "DELETE":  # Alembic updates it, without a permit.
        run(_trigger("alembic_version", statement))
    for table in metadata.tables.values():
        if table is write_permit:
            continue
        for statement in "INSERT", "UPDATE", "DELETE":
            run(_trigger(table.name, statement))


def _trigger(table: str, statement: str) -> str:
    is_never_allowed = statement == "UPDATE" and table in (events.name, snapshots.name)
    condition = "" if is_never_allowed else "WHEN NOT EXISTS (SELECT 1 FROM write_permit) "
    return (
        f"CREATE TRIGGER {table}_no_{statement.lower()} BEFORE {statement} ON {table} {condition}"
        f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
    )


def row_checksum(*columns: object) -> int:
    """The checksum of a row that no event covers. It is stored in a column called `seal`."""
    return xxh3_64_intdigest(json.dumps(columns, default=repr).encode()) >> 1
