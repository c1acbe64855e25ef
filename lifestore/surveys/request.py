"""From the options of a call to a plan: a new one, or an old one with further settings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from math import prod
from numbers import Number
from typing import Any, SupportsIndex

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.engine import CONWAY, Area, Edges, Grid, Pair, Rule, Size
from lifestore.engine.checks import check_count, check_type
from lifestore.engine.grid import check_plain, check_plain_setting, region_in
from lifestore.engine.surfaces import size_and_surface
from lifestore.errors import (
    Advice,
    Call,
    InputError,
    Keyword,
    LimitError,
    UsageError,
    at_most_one,
    lacking,
)
from lifestore.formats import rle_writing, soups, stamps
from lifestore.formats.parsing import State, as_pattern
from lifestore.formats.symmetries import ASYMMETRIC, symmetry_named
from lifestore.formats.world_options import by_options
from lifestore.surveys.collisions import collisions
from lifestore.surveys.own_starts import OwnStarts, check_side
from lifestore.surveys.plan import Plan
from lifestore.surveys.starts import (
    CatagolueSoups,
    Flips,
    Listed,
    RandomMeetings,
    RandomSoups,
    Setting,
    Starts,
)
from lifestore.text import CONTROL_CHARACTERS

# Densities are rounded, so that the 0.30000000000000004 of `np.linspace` is 0.3.
_DIGITS = 12
MAX_SETTINGS = 10_000


class Request:
    """The options of one call, checked. They can start a new plan, or be added to a stored one.

    `starts` is None if the options do not name any. If they are a list, `texts` streams them.
    `first_rule` is the first rule of the survey, if that exists already. Collisions are worked out
    under it, so that a further rule runs the very same starts. A list is read up to `most`.
    """

    def __init__(
        self,
        first_rule: Rule | None,
        most: int | None,
        /,
        *,
        rule: Rule | str | Iterable[Rule | str] | None = None,
        size: Pair | Iterable[Pair] | None = None,
        density: float | Iterable[float] | None = None,
        symmetry: str | Iterable[str] | None = None,
        edges: Edges | str | None = None,
        steps: SupportsIndex | None = None,
        root: str | None = None,
        collide: stamps.Stamps | None = None,
        edits: State | None = None,
        region: Area | None = None,
        starts: Iterable[State] | None = None,
    ) -> None:
        at_most_one(root=root, collide=collide, edits=edits, starts=starts)
        if region is not None and edits is None:
            raise UsageError("", Advice("{} goes with {}.", Keyword("region"), Keyword("edits")))
        # One size, such as (80, 50), must not be taken for two.
        is_one_size = isinstance(size, tuple) and size and isinstance(size[0], Number)
        # In the order of the fields of `Setting`.
        self._values = {
            "rule": _values_of(Rule.of, rule, "rule"),
            "size": _values_of(_checked_size, [size] if is_one_size else size, "size"),
            "density": _values_of(_checked_density, density, "density"),
            "symmetry": _values_of(symmetry_named, symmetry, "symmetry"),
        }
        _, surface = size_and_surface(Edges.OPEN if edges is None else edges)
        for each in self._values["rule"] or [CONWAY]:
            check_plain_setting(surface, each, "A survey")
        self._edges = None if edges is None else Edges(edges)
        self._steps = None if steps is None else check_count(steps, "The cap")
        self._world: Grid | None = None  # The one that the starts bring with them.
        self.starts: Starts | None = None
        self.texts: Iterator[str] | None = None
        if root is not None:
            self.starts = CatagolueSoups(_checked_root(root))
        elif collide is not None:
            self._take_collision(stamps.as_stamps(collide), first_rule or self._first("rule"))
        elif edits is not None:
            self._take_edits(edits, region)
        elif starts is not None:
            self._take_list(starts, edges, most)

    def _first(self, option: str, default: Any = None) -> Any:
        return next(iter(self._values[option]), default)

    def _take_collision(self, things: list[stamps.Stamp], rule: Rule | None) -> None:
        if len(things) < 2:
            raise UsageError("A collision takes two things or more.")
        self._world = Grid(rule=rule or stamps.shared_rule(things) or CONWAY)
        parts = tuple(stamps.cells_on(thing, self._world) for thing in things)
        names = [stamps.source_of(thing) for thing in things]
        if len(parts) == 2:
            self.starts = Listed(f"the collisions of {stamps.in_words(names)}")
            self.texts = map(rle_writing.one_line, collisions(*parts))
        else:
            self.starts = RandomMeetings(parts, tuple(names))
            check_side(max(self.starts.meetings.size))

    def _take_edits(self, state: State, region: Area | None) -> None:
        pattern = as_pattern(state)
        with lacking("at", "edges", "rule", "size"):
            self._world = grid = pattern.place()
        check_plain(grid, "A survey")
        if region is None and grid.is_empty:
            advice = Advice("Say which cells to flip with {}.", Keyword("region"))
            raise InputError("Nothing is alive there.", advice)
        area = None if region is None else region_in(grid, region)
        cut_out = Advice("Each is the whole grid, so cut out a part first, with {}.", Call.CUT_OUT)
        check_side(max(grid.frame.size), cut_out)
        nearer = Advice("Give a {} that is smaller, or nearer the live cells.", Keyword("region"))
        check_side(max(grid.frame.joined(area).size), nearer)
        self.starts = Flips(grid, area, pattern.origin.source or "a grid")

    def _take_list(
        self, starts: Iterable[State], edges: Edges | str | None, most: int | None
    ) -> None:
        asked = by_options(self._first("size"), edges, self._first("rule"))
        own = OwnStarts(starts, asked, most)
        self.starts = Listed("a list of starts")
        self.texts = own.texts
        self._world = own.world
        check_plain(own.world, "A survey")
        if own.first_states_a_rule and not self._values["rule"]:
            self._values["rule"] = (own.world.rule,)

    def new_plan(self, name: str) -> Plan:
        plan = self._plan_of_first_setting(name)
        if option := self._conflicting_option(plan):
            advice = Advice("Leave out {}.", Keyword(option))
            raise InputError(_reason_for_refusing(plan.starts, option), advice)
        return self._with_values(plan)

    def _plan_of_first_setting(self, name: str) -> Plan:
        """If no starts are named, they are random soups of the given size, or else Catagolue's."""
        steps = LOOK_AHEAD if self._steps is None else self._steps
        size = self._first("size")
        if size and self.starts is None:
            setting = Setting(self._first("rule", CONWAY), size, self._first("density", 0.5))
            return Plan(RandomSoups(), (setting,), self._edges or Edges.WRAP, steps)
        world = self._world or Grid()
        symmetry = self._first("symmetry") if self._world is None else None
        setting = Setting(self._first("rule", world.rule), world.size, None, symmetry)
        starts = self.starts or CatagolueSoups(_checked_root(name))
        return Plan(starts, (setting,), world.edges, steps)

    def added_to(self, plan: Plan, name: str) -> Plan:
        if self._conflicting_option(plan):
            raise InputError(
                f"The survey {name!r} has other settings: {plan.in_words}. "
                "Give those to go on with it, or choose another name."
            )
        if self._values["symmetry"]:  # From now on, even the plain soups show their symmetry.
            named = (own._replace(symmetry=own.symmetry or ASYMMETRIC) for own in plan.settings)
            plan = replace(plan, settings=tuple(named))
        return self._with_values(plan)

    def _conflicting_option(self, plan: Plan) -> str | None:
        """An option that a plan neither has nor can take on."""
        fits = {
            "starts": self.starts in (None, plan.starts),
            "edges": self._edges in (None, plan.edges),
            "steps": self._steps in (None, plan.steps),
        }
        for option, values in self._values.items():
            is_unchanged = not values or values == plan.values(option)
            fits[option] = is_unchanged or option in plan.starts.varies
        return next((option for option, does in fits.items() if not does), None)

    def _with_values(self, plan: Plan) -> Plan:
        """The settings that a plan has keep their indexes, and new combinations follow."""
        values = [_distinct([*plan.values(name), *own]) for name, own in self._values.items()]
        if prod(map(len, values)) > MAX_SETTINGS:
            raise LimitError(f"A survey has at most {MAX_SETTINGS:,} combinations of options.")
        combinations = map(Setting._make, product(*values))
        return replace(plan, settings=_distinct([*plan.settings, *combinations]))


def _reason_for_refusing(starts: Starts, option: str) -> str:
    if isinstance(starts, CatagolueSoups):
        return (
            "Catagolue's soups are half alive, on the open plane. "
            "Soups of a given size are numbered from 0, with no root."
        )
    if isinstance(starts, RandomSoups):
        return "Only Catagolue's soups have a symmetry, and those have no size to choose."
    return f"In a survey of {starts.in_words}, the {option} cannot vary."


def _values_of(read: Callable[[Any], Any], values: Any, what: str) -> tuple[Any, ...]:
    """The distinct values of an option that is left out, is one value, or is several."""
    if values is None:
        return ()
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    several = [values] if is_one else values
    if not (distinct := _distinct(map(read, several))):
        raise InputError(f"A survey needs at least one {what}.")
    return distinct


def _distinct(values: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(values))


def _checked_size(size: Pair) -> Size:
    check_side(max(checked := Size.of(size)))
    return checked


def _checked_density(density: float) -> float:
    soups.check_density(density)
    return round(float(density), _DIGITS)


def _checked_root(root: str) -> str:
    check_type(root, str, "The root of the seeds is text")
    if CONTROL_CHARACTERS.search(root) or len(root) > 200:
        raise InputError("The root of the seeds is up to 200 characters, and no control character.")
    return root
