"""The file of worlds."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from lifestore.engine import Edges, Grid, Pair, Rule
from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import DamageError, NotFoundError, suggestion
from lifestore.formats.builtin import builtin_pattern
from lifestore.formats.pattern import CONTROL_CHARACTERS, Pattern
from lifestore.formats.reading import decoded
from lifestore.history import dumps, founding, names, removal, verifying
from lifestore.history.files import File, opened
from lifestore.history.timeline import Timeline
from lifestore.history.world import World
from lifestore.storage.database import Database
from lifestore.storage.queries import WorldRow

_STARTER_SIZE = 16, 12


class Store:
    """The worlds in one SQLite file: `path`, else `$LIFE_DB`, else one in the user's data folder.

    The file is made with the first world. Any number of processes may use it at once.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._database = Database(path)

    @property
    def path(self) -> Path:
        return self._database.path

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def create(
        self,
        name: str | None = None,
        state: founding.State | None = None,
        *,
        size: Pair | None = None,
        edges: Edges | str | None = None,
        rule: Rule | str | None = None,
        at: Pair | None = None,
    ) -> World:
        """A new world, which becomes current. The options override what the state brings.

        Without a state, a world with a size is all dead, and one without gets a glider.
        """
        if state is None and size is None:
            state, size = builtin_pattern("glider"), None if edges == Edges.OPEN else _STARTER_SIZE
        founding.check_placeable(state, at)
        if state is None:
            state = Pattern.of(Grid(size)).from_source("nothing")
        pattern = founding.as_pattern(state)
        grid = pattern.place(size, edges=edges, rule=rule, at=at)
        world = self._world(founding.create(self._database, name, grid, pattern))
        removal.sweep(self._database)
        return world

    def load(self, file: File, name: str | None = None) -> World:
        """Rebuild a world from a dump, by default under its old name. It becomes current."""
        with opened(file) as stream:
            lines = decoded(stream.read()).splitlines()
        return self._world(dumps.load(self._database, lines, name))

    def world(self, name: str | None = None) -> World:
        """The world of a name: by default `$LIFE_WORLD`, else the current one."""
        return World(self._timeline(name))

    __getitem__ = world

    def names(self) -> list[str]:
        """The name of every world, oldest first."""
        return [str(row.name) for row in self._rows()]

    def __iter__(self) -> Iterator[World]:
        return (self._world(row.id) for row in self._rows())

    def __contains__(self, name: str) -> bool:
        return names.normalised(name) in self.names()

    def free_name(self, name: str) -> str:
        """A name as it would be stored. Raises if it is not allowed, or is taken."""
        name = names.checked(name)
        if self._database.exists():
            with self._database.reading() as queries:
                names.claimed(queries, name)
        return name

    def use(self, name: str) -> World:
        """Make a world the current one."""
        timeline = self._timeline(name)
        with self._database.writing() as queries:
            queries.make_current(timeline.row(queries).id)
        return World(timeline)

    def rename(self, old: str, new: str) -> World:
        timeline, new = self._timeline(old), names.checked(new)
        with self._database.writing() as queries:
            queries.name_world(timeline.row(queries).id, names.claimed(queries, new))
        return World(timeline)

    def remove(self, name: str, confirm: Callable[[], bool] = lambda: True) -> bool:
        """Remove a world that has no forks and free its space, unless `confirm` then says no."""
        timeline = self._timeline(name)
        with self._database.reading() as queries:
            removal.check_no_forks(queries, timeline)
        if confirmed := confirm():
            removal.remove(timeline)
        return confirmed

    def verify(self, name: str | None = None, *, repair: bool = False) -> list[verifying.Verdict]:
        """Check one world and what it inherits, or all of them, against their events."""
        if repair and self._database.exists():
            verifying.reindex(self._database)
        if name is None:
            plan = [(Timeline(self._database, row.id), MAX_GENERATION) for row in self._rows()]
        else:
            plan, lineage = [], self._timeline(name).lineage()
            with suppress(DamageError):  # Verifying the last one found will report it.
                for ancestor in lineage:
                    plan.insert(0, ancestor)
        return verifying.verify(self._database, plan, repair) if self._database.exists() else []

    def _world(self, world_id: int) -> World:
        return World(Timeline(self._database, world_id))

    def _rows(self) -> list[WorldRow]:
        if not self._database.exists():
            return []
        with self._database.reading() as queries:
            return queries.named_worlds()

    def _timeline(self, name: str | None) -> Timeline:
        name = (os.environ.get("LIFE_WORLD") or None) if name is None else name
        name = None if name is None else names.normalised(name)
        if self._database.exists() and not CONTROL_CHARACTERS.search(name or ""):
            with self._database.reading() as queries:
                row = queries.current_world() if name is None else queries.world_named(name)
            if row:
                return Timeline(self._database, row.id)
        known = self.names()
        if not known:
            missing = "There are no worlds" if name is None else f"There is no world {name!r}"
            raise NotFoundError(f"{missing} in {self.path} yet. Make one with `life new`.")
        if name is None:
            raise NotFoundError(
                "No world is current. Name one, or choose one with `life use NAME`."
            )
        raise NotFoundError(
            f"There is no world {name!r}.{suggestion(name, known)} `life list` shows them all."
        )
