"""A named history of grids. Each method checks its arguments, and imports what does the work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, SupportsIndex, Unpack, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.engine import Area, Edges, Location, Pair, Region, Rule, Size
from lifestore.engine.checks import check_callable, check_count, check_type
from lifestore.engine.grid import check_plain, region_in
from lifestore.engine.transforms import region_alone
from lifestore.errors import Advice, InputError, at_most_one
from lifestore.formats.files import File, replacing
from lifestore.formats.parsing import State, as_pattern
from lifestore.formats.pattern import Pattern
from lifestore.grid import Diff, Grid, public, public_fate
from lifestore.history.events import JUMP
from lifestore.members import check_keywords, redirecting, refusing
from lifestore.notebook import Results, list_table
from lifestore.queries.generation import Generation, read_generation
from lifestore.queries.info import Info, in_brief, info, info_at
from lifestore.storage.reader import Reader
from lifestore.worlds import editing, tagging
from lifestore.worlds.changes import Changes, Edit
from lifestore.worlds.numbering import Numbering, When, inclusive_range

if TYPE_CHECKING:
    from lifestore.analysis.fate.census import Census
    from lifestore.analysis.fate.identity import Identity
    from lifestore.analysis.fate.look_ahead import Fate
    from lifestore.queries.blame.stories import Blame, Story
    from lifestore.queries.diverge import Damage, Divergence
    from lifestore.queries.find import Match
    from lifestore.queries.log import LogEntry
    from lifestore.queries.slices import Slice
    from lifestore.queries.stats import Figures
    from lifestore.queries.summary import Summary
    from lifestore.queries.walk import Progress
    from lifestore.queries.why import Explanation
    from lifestore.worlds.evolving import StepsProgress

_STUDY_A_COPY = Advice("A world that is stamped from `NAME@GEN` has its cells on the open plane.")


@redirecting(
    (Grid, "world.grid"),
    (Generation, "world.latest"),
    (Info, "world.info()"),
    step="world.evolve(steps)",
    run="world.evolve(steps)",
    show="print(world.latest)",
    render="lifestore.render(world)",
    save="lifestore.save(world, file)",
    play="lifestore.play(world)",
    history="world.replay()",
    populations="world.stats()",
    plot="world.stats()",
    period="world.identify().period",
    set="world.edit(alive=[(x, y)])",
    rewind="world.edit(restore=generation)",
    undo="world.edit(restore=generation)",
)
# With a length, NumPy and pandas would read the whole history of each world in a list.
@refusing(length="world.generation + 1")
class World:
    """Get one from a `Store`. It always reflects the store, whoever else writes to it."""

    def __init__(self, reader: Reader) -> None:
        check_type(reader, Reader, "A World comes from `Store().create(name, cells)`")
        self._reader, self._timeline = reader, reader.timeline
        self._numbering = Numbering(reader.timeline)

    @property
    def name(self) -> str:
        return self._reader.rows.name

    @property
    def generation(self) -> int:
        """The number of the latest generation."""
        return self._numbering.latest()

    @property
    def latest(self) -> Generation:
        return self[self.generation]

    @property
    def grid(self) -> Grid:
        return public(self._reader.grid(self.generation))

    @property
    def population(self) -> int:
        return self._reader.rows.tip().result.population

    @property
    def size(self) -> Size | None:
        return self._timeline.setup.blank.size

    @property
    def edges(self) -> Edges:
        return self._timeline.setup.blank.edges

    @property
    def surface(self) -> str | None:
        return self._timeline.setup.blank.surface

    @property
    def rule(self) -> Rule:
        return self._timeline.setup.blank.rule

    def info(self, generation: When | None = None) -> Info:
        if generation is None:
            return info(self._timeline)
        return info_at(self._reader, self.number(generation))

    def log(self) -> list[LogEntry]:
        from lifestore.queries.log import log

        return Results(log(self._timeline))

    def _as_pattern(self) -> Pattern:
        return as_pattern(self.latest)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """NumPy and pandas both ask for this. A world may only be one of an array's objects."""
        if dtype is None or np.dtype(dtype) != object:
            raise TypeError(
                "A World is not an array or a table. Use `world.to_numpy()` for the cells of all "
                "generations, `world.grid` for the latest, or `world.stats()` for a table."
            )
        item = np.empty((), object)
        item[()] = self
        return item

    def __repr__(self) -> str:
        return f"<World {self.name!r} at generation {self.generation:,}>"

    def _repr_html_(self) -> str:
        return list_table([in_brief(self.info()) | {"latest": self.latest}], 1)

    # Adding to history

    def evolve(
        self,
        steps: SupportsIndex | None = None,
        *,
        to: SupportsIndex | None = None,
        every: SupportsIndex | None = None,
        jump: bool = False,
        until_repeat: bool = False,
        memory: SupportsIndex | str | None = None,
        progress: StepsProgress | None = None,
    ) -> Info:
        """Add generations: one, or with `until_repeat`, until the world repeats or has settled.

        With `every`, only its multiples and the last are stored, and with `jump` only the last. The
        rest are recomputed. With neither, all are stored, unless the run is very long.
        `memory` is the most that HashLife's table may take, in bytes or as text such as "8G".
        """
        from lifestore.worlds.evolving import Evolution
        from lifestore.worlds.goal import Goal
        from lifestore.worlds.memory_limit import memory_limit

        goal = Goal.of(steps, to, until_repeat)
        at_most_one(every=every, jump=bool(jump))
        if every is not None:
            every = check_count(every, "The distance between stored generations", least=1)
        if progress is not None:
            check_callable(progress, "`progress`")
        with memory_limit(self._reader.stepper.spare_table, memory):
            Evolution(self._reader, goal, JUMP if jump else every, progress).run()
        return self.info()

    def edit(
        self,
        alive: Iterable[Pair] = (),
        dead: Iterable[Pair] = (),
        *,
        step: bool = False,
        restore: When | None = None,
        **changes: Unpack[Changes],
    ) -> Info:
        """Add one generation: the latest one, stepped first only with `step`, and then changed."""
        check_keywords(self.edit, changes, Changes.__annotations__)
        edit = Edit(alive, dead, restore=self._restored(restore), **changes)
        editing.edit(self._reader, edit, bool(step))
        return self.info()

    def fork(
        self,
        name: str | None = None,
        generation: When | None = None,
        *,
        alive: Iterable[Pair] = (),
        dead: Iterable[Pair] = (),
        restore: When | None = None,
        **changes: Unpack[Changes],
    ) -> World:
        """A new world that shares this one's history up to a generation, which may be edited."""
        check_keywords(self.fork, changes, Changes.__annotations__)
        if isinstance(changes.get("at"), int):
            raise InputError("`at=` is where a pattern goes. For a time, give `generation=`.")
        edit = Edit(alive, dead, restore=self._restored(restore), **changes)
        rows = editing.fork(self._reader, name, self.number(generation), edit)
        return World(Reader(rows, self._reader.stepper))

    def _restored(self, generation: When | None) -> tuple[int, Grid] | None:
        return None if generation is None else (self.number(generation), self[generation].grid)

    # Reading history

    @overload
    def __getitem__(self, generation: When) -> Generation: ...
    @overload
    def __getitem__(self, generation: slice) -> Slice: ...
    def __getitem__(self, generation: When | slice) -> Generation | Slice:
        """As in a list, -1 is the latest, and a slice leaves out its end, which may be a tag."""
        if isinstance(generation, slice):
            from lifestore.queries.slices import Slice

            return Slice.of(self._reader, self.name, self.generation, generation)
        return read_generation(self._reader, self.name, self._numbering.index(generation))

    def __iter__(self) -> Iterator[Generation]:
        return self.replay()

    def replay(
        self, first: When = 0, last: When | None = None, step: SupportsIndex = 1
    ) -> Iterator[Generation]:
        from lifestore.queries.walk import replay

        return replay(self._reader, self.name, generations(self, first, last, step))

    def diff(self, earlier: When | None = None, later: When | None = None) -> Diff:
        """The change between two generations, or in the step to one: by default, the latest."""
        if earlier is None or later is None:
            later = self.number(earlier if later is None else later)
            before = self._reader.before(later)
        else:
            before = self._reader.grid(self.number(earlier))
        return public(before).diff(public(self._reader.grid(self.number(later))))

    def stats(
        self,
        first: When = 0,
        last: When | None = None,
        step: SupportsIndex = 1,
        *,
        log: bool = False,
        region: Area | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Figures]:
        """Each generation's figures or, with `log`, those of generations 1, 2, 4, 8 and so on."""
        from lifestore.queries.stats import at_powers_of_two, figures

        numbers = generations(self, first, last, step)
        rows = at_powers_of_two if log else figures
        return rows(self._reader, numbers, self._region(region), progress)

    def summary(
        self,
        first: When = 0,
        last: When | None = None,
        step: SupportsIndex = 1,
        *,
        parts: SupportsIndex = 1,
        region: Area | None = None,
        progress: Progress | None = None,
    ) -> Summary:
        """The least and greatest population, and the greatest in so many equal parts."""
        from lifestore.queries.summary import summary

        parts = check_count(parts, "The parts", least=1)
        numbers = generations(self, first, last, step)
        return summary(self._reader, numbers, parts, self._region(region), progress)

    def frame(
        self,
        first: When = 0,
        last: When | None = None,
        step: SupportsIndex = 1,
        region: Area | None = None,
    ) -> Region:
        """The region of `to_numpy`: the one given, the whole world, or if it is open, `bounds`."""
        from lifestore.queries.bounds import frame

        return frame(self._reader, generations(self, first, last, step), region)

    def bounds(self, first: When = 0, last: When | None = None, step: SupportsIndex = 1) -> Region:
        """The one region that holds all that lives in a range."""
        from lifestore.queries.bounds import bounds

        return bounds(self._reader, generations(self, first, last, step))

    def to_numpy(
        self,
        first: When = 0,
        last: When | None = None,
        step: SupportsIndex = 1,
        region: Area | None = None,
    ) -> NDArray[np.uint8]:
        """A range of generations as one [t, y, x] array of zeros and ones."""
        from lifestore.queries.bounds import stacked

        return stacked(self._reader, generations(self, first, last, step), region)

    def fate(
        self,
        generation: When | None = None,
        limit: SupportsIndex = LOOK_AHEAD,
        *,
        region: Area | None = None,
    ) -> Fate[Grid]:
        """What becomes of a generation, or of a region alone. Its lifespan is a generation."""
        from lifestore.queries.fate import fate_at

        limit = check_count(limit, "The number of steps")
        return public_fate(fate_at(self._reader, self.number(generation), limit, region))

    def identify(
        self,
        generation: When | None = None,
        limit: SupportsIndex = LOOK_AHEAD,
        *,
        region: Area | None = None,
        period: SupportsIndex | None = None,
    ) -> Identity:
        from lifestore.analysis.fate.identity import by_period, identify

        number = self.number(generation)
        grid = region_alone(self._reader.grid(number), region)
        if period is not None:
            return by_period(grid, period)
        return identify(grid, self.fate(number, limit, region=region))

    def census(
        self,
        generation: When | None = None,
        limit: SupportsIndex = LOOK_AHEAD,
        *,
        region: Area | None = None,
    ) -> Census[Grid]:
        from lifestore.analysis.fate.census import check_countable, of_fate

        if region is None:
            check_countable(self._reader.timeline.setup.blank)
        return of_fate(self.fate(generation, limit, region=region))

    # Asking history

    def why(
        self, cell: Pair, generation: When | None = None, *, progress: Progress | None = None
    ) -> Explanation:
        """Why a cell is as it is, and since when it has been so."""
        from lifestore.queries.why import why

        return why(self._reader, Location.of(cell), self.number(generation), progress)

    def blame(
        self,
        generation: When | None = None,
        region: Area | None = None,
        *,
        progress: Progress | None = None,
    ) -> list[Blame]:
        """Each object that has a cell in a region, and the generations in which it stands."""
        from lifestore.queries.blame.stories import blame

        if isinstance(generation, tuple):
            raise InputError("`blame` takes a generation. For one cell, use `world.trace(cell)`.")
        check_plain(self._timeline.setup.blank, "Blame", _STUDY_A_COPY)
        return blame(self._reader, self.number(generation), self._region(region), progress)

    def trace(
        self,
        cell: Pair,
        generation: When | None = None,
        depth: SupportsIndex = 1,
        *,
        breadth: SupportsIndex | None = None,
        progress: Progress | None = None,
    ) -> Story:
        """Where the object at a cell came from. Only `breadth` parents of each are gone into."""
        from lifestore.queries.blame.stories import trace

        check_plain(self._timeline.setup.blank, "Blame", _STUDY_A_COPY)
        depth, number = check_count(depth, "The depth"), self.number(generation)
        breadth = None if breadth is None else check_count(breadth, "The breadth")
        return trace(self._reader, Location.of(cell), number, depth, breadth, progress)

    def find(
        self,
        what: State,
        first: When = 0,
        last: When | None = None,
        *,
        region: Area | None = None,
        progress: Progress | None = None,
    ) -> list[Match]:
        """The matches in the first generation that has any."""
        earliest = next(self.find_all(what, first, last, region=region, progress=progress), None)
        if earliest is None:
            return Results()
        return Results(self.find_all(what, earliest.generation, earliest.generation, region=region))

    def find_all(
        self,
        what: State,
        first: When = 0,
        last: When | None = None,
        *,
        region: Area | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Match]:
        """Each place and time at which a pattern stands, in any orientation and phase."""
        from lifestore.formats.stamps import Stamp, cells_on
        from lifestore.queries.find import Search

        check_plain(self._timeline.setup.blank, "Finding a pattern", _STUDY_A_COPY)
        numbers, rule = generations(self, first, last), self._timeline.setup.blank.rule
        pattern = cells_on(Stamp(what), Grid(rule=rule))
        search = Search(self._reader, pattern, self._region(region))
        return search.matches(numbers[0], numbers[-1], progress)

    def diverge(
        self,
        other: World,
        first: When = 0,
        last: When | None = None,
        *,
        region: Area | None = None,
        parts: SupportsIndex = 1,
        progress: Progress | None = None,
    ) -> Divergence:
        """Where another world parts from this one, how far, and whether they rejoin."""
        from lifestore.queries.diverge import divergence

        numbers = shared_generations(self, other, first, last)
        parts = check_count(parts, "The parts", least=1)
        in_both = other._region(self._region(region))
        return divergence(self._reader, other._reader, numbers, in_both, parts, progress)

    def damage(
        self,
        other: World,
        first: When = 0,
        last: When | None = None,
        *,
        region: Area | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Damage]:
        """How much differs from another world, in each generation."""
        from lifestore.queries.diverge import damage

        numbers = shared_generations(self, other, first, last)
        in_both = other._region(self._region(region))
        return damage(self._reader, other._reader, numbers, in_both, progress)

    def heatmap(
        self,
        first: When = 0,
        last: When | None = None,
        *,
        count: str = "alive",
        region: Area | None = None,
        progress: Progress | None = None,
    ) -> NDArray[np.int64]:
        """A [y, x] array of in how many generations each cell lived, or with "changes", changed."""
        from lifestore.queries.heatmap import Counted, heat

        numbers, counted = generations(self, first, last), Counted(count)
        frame = self._region(region) or self.heatmap_frame(first, numbers[-1], progress=progress)
        return heat(self._reader, numbers[0], numbers[-1], frame, counted, progress)

    def heatmap_frame(
        self, first: When = 0, last: When | None = None, *, progress: Progress | None = None
    ) -> Region:
        from lifestore.queries.heatmap import frame_of

        numbers = generations(self, first, last)
        return frame_of(self._reader, numbers[0], numbers[-1], progress)

    def tag(self, label: str, generation: When | None = None) -> None:
        """Name a generation, by default the latest. The label then works wherever a number does."""
        tagging.add(self._timeline, label, self.number(generation))

    def untag(self, label: str) -> None:
        tagging.remove(self._timeline, label)

    def _region(self, region: Area | None) -> Region | None:
        return None if region is None else region_in(self._timeline.setup.blank, region)

    def dump(self, file: File) -> None:
        """Write the world's events, which `Store.load` turns back into every generation."""
        from lifestore.worlds.dumping import dump

        lines = dump(self._reader)
        with replacing(file) as stream:
            stream.writelines(line.encode() for line in lines)

    def number(self, generation: When | None) -> int:
        """The number of a tag, or of a generation that has been reached. None is the latest."""
        return self._numbering.number(generation)


def generations(
    world: World, first: When = 0, last: When | None = None, step: SupportsIndex = 1
) -> range:
    """The numbers from `first` to `last`, both included, once they are known to exist."""
    return inclusive_range(world.number(first), world.number(last), step)


def shared_generations(
    world: World, other: World, first: When = 0, last: When | None = None
) -> range:
    """The numbers in a range that both worlds have reached: by default, all of them."""
    check_type(other, World, "A world is compared with another World")
    last = min(world.generation, other.generation) if last is None else last
    numbers = generations(world, first, last)
    return generations(other, numbers[0], numbers[-1])


def reader_of(world: World) -> Reader:
    """What the displays and the commands hand to a query that is no method of `World`."""
    return world._reader


def grid_at(world: World, number: int) -> Grid:
    """Quicker than `world[number].grid`, which also works out the births and deaths."""
    return public(world._reader.grid(number))


def grid_before(world: World, number: int) -> Grid:
    return public(world._reader.before(number))
