"""The file of worlds."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Never, NoReturn, Self, SupportsIndex, Unpack

from lifestore.engine import Edges, Pair, Rule
from lifestore.engine.checks import check_callable, check_type
from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import (
    Advice,
    Call,
    DamageError,
    DiskFullError,
    Keyword,
    NotFoundError,
    UsageError,
)
from lifestore.formats.classics import CLASSICS
from lifestore.formats.files import File, opened
from lifestore.formats.parsing import State, decoded
from lifestore.formats.pattern import INSTEAD_OF_KEYWORDS
from lifestore.formats.stamps import Stamps, as_stamps
from lifestore.formats.world_options import by_options
from lifestore.history import names
from lifestore.members import check_keywords, redirecting, refusing
from lifestore.native.stepper import Stepper
from lifestore.notebook import Results, list_table
from lifestore.queries.info import in_brief
from lifestore.storage.catalog import Catalog
from lifestore.storage.database import Database
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import WorldRows
from lifestore.text import CONTROL_CHARACTERS, suggestion
from lifestore.worlds import editing
from lifestore.worlds.world import World, reader_of

if TYPE_CHECKING:
    from lifestore.surveys.start_and_resume import Options
    from lifestore.surveys.survey import Survey
    from lifestore.worlds.verifying import Verdict

_ROOM_TO_REMOVE = "Even a removal needs about 50 kB for its journal, so free that much first."


@redirecting(
    new="store.create(name, cells)",
    get="store[name]",
    list="store.names()",
    worlds="store.names()",
    delete="store.remove(name)",
)
@refusing(length="len(store.names())")
class Store:
    """The worlds in one SQLite file: `path`, else `$LIFE_DB`, else one in the user's data folder.

    The file is made with the first world. Any number of processes may use it at once.
    `Store(":memory:")` has no file, and lasts as long as it or one of its worlds is in use.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._attach(Database(path), Stepper())

    def _attach(self, database: Database, stepper: Stepper) -> None:
        self._database, self._catalog, self._stepper = database, Catalog(database), stepper

    @property
    def path(self) -> Path:
        return self._database.path

    def __repr__(self) -> str:
        return f"<Store {str(self.path)!r}>"

    def _repr_html_(self) -> str:
        return list_table((in_brief(world.info()) for world in self), len(self.names()))

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def create(
        self,
        name: str | None = None,
        state: State | None = None,
        *,
        size: Pair | None = None,
        edges: Edges | str | None = None,
        rule: Rule | str | None = None,
        at: Pair | None = None,
        stamps: Stamps = (),
        replace: bool = False,
        **unknown: Never,
    ) -> World:
        """A new world, which becomes current. The options override what the state brings.

        With no state or stamps, a world with a size is all dead, and one without gets a glider.
        With `replace`, it takes the place of any world of that name, unless that has forks.
        """
        as_state = dict.fromkeys(("pattern", "text", "cells"), "create(name, cells)")
        check_keywords(self.create, unknown, **INSTEAD_OF_KEYWORDS, **as_state)
        if replace and name is None:
            raise UsageError("", Advice("{} needs the name of a world.", Keyword("replace", True)))
        if name is not None:
            check_type(name, str, "A name is text, and comes first, as in `create(name, cells)`")
            name = names.checked(name)
        asked = by_options(size, edges, rule)
        entry, row = editing.creation(*editing.first_grid(state, asked, at, as_stamps(stamps)))
        del state  # Let go of the cells before SQLite makes its copies of them.
        rows = self._catalog.add(name, [entry], [row], bool(replace))
        with suppress(DiskFullError, DamageError):  # The world is made. Its space can wait.
            self._catalog.clear_abandoned()
        return self._world(rows.id)

    def load(self, file: File, name: str | None = None) -> World:
        """Rebuild a world from a dump, by default under its old name. It becomes current."""
        from lifestore.worlds import dumping

        with opened(file) as stream:
            text = decoded(stream.read())
        return self._world(dumping.load(self._catalog, self._stepper, text, name).id)

    def world(self, name: str | None = None) -> World:
        """The world of a name: by default `$LIFE_WORLD`, else the current one."""
        return self._world(self._find(name).id)

    __getitem__ = world

    def names(self) -> list[str]:
        """The name of every world, oldest first."""
        return [str(row.checked().name) for row in self._catalog.worlds()]

    def __iter__(self) -> Iterator[World]:
        return (self._world(row.id) for row in self._catalog.worlds())

    def __contains__(self, name: str) -> bool:
        return names.normalised(name) in self.names()

    def use(self, name: str) -> World:
        """Make a world the current one."""
        rows = self._find(name)
        self._catalog.use(rows)
        return self._world(rows.id)

    def rename(self, old: str, new: str) -> World:
        rows = self._find(old)
        self._catalog.rename(rows, names.checked(new))
        return self._world(rows.id)

    def remove(
        self,
        name: str,
        *more: str,
        forks: bool = False,
        confirm: Callable[[list[str]], bool] = lambda _names: True,
    ) -> bool:
        """Remove worlds and surveys, and free their space: all, or none if one has to be refused.

        With `forks`, their forks go too. `confirm` is shown all the names first, and may say no.
        """
        check_callable(confirm, "`confirm`")
        if self._database.exists():  # Damage could lead a removal to the rows of others.
            self._database.check_quickly()
        chosen = list(map(names.normalised, (name, *more)))
        surveys = {each: key for each, key in self._catalog.surveys().items() if each in chosen}
        ids = [self._find(each).id for each in chosen if each not in surveys]
        doomed = self._catalog.removable(ids, forks)
        if not confirm([*doomed.values(), *surveys]):
            return False
        try:
            self._catalog.remove(list(doomed), list(surveys.values()))
            self._catalog.clear_abandoned()
        except DiskFullError as error:
            raise DiskFullError(f"{error.cause} {_ROOM_TO_REMOVE}") from error
        return True

    def survey(
        self, name: str, soups: SupportsIndex | None = None, **options: "Unpack[Options]"
    ) -> "Survey":
        """Run a survey, up to so many soups for each setting. With only a name, read it."""
        from lifestore.surveys import start_and_resume

        check_keywords(self.survey, options, start_and_resume.Options.__annotations__)
        if soups is not None or options:
            return start_and_resume.extended(self._catalog, names.checked(name), soups, **options)
        return start_and_resume.existing(self._catalog, names.normalised(name))

    def surveys(self) -> list["Survey"]:
        """Every survey, oldest first."""
        return Results(map(self.survey, self._catalog.surveys()))

    def verify(
        self,
        name: str | None = None,
        *,
        repair: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> list["Verdict"]:
        """Check one world and what it inherits against their events, or the whole store.

        A repair may make the store anew. `progress` is then called with its size so far.
        """
        from lifestore.worlds import verifying

        if repair and not self._database.is_in_memory:
            from lifestore.worlds import salvaging

            if salvaging.is_needed(self._database):
                return Results(salvaging.salvage(self._database, self._stepper, progress))
        plan = partial(self._to_verify, name)
        return Results(verifying.verify(self._catalog, plan, whole=name is None, repair=repair))

    def _to_verify(self, name: str | None) -> list[tuple[Reader, int]]:
        """The worlds to verify, parents first, each with the last generation that matters."""
        if name is None:
            lasts = {row.id: MAX_GENERATION for row in self._catalog.worlds()}
        else:
            world_id = self._find(name).id
            lasts = {world_id: MAX_GENERATION}
            with suppress(DamageError):  # Verifying a fork that needs that ancestor will report it.
                for ancestor_range in self._reader(world_id).timeline.ancestor_ranges():
                    lasts[ancestor_range.world] = ancestor_range.last
        return [(self._reader(world), last) for world, last in sorted(lasts.items())]

    def _reader(self, world_id: int) -> Reader:
        return Reader(WorldRows(self._database, world_id), self._stepper)

    def _world(self, world_id: int) -> World:
        return World(self._reader(world_id))

    def _find(self, name: str | None) -> WorldRows:
        if name is None:
            name = os.environ.get("LIFE_WORLD") or None
        if name is None:
            found = self._catalog.current()
        else:
            name = names.normalised(name)
            found = None if CONTROL_CHARACTERS.search(name) else self._catalog.named(name)
        if not found:
            self._explain_missing(name)
        return WorldRows(self._database, found)

    def _explain_missing(self, name: str | None) -> NoReturn:
        """Raise the error that best says why a name, or else the current world, was not found."""
        if name in self._catalog.surveys():
            raise NotFoundError(f"{name!r} is a survey, and not a world.")
        if name and "@" in name and name.partition("@")[0] in self:
            raise NotFoundError(f"{name!r} is a generation, where a world's name alone is wanted.")
        if name in CLASSICS and name not in self:
            missing = f"There is no world {name!r}, though there is such a pattern."
            raise NotFoundError(missing, Advice("{} makes a world of a pattern.", Call.CREATE))
        if not (known := self.names()):
            missing = "There are no worlds" if name is None else f"There is no world {name!r}"
            raise NotFoundError(
                f"{missing} in {self.path} yet.", Advice("Make one with {}.", Call.CREATE)
            )
        if name is None:
            advice = Advice("Name one, or choose one with {}.", Call.USE)
            raise NotFoundError("No world is current.", advice)
        if name in known and not self._catalog.named(name):
            advice = Advice("{} rebuilds it.", Call.REPAIR)
            raise DamageError(f"The index of names is damaged where it has {name!r}.", advice)
        missing = f"There is no world {name!r}.{suggestion(name, known)}"
        raise NotFoundError(missing, Advice("{} shows them all.", Call.NAMES))


# The rest is for lifestore itself. As methods, they would be public.


def store_of(world: World) -> Store:
    store, reader = object.__new__(Store), reader_of(world)
    store._attach(reader.rows.database, reader.stepper)
    return store


def free_name(store: Store, name: str) -> str:
    """A name as it would be stored. A bad or a taken one is refused, before any work is done."""
    return store._catalog.claimed(names.checked(name))


def create_evolved(store: Store, name: str, state: State, steps: int) -> None:
    """A new world with its first steps, in one commit. It holds the store, so keep it short."""
    with store._database.writing():
        store.create(name, state).evolve(steps)
