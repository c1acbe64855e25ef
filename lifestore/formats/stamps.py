"""A pattern with the way it is to be cut, stepped, flipped, turned and placed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, SupportsIndex, cast

import numpy as np

from lifestore.engine import (
    Area,
    Edges,
    Grid,
    Location,
    Pair,
    Region,
    Rule,
    Size,
    arrays,
    transforms,
)
from lifestore.engine.checks import check_count, check_type
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import (
    AnyGrid,
    blank_like,
    check_plain,
    surface_of,
    torus_of,
    within_limits,
)
from lifestore.engine.surfaces import TORUS
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword
from lifestore.formats.parsing import State, as_pattern, is_state
from lifestore.formats.pattern import Pattern, details_of, own_rule
from lifestore.formats.placing import as_listed, centred
from lifestore.text import typed_number

_OPTIONS = "at", "phase", "flip", "rotate", "region"
_OPTION_KEY = rf"(?i)(?:^|\s+)({'|'.join(_OPTIONS)})\s*="
# More cells than these are not one object that a seam has cut, so they are left as they lie.
_MOST_CELLS_JOINED = 10_000
_GIVE_A_PLACE = Advice("To move all the cells inside, give the stamp a place, such as at=0,0.")
FORM = "WHAT [at=X,Y] [phase=N] [flip=x|y] [rotate=90|180|270] [region=X,Y,WxH]"


@dataclass(frozen=True)
class Stamp:
    """`what` is cut to `region`, stepped `phase` times, flipped, and turned clockwise.

    The top left of its live cells goes `at` a cell. Without one, it is centred in a finite world,
    unless it is a list of cells or comes from a world of the same size. Otherwise it stays put.
    """

    what: State
    _: KW_ONLY
    at: Pair | None = None
    phase: SupportsIndex = 0
    flip: str | None = None
    rotate: SupportsIndex = 0
    region: Area | None = None

    @cached_property
    def _pattern(self) -> Pattern:
        return as_pattern(self.what)


def as_stamp(value: Stamp | State, find: Callable[[str], Pattern] = as_pattern) -> Stamp:
    """Text may have options after it, as in `glider at=3,4 rotate=90`."""
    if not isinstance(value, str):
        return value if isinstance(value, Stamp) else Stamp(value)
    what, options = _split_off_options(value.strip())
    if not what:
        raise InputError(f"A stamp starts with what to stamp. Its form is '{FORM}'.")
    return Stamp(find(what), **options)


def source_of(stamp: Stamp) -> str:
    return stamp._pattern.origin.source


def cells_on(stamp: Stamp, world: AnyGrid) -> AnyGrid:
    """The stamp's cells alone, in a grid like this one. They may lie across a wrapping seam."""
    cells = _cells_ignoring_edges(stamp, world)
    if world.size is None or cells.bounds is None or world.frame.holds(cells.bounds):
        return blank_like(world) | cells
    box = cells.bounds
    problem = f"The stamp of {source_of(stamp)} is {box.size}"
    if not world.frame.holds(Region(0, 0, *box.size)):
        raise InputError(f"{problem}, which does not fit in a world of {world.size}.")
    if world.edges is Edges.DEAD or not world.frame.overlaps(box):
        raise InputError(f"{problem}, so at {box.corner} it is outside the {world.size} world.")
    if not torus_of(world):
        check_plain(world, "A stamp across an edge")
    return transforms.wrapped(cells, world)


def _cells_ignoring_edges(stamp: Stamp, world: Grid) -> Grid:
    """Its cells on the open plane, where they would go if the world had no edges."""
    details = details_of(stamp._pattern)
    phase = check_count(stamp.phase, "A stamp's phase")
    if world.rule.has_b0 and phase:
        check_plain(world, "A stamp's phase")
    if world.rule.has_b0 and details.is_inverted:
        raise InputError(f"All around {source_of(stamp)} is alive, so it cannot be a stamp.")
    cells: Grid = stamp._pattern.place(edges=Edges.OPEN, rule=transforms.rule_on_the_plane(world))
    if stamp.region is not None:
        cells = cells.cropped(stamp.region)
        if cells.is_empty:
            region = Region.of(stamp.region)
            raise InputError(f"Nothing of {source_of(stamp)} lives in the region {region}.")
    # The size and the edges of the world that the cells are in so far.
    own_size, own_surface = details.stated.size, details.stated.surface
    if details.zero and world.size and stamp.at is None:  # A list has a place in any world.
        would_fit = world.frame.holds(Region(0, 0, *cells.frame.size))
        advice = _GIVE_A_PLACE if would_fit else NO_ADVICE
        cells = as_listed(cells, details.zero, world.size, advice)
        own_size, own_surface = world.size, surface_of(world)
    if stamp.region is None and own_size and own_surface == TORUS:
        cells = _joined_across_seams(cells, own_size)
    shape = Pattern.of(cells.step(phase))
    if stamp.flip is not None:
        shape = shape.flipped(stamp.flip)
    shape = shape.rotated(stamp.rotate)
    if stamp.at is not None:
        return shape.place(at=Location.of(stamp.at))
    if world.size in (None, own_size):
        return shape.place()
    return shape.place(at=centred(details_of(shape).box.size, world.frame.size))


def _split_off_options(text: str) -> tuple[str, dict[str, Any]]:
    """`glider at=3,4 rotate=90` gives "glider" and {"at": "3,4", "rotate": 90}."""
    # Options can only follow the end of some RLE, or be on the last line.
    tail_start = max(text.rfind("!"), text.rfind("\n")) + 1
    before_options, *keys_and_values = re.split(_OPTION_KEY, text[tail_start:])
    keys, values = keys_and_values[::2], keys_and_values[1::2]

    is_rle_header = re.match(r"[xX]\s*=", before_options)  # Its `y=` and `rule=` are not options.
    for part in values if is_rle_header else [before_options, *values]:
        if unknown := re.search(r"\s(\w+=)", part):
            raise InputError(f"A stamp has no option {unknown[1]}. Its form is '{FORM}'.")

    options: dict[str, Any] = {}
    for key, value in zip(map(str.lower, keys), map(str.strip, values), strict=True):
        if key in options:
            raise InputError(f"The stamp {text[:60]!r} gives {key}= twice.")
        if key == "phase" and (steps := typed_number(value)) is not None:
            options[key] = steps
        else:
            options[key] = int(value) if re.fullmatch(r"[+-]?\d{1,30}", value) else value
    return text[:tail_start] + before_options, options


def _joined_across_seams(cells: AnyGrid, size: Size) -> AnyGrid:
    """A wrapping world's cells, in one piece again if they are a small thing cut by a seam."""
    from lifestore.analysis.objects.clusters import in_one_piece  # Few commands need clusters.

    if cells.is_empty or cells.population > _MOST_CELLS_JOINED:
        return cells
    axes = list(arrays.cells(cells))
    for n, side in enumerate(size):
        whole = in_one_piece(np.zeros_like(axes[n]), axes[n], side)
        meet_across_seam = side - np.ptp(axes[n]) <= REACH
        is_small = np.ptp(whole) + 1 <= side / 2
        if meet_across_seam and is_small:
            axes[n] = whole
    return arrays.from_cells(cells, *axes)


Stamps = Iterable[Stamp | State]


def as_stamps(stamps: Stamps | Stamp | State) -> list[Stamp]:
    if isinstance(stamps, Stamp) or is_state(stamps):
        return [as_stamp(stamps)]
    check_type(stamps, Iterable, "Stamps come as a list such as ['glider at=3,4']")
    return list(map(as_stamp, cast(Stamps, stamps)))


def stamped(grid: Grid, stamps: list[Stamp]) -> Grid:
    for stamp in stamps:
        grid |= cells_on(stamp, grid)
    return within_limits(grid)


def shared_rule(stamps: list[Stamp]) -> Rule | None:
    """The rule that some stamps state, if any does."""
    patterns = [stamp._pattern for stamp in stamps]
    rules = {own_rule(pattern) for pattern in patterns if details_of(pattern).stated.rule}
    if len(rules) > 1:
        names = " and ".join(sorted(map(str, rules)))
        raise InputError(
            f"The stamps are for different rules, {names}.",
            Advice("Choose with {}.", Keyword("rule")),
        )
    return next(iter(rules), None)


def in_words(sources: list[str]) -> str:
    """Such as "2 copies of the built-in glider and eater.rle"."""
    words = [name if n == 1 else f"{n:,} copies of {name}" for name, n in Counter(sources).items()]
    return " and ".join(words) if len(words) < 4 else f"{len(sources):,} patterns"
