"""What a survey runs: its settings, and the soup that each seed makes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from numbers import Number
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.engine import CONWAY, Edges, Pair, Rule, Size
from lifestore.engine.checks import check_count, check_type
from lifestore.errors import Advice, InputError, Keyword, LimitError
from lifestore.formats import soups
from lifestore.formats.pattern import Pattern
from lifestore.grids.grid import Grid
from lifestore.text import CONTROL_CHARACTERS

# A soup is held as a byte for each cell while it waits its turn.
MAX_SIDE = 8192
# So that the 0.30000000000000004 of `np.linspace` is 0.3.
_DIGITS = 12
MAX_SETTINGS, MAX_SOUPS = 10_000, 10**10


class Setting(NamedTuple):
    """One combination of a survey's options."""

    rule: Rule
    size: Size
    density: float


@dataclass(frozen=True)
class Plan:
    """With a `root`, the soups are Catagolue's. Without, they are those of `Pattern.random`."""

    rules: tuple[Rule, ...]
    sizes: tuple[Size, ...]
    densities: tuple[float, ...]
    edges: Edges
    root: str | None
    steps: int

    @classmethod
    def of(
        cls,
        name: str,
        rule: Rule | str | Iterable[Rule | str] = CONWAY,
        size: Pair | Iterable[Pair] | None = None,
        density: float | Iterable[float] | None = None,
        edges: Edges | str | None = None,
        root: str | None = None,
        steps: SupportsIndex = LOOK_AHEAD,
    ) -> "Plan":
        rules, cap = _distinct(map(Rule.of, _several(rule, "rule"))), check_count(steps, "The cap")
        if size is None:
            if density is not None or Edges(edges or Edges.OPEN) is not Edges.OPEN:
                advice = Advice("For other soups, give {}.", Keyword("size"))
                raise InputError("Catagolue's soups are half alive, on the open plane.", advice)
            root = _checked_root(name if root is None else root)
            return cls(rules, (soups.CATAGOLUE_SIZE,), (0.5,), Edges.OPEN, root, cap)
        if root is not None:
            raise InputError(
                "Soups of a given size are numbered from 0.",
                Advice("Leave out {}.", Keyword("root")),
            )
        is_one = isinstance(size, tuple) and size and isinstance(size[0], Number)
        sizes = _distinct(map(Size.of, _several([size] if is_one else size, "size")))
        for each in (densities := _several(0.5 if density is None else density, "density")):
            soups.check_density(each)
        if max(map(max, sizes)) > MAX_SIDE:
            raise LimitError(f"A survey's soups are at most {MAX_SIDE:,} cells a side.")
        if len(rules) * len(sizes) * len(densities) > MAX_SETTINGS:
            raise LimitError(f"A survey has at most {MAX_SETTINGS:,} combinations of options.")
        edges = Edges.WRAP if edges is None else Edges(edges)
        return cls(
            rules,
            sizes,
            _distinct(round(float(each), _DIGITS) for each in densities),
            edges,
            None,
            cap,
        )

    @cached_property
    def settings(self) -> list[Setting]:
        return list(map(Setting._make, product(self.rules, self.sizes, self.densities)))

    def is_like(self, other: "Plan") -> bool:
        """Whether they run the same soups, in whatever order."""
        ours, theirs = ((set(p.settings), p.edges, p.root, p.steps) for p in (self, other))
        return ours == theirs

    def seed(self, number: int) -> int | str:
        return number if self.root is None else f"{self.root}{number}"

    def blank(self, setting: Setting) -> Grid:
        size = None if self.edges is Edges.OPEN else setting.size
        return Grid(size, edges=self.edges, rule=setting.rule)

    def cells(self, setting: Setting, numbers: range) -> NDArray[Any]:
        """Some soups as an [n, y, x] array."""
        if self.root is not None:
            return soups.catagolue_soups(str(self.seed(number)) for number in numbers)
        _, size, density = setting
        bands = [band for seed in numbers for band in soups.random_bands(size, density, seed)]
        return np.concatenate(bands).reshape(-1, size.height, size.width)

    def grid(self, setting: Setting, seed: int | str) -> Grid:
        if self.root is None:
            pattern = Pattern.random(setting.size, setting.density, int(seed))
        else:
            pattern = Pattern.soup(soups.text_for(str(seed)))
        return pattern.place(edges=self.edges, rule=setting.rule)


def _several(values: Any, what: str) -> list[Any]:
    several = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    if not (listed := list(several)):
        raise InputError(f"A survey needs at least one {what}.")
    return listed


def _distinct(values: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(values))


def _checked_root(root: str) -> str:
    check_type(root, str, "The root of the seeds is text")
    if CONTROL_CHARACTERS.search(root) or len(root) > 200:
        raise InputError("The root of the seeds is up to 200 characters, and no control character.")
    return root
