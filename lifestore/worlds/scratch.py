"""Worlds in memory, so that cells with no store can be played and replayed like any others."""

from contextlib import suppress

from lifestore.errors import InputError
from lifestore.formats.parsing import State, as_pattern
from lifestore.history import names
from lifestore.storage.memory import MEMORY
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

# How many steps a replay of such cells has, unless it is told.
DEFAULT_STEPS = 100


def as_world(cells: State, numbers: range) -> World:
    """A world as it is. Any other cells start one, which is evolved to have these generations."""
    if isinstance(cells, World):
        return cells
    pattern, name = as_pattern(cells), "Life"
    with suppress(InputError):  # A file may give its pattern a name that no world can have.
        name = names.checked(pattern.origin.name or "")
    world = Store(MEMORY).create(name, pattern)
    if numbers[0]:
        world.evolve(to=numbers[0], jump=True)
    if len(numbers) > 1:
        world.evolve(to=numbers[-1], every=numbers.step if numbers.step > 1 else None)
    return world
