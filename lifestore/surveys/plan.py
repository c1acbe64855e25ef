"""What a survey runs: some starts under each of its settings. And how the store keeps that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from lifestore.engine import Edges, Grid, Region, Rule, Size
from lifestore.formats import rle, rle_writing
from lifestore.history.origin import Origin
from lifestore.storage.survey_rows import SurveyRows
from lifestore.surveys.starts import (
    CatagolueSoups,
    Flips,
    Listed,
    RandomMeetings,
    RandomSoups,
    Setting,
    Starts,
)


@dataclass(frozen=True)
class Plan:
    """A setting is known by its index in `settings`. `steps` is the cap on each start."""

    starts: Starts
    settings: tuple[Setting, ...]
    edges: Edges
    steps: int

    def values(self, option: str) -> tuple[Any, ...]:
        """The distinct values that one option has among the settings."""
        return tuple(dict.fromkeys(getattr(setting, option) for setting in self.settings))

    def blank(self, setting: Setting) -> Grid:
        """The empty world in which the starts of a setting run."""
        size = None if self.edges is Edges.OPEN else setting.size
        return Grid(size, edges=self.edges, rule=setting.rule)

    def only(self, setting_index: int, numbers: range) -> "Plan":
        """The plan of some starts of one setting, which is small enough to send to a worker."""
        return replace(
            self, starts=self.starts.only(numbers), settings=(self.settings[setting_index],)
        )

    @property
    def in_words(self) -> str:
        phrases = [self.starts.in_words, *self._phrases_for("size", "density", "symmetry")]
        if self.settings[0].size:
            phrases.append(f"{self.edges} edges")
        phrases += [*self._phrases_for("rule"), f"up to {self.steps:,} steps"]
        return ", ".join(phrases)

    def _phrases_for(self, *options: str) -> Iterator[str]:
        """Such as "density 0.1 or 0.4", for each of the options that has a value."""
        for option in options:
            if values := [str(value) for value in self.values(option) if value is not None]:
                yield f"{option} {' or '.join(values)}"


def stored(plan: Plan) -> dict[str, Any]:
    """A plan as the JSON that the store keeps. `plan_in` reads it back."""
    return {
        "starts": _stored_starts(plan.starts),
        "settings": [[str(rule), *others] for rule, *others in plan.settings],
        "edges": str(plan.edges),
        "steps": plan.steps,
    }


def _stored_starts(starts: Starts) -> dict[str, Any]:
    match starts:
        case CatagolueSoups(root):
            return {"root": root}
        case RandomMeetings(parts, names):
            return {"parts": [*map(_text_of, parts)], "names": names}
        case Flips(grid, region, source):
            return {"flips": _text_of(grid), "region": region, "source": source}
        case Listed(source):
            return {"list": source}
    return {}


def plan_in(rows: SurveyRows) -> Plan:
    plan = rows.plan()
    if "settings" not in plan:
        plan |= _from_release_2(plan)
    settings = tuple(
        Setting(Rule.of(rule), Size(*size) if size else None, *others)
        for rule, size, *others in plan["settings"]
    )
    return Plan(_starts_in(plan["starts"], rows), settings, Edges(plan["edges"]), plan["steps"])


def _from_release_2(plan: dict[str, Any]) -> dict[str, Any]:
    """That release stored the values of each option, and ran every combination of them."""
    if plan["root"] is None:
        return {"starts": {}, "settings": product(plan["rules"], plan["sizes"], plan["densities"])}
    return {"starts": {"root": plan["root"]}, "settings": product(plan["rules"], [None])}


def _starts_in(starts: dict[str, Any], rows: SurveyRows) -> Starts:
    match starts:
        case {"root": root}:
            return CatagolueSoups(root)
        case {"parts": parts, "names": names}:
            return RandomMeetings(tuple(map(_grid_in, parts)), tuple(names))
        case {"flips": text, "region": region, "source": source}:
            return Flips(_grid_in(text), Region(*region) if region else None, source)
        case {"list": source}:
            return Listed(source, read=rows.starts)
    return RandomSoups()


def _text_of(grid: Grid) -> str:
    return "".join(rle_writing.write(grid, Origin()))


def _grid_in(text: str) -> Grid:
    return rle.read(text).place()
