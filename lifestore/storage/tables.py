"""The tables as the queries see them. `schema.sql` creates them, and migrations change them."""

import json

from sqlalchemy import (
    CheckConstraint,
    Column,
    Computed,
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

# The newest migration. Comparing with it saves importing Alembic at every start.
REVISION = "0002"

# Digests are indexed shelf by shelf, a shelf being 2**14 generations. In a single index, each
# commit to a long history would rewrite pages all over it.
SHELF_BITS = 14

metadata = MetaData()

worlds = Table(
    "worlds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, unique=True),
    Column("head", LargeBinary, nullable=False),
    Column("bytes", Integer, nullable=False),
    Column("touched", Integer, nullable=False),
    Column("parent_id", Integer, ForeignKey("worlds.id")),
    Column("seal", Integer),
)

current_world = Table(
    "current_world",
    metadata,
    Column("id", Integer, CheckConstraint("id = 1"), primary_key=True),
    Column("world_id", Integer, ForeignKey("worlds.id"), nullable=False),
    Column("seal", Integer),
)

tags = Table(
    "tags",
    metadata,
    Column("world_id", Integer, ForeignKey("worlds.id"), primary_key=True),
    Column("label", Text, primary_key=True),
    Column("generation", Integer, nullable=False),
    Column("seal", Integer, nullable=False),
)

surveys = Table(
    "surveys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("plan", Text, nullable=False),
    Column("wanted", Integer, nullable=False),
    Column("seal", Integer, nullable=False),
)

survey_soups = Table(
    "survey_soups",
    metadata,
    Column("survey_id", Integer, ForeignKey("surveys.id"), primary_key=True),
    Column("setting", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("lifespan", Integer),
    Column("period", Integer),
    Column("population", Integer),
    Column("cut_off", Text),
)

survey_objects = Table(
    "survey_objects",
    metadata,
    Column("survey_id", Integer, ForeignKey("surveys.id"), primary_key=True),
    Column("setting", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("soups", Text, nullable=False),
)

# Triggers refuse every write while this table is empty, which it is between transactions.
write_permit = Table("write_permit", metadata, Column("holder", Text, nullable=False))
PERMIT = "lifestore, for one transaction"

events = Table(
    "events",
    metadata,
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

snapshots = Table(
    "snapshots",
    metadata,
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
    Index("snapshots_by_digest", "world_id", "shelf", "digest"),
)

# A store of revision 0001 that cannot be written to is read through views, as if it were migrated.
AS_IF_MIGRATED = """
CREATE TEMP VIEW worlds AS SELECT id, name, head, bytes, touched, (
    SELECT json_extract(details, '$.parent') FROM events
    WHERE world_id = id AND number = 0 AND json_valid(details)
) AS parent_id, NULL AS seal FROM main.worlds;
CREATE TEMP VIEW current_world AS SELECT id, world_id, NULL AS seal FROM main.current_world;
CREATE TEMP TABLE tags (world_id, label, generation, seal);
CREATE TEMP TABLE surveys (id, name);
"""


def seal(*columns: object) -> int:
    """The checksum of a row that no event vouches for."""
    return xxh3_64_intdigest(json.dumps(columns, default=repr).encode()) >> 1
