"""From the ways in which callers name a world's generations, to numbers that are known to exist."""

from typing import SupportsIndex

from lifestore.engine.checks import check_count, whole_number
from lifestore.errors import Advice, Call, InputError, NotFoundError
from lifestore.storage.timeline import Timeline

When = SupportsIndex | str
"""A generation as callers may give it: its number, a tag, or "latest"."""


class Numbering:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._latest_seen = -1  # History only grows, so generations up to this are known to exist.

    def latest(self) -> int:
        self._latest_seen = self._timeline.rows.tip().generation
        return self._latest_seen

    def number(self, generation: When | None) -> int:
        if isinstance(generation, str):
            return self._timeline.tagged(generation)
        if generation is None:
            return self.latest()
        generation = check_count(generation, "A generation")
        if generation > self._latest_seen and generation > self.latest():
            raise NotFoundError(
                f"{self._timeline.rows.name!r} has not reached generation {generation}: its "
                f"latest is {self._latest_seen}.",
                Advice("{} takes it further.", Call.EVOLVE),
            )
        return generation

    def index(self, generation: When) -> int:
        """As `number`, but a negative one counts from the end, as in a list."""
        index = whole_number(generation)
        if index is None or index >= 0:
            return self.number(generation)
        count = self.latest() + 1
        if -index > count:
            name = self._timeline.rows.name
            raise NotFoundError(f"{name!r} has no generation {index}: its first is 0, or {-count}.")
        return count + index


def inclusive_range(first: int, last: int, step: SupportsIndex) -> range:
    if first > last:
        raise InputError(f"The range starts at generation {first}, after its end at {last}.")
    return range(first, last + 1, check_count(step, "The step", least=1))
