"""How far a run is to go."""

from dataclasses import dataclass
from typing import SupportsIndex

from lifestore.engine.checks import check_count
from lifestore.errors import at_most_one
from lifestore.history.entries import Entry

# Where `until_repeat` gives up, unless told otherwise.
REPEAT_CAP = 100_000


@dataclass
class Goal:
    """So many `steps` or, if `to` is given, the steps up to that generation.

    A run counts only the steps that it commits itself: two runs of 100 steps add 200 generations.
    """

    steps: int = 0
    to: int | None = None
    until_repeat: bool = False
    steps_done: int = 0

    @classmethod
    def of(
        cls, steps: SupportsIndex | None, to: SupportsIndex | None, until_repeat: bool
    ) -> "Goal":
        at_most_one(steps=steps, to=to)
        if steps is None:
            steps = REPEAT_CAP if until_repeat else 1
        last = None if to is None else check_count(to, "A generation")
        return cls(check_count(steps, "The number of steps"), last, until_repeat)

    def last_after(self, tip: Entry) -> int:
        """The generation to reach, if this is the world's latest entry."""
        last = tip.generation + self.steps - self.steps_done if self.to is None else self.to
        return check_count(last, "A generation")

    def is_reached_by(self, tip: Entry) -> bool:
        has_repeated = self.until_repeat and tip.ending is not None
        return has_repeated or tip.generation >= self.last_after(tip)
