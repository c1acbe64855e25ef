"""The kinds of start that a survey runs. Each is a numbered sequence, the same in every release."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import ceil
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Edges, Grid, Ints, Location, Region, Rule, Size
from lifestore.formats import rle, soups, stamps
from lifestore.formats.pattern import Pattern
from lifestore.formats.small_patterns import SmallPatterns
from lifestore.formats.symmetries import ASYMMETRIC
from lifestore.surveys.collisions import Meetings

# These bound memory, since a start is held as a byte for each cell while it waits its turn.
MAX_SIDE, MOST_CELLS_AT_ONCE = 8192, 1 << 23
# Starts of unlike sizes share an array if they round up to the same multiple of this.
_ROUND_SIDE = 32
# Texts that are read together take some 50 bytes a character. Longer ones are read one by one.
_MOST_CHARACTERS_TOGETHER = 1 << 20
# A survey of edits flips the cells that are at most so far from a live one.
_NEAR = 2

_Numbers = TypeVar("_Numbers", list[int], range)

StartArray = tuple[Sequence[int], NDArray[Any]]
"""The numbers of some starts, and their cells as an [n, y, x] array."""


class Setting(NamedTuple):
    """One combination of a survey's options. Those that its starts do not take are None."""

    rule: Rule
    size: Size | None = None
    density: float | None = None
    symmetry: str | None = None


def _split_to_fit(numbers: _Numbers, size: Size) -> Iterator[_Numbers]:
    """The numbers of some starts of one size, cut up so that each part fits in one array."""
    at_once = max(MOST_CELLS_AT_ONCE // (size.width * size.height), 1)
    return (numbers[n : n + at_once] for n in range(0, len(numbers), at_once))


def _sharing_arrays(blank: Grid, sizes: Iterable[Size]) -> Iterator[tuple[Size, list[int]]]:
    """For starts of some sizes: the size of each array, and the indexes of the starts in it."""
    by_size: dict[Size, list[int]] = defaultdict(list)
    for index, size in enumerate(sizes):
        by_size[blank.size or _rounded_up(size)].append(index)
    for size, indexes in by_size.items():
        yield from ((size, some) for some in _split_to_fit(indexes, size))


def _rounded_up(size: Size) -> Size:
    return Size(*(ceil(side / _ROUND_SIDE) * _ROUND_SIDE for side in size))


class Starts(ABC):
    """One kind of start. In its methods, `blank` is the empty world of the setting."""

    varies: ClassVar[tuple[str, ...]] = ("rule",)
    """The options of which a survey can have several values."""

    @property
    def count(self) -> int | None:
        """None if they have no end, or if only the store knows it."""
        return None

    @property
    @abstractmethod
    def in_words(self) -> str: ...

    @abstractmethod
    def grids(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[Grid]: ...

    def arrays(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[StartArray]:
        """The same starts as `grids` gives, in the form that the kernel takes, in any order."""
        grids = list(self.grids(blank, setting, numbers))
        for size, some in _sharing_arrays(blank, (grid.frame.size for grid in grids)):
            cells = [grids[n].to_numpy(Region(*grids[n].frame.corner, *size)) for n in some]
            yield [numbers[n] for n in some], np.array(cells)

    def seed(self, number: int) -> int | str:
        """What a row gives as the seed of a start."""
        return number

    def shown(self, setting: Setting) -> Setting:
        """A setting as its rows give it, with any size and density that the starts imply."""
        return setting

    def only(self, numbers: range) -> Self:
        """A copy that can be sent to a worker, and can make these starts without the store."""
        return self


@dataclass(frozen=True)
class RandomSoups(Starts):
    """The soups of `Pattern.random`."""

    varies = "rule", "size", "density"
    in_words = "random soups"

    def grids(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[Grid]:
        patterns = (Pattern.random(*_size_and_density(setting), seed) for seed in numbers)
        return (pattern.place(edges=blank.edges, rule=blank.rule) for pattern in patterns)

    def arrays(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[StartArray]:
        size, density = _size_and_density(setting)
        bands = [band for seed in numbers for band in soups.random_bands(size, density, seed)]
        yield numbers, np.concatenate(bands).reshape(-1, size.height, size.width)


def _size_and_density(setting: Setting) -> tuple[Size, float]:
    assert setting.size is not None
    assert setting.density is not None
    return setting.size, setting.density


@dataclass(frozen=True)
class CatagolueSoups(Starts):
    root: str
    varies = "rule", "symmetry"

    @property
    def in_words(self) -> str:
        return f"Catagolue's soups with the root {self.root!r}"

    def grids(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[Grid]:
        texts = (soups.text_for(self.seed(n), setting.symmetry or ASYMMETRIC) for n in numbers)
        return (Pattern.soup(text).place(rule=blank.rule) for text in texts)

    def arrays(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[StartArray]:
        seeds = [self.seed(number) for number in numbers]
        yield numbers, soups.catagolue_soups(seeds, setting.symmetry or ASYMMETRIC)

    def seed(self, number: int) -> str:
        return f"{self.root}{number}"

    def shown(self, setting: Setting) -> Setting:
        size = _size_of_soup(self.seed(0), setting.symmetry or ASYMMETRIC)
        return setting._replace(size=size, density=0.5)


@lru_cache
def _size_of_soup(seed: str, symmetry: str) -> Size:
    _, height, width = soups.catagolue_soups([seed], symmetry).shape
    return Size(width, height)


@dataclass(frozen=True)
class RandomMeetings(Starts):
    """Collisions of three objects or more."""

    parts: tuple[Grid, ...]
    names: tuple[str, ...] = field(compare=False)

    @property
    def in_words(self) -> str:
        return f"random meetings of {stamps.in_words(list(self.names))}"

    @cached_property
    def meetings(self) -> Meetings:
        return Meetings.of(self.parts)

    def grids(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[Grid]:
        for _, array in self.arrays(blank, setting, numbers):
            yield from (
                Grid.from_numpy(cells, edges=Edges.OPEN, rule=blank.rule) for cells in array
            )

    def arrays(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[StartArray]:
        for some in _split_to_fit(numbers, self.meetings.size):
            yield some, self.meetings.cells(some)


@dataclass(frozen=True)
class Flips(Starts):
    """A grid with one cell flipped: each of a region's or, without one, each near a live cell."""

    grid: Grid
    region: Region | None
    source: str = field(compare=False)

    @property
    def count(self) -> int:
        return self.region.area if self.region else len(_cells_near_life(self.grid))

    @property
    def in_words(self) -> str:
        where = f" in {self.region}" if self.region else ""
        return f"{self.source} with one cell flipped{where}"

    def cell(self, number: int) -> Location:
        if self.region is None:
            y, x = _cells_near_life(self.grid)[number].tolist()
            return Location(x, y)
        y, x = divmod(number, self.region.width)
        return Location(self.region.x + x, self.region.y + y)

    def grids(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[Grid]:
        grid = blank | self.grid
        return (grid.with_cells(toggle=[self.cell(number)]) for number in numbers)


@lru_cache(maxsize=4)
def _cells_near_life(grid: Grid) -> Ints:
    """The y and x of the cells within two of a live one, in reading order."""
    from lifestore.analysis.objects.tracks import with_halo

    near = with_halo(grid, _NEAR)
    cells: Ints = np.argwhere(near.to_numpy()) + np.array([near.frame.y, near.frame.x])
    return cells


@dataclass(frozen=True)
class Listed(Starts):
    """Starts that the store keeps, each as a line of RLE.

    Any two of these compare equal, since `start_and_resume.py` checks a new list against the stored
    one text by text. Beside the store, `read` fetches texts from it. A worker has no store, so the
    copy that `only` makes for it carries its `texts` instead.
    """

    source: str = field(compare=False)
    read: Callable[[range], list[str]] | None = field(default=None, compare=False)
    texts: Sequence[str] = field(default=(), compare=False)

    @property
    def in_words(self) -> str:
        return self.source

    def only(self, numbers: range) -> Self:
        if self.read is None:
            return self
        return replace(self, read=None, texts=self.read(numbers))

    def grids(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[Grid]:
        for text in self.only(numbers).texts:
            yield rle.read(text).place(blank.size, edges=blank.edges, rule=blank.rule)

    def arrays(self, blank: Grid, setting: Setting, numbers: range) -> Iterator[StartArray]:
        texts = self.only(numbers).texts
        if sum(map(len, texts)) > _MOST_CHARACTERS_TOGETHER:
            yield from super().arrays(blank, setting, numbers)
            return
        # A stored text is already placed, so its header adds nothing to what `blank` says.
        patterns = SmallPatterns.read([text.rpartition(" ")[2] for text in texts])
        for size, some in _sharing_arrays(blank, (box.size for box in patterns.bounds)):
            yield [numbers[n] for n in some], patterns.to_numpy(some, size)
