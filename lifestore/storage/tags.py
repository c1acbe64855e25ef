"""The labels that a world's generations have been given."""

from sqlalchemy import delete, insert, select

from lifestore.errors import Advice, Call, DamageError
from lifestore.storage.tables import row_checksum, tags
from lifestore.storage.world_rows import WorldRows


def own(world: WorldRows) -> dict[str, int]:
    """The generation of each label, leaving out those that the world inherits."""
    rows = world.database.all(select(tags).where(tags.c.world_id == world.id))
    for row in rows:
        if row.seal != row_checksum(row.world_id, row.label, row.generation):
            advice = Advice("{} restores it, if it can.", Call.REPAIR)
            raise DamageError(f"The tag {row.label!r} of {world.name!r} is damaged.", advice)
    return {row.label: row.generation for row in rows}


def check(world: WorldRows) -> None:
    """Raise DamageError if one of a world's own tags is damaged."""
    own(world)


def replace_all(world: WorldRows, labels: dict[str, int]) -> None:
    rows = [(world.id, *pair, row_checksum(world.id, *pair)) for pair in labels.items()]
    with world.database.writing() as connection:
        connection.execute(delete(tags).where(tags.c.world_id == world.row().id))
        for row in rows:
            connection.execute(insert(tags).values(row))


def remove(world: WorldRows, label: str) -> bool:
    """Remove a tag, sound or damaged, and say whether the world had it."""
    with world.database.writing() as connection:
        chosen = tags.c.world_id == world.row().id, tags.c.label == label
        return connection.execute(delete(tags).where(*chosen)).rowcount > 0
