"""The two ways in which a world can end up, after which nothing need be stepped or stored."""

from typing import NamedTuple


class Cycle(NamedTuple):
    """Generation `start + period` is the first to equal an earlier one, which is `start`."""

    start: int
    period: int

    @property
    def end(self) -> int:
        return self.start + self.period


def first_like(cycle: Cycle, generation: int) -> int:
    """The generation from `start + 1` to `end` that a later one repeats, births and all."""
    return cycle.start + 1 + (generation - cycle.start - 1) % cycle.period


class Escape(NamedTuple):
    """From generation `start` on, a world is objects that never meet, and some of them move.

    That was proved at generation `end`. Every object repeats within `period`.
    """

    start: int
    period: int
    end: int


Ending = Cycle | Escape
"""What a world has come to, until someone edits it."""
