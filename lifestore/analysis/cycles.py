"""When a grid first repeats exactly, and with what period."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.engine.grid import digest_of


class Cycle(NamedTuple):
    """Generation `start + period` is the first to equal an earlier one, which is `start`."""

    start: int
    period: int

    @property
    def end(self) -> int:
        return self.start + self.period

    def first_like(self, generation: int) -> int:
        """The generation from `start + 1` to `end` that a later one repeats, births and all."""
        return self.start + 1 + (generation - self.start - 1) % self.period

    def in_words(self, population: int) -> str:
        if not population:
            return f"died out at generation {self.start:,}"
        kind = "still" if self.period == 1 else f"period {self.period:,}"
        return f"{kind} from generation {self.start:,}"


class CycleFinder:
    """Watches generations go by. Each one after `since` is one step from the last."""

    def __init__(self, grid_at: Callable[[int], Grid], since: int) -> None:
        self.repeat: tuple[int, int] | None = None
        self.seen: dict[bytes, int] = {}
        self._grid_at, self._since = grid_at, since

    def watch(self, first: int, digests: list[bytes]) -> None:
        for generation, own in enumerate(digests, first):
            if (earlier := self.seen.setdefault(own, generation)) != generation:
                self.repeat = earlier, generation
                break

    def cycle(self, earlier: int, later: int) -> Cycle:
        """The exact start and period, from any two equal generations."""
        known = {generation: own for own, generation in self.seen.items()}

        def repeats(generation: int, distance: int) -> bool:
            pair = generation, generation + distance
            return len({known.get(n) or digest_of(self._grid_at(n)) for n in pair}) == 1

        period = later - earlier  # The true period divides it.
        for factor in prime_factors(period):
            if repeats(earlier, period // factor):
                period //= factor
        if earlier == self._since or not repeats(earlier - 1, period):
            return Cycle(earlier, period)
        # Once a generation repeats, all later ones do.
        starts = range(self._since, earlier)
        steps = bisect_left(starts, True, key=lambda start: repeats(start, period))
        return Cycle(self._since + steps, period)


def prime_factors(number: int) -> Iterator[int]:
    factor = 2
    while factor * factor <= number:
        if number % factor:
            factor += 1
        else:
            number //= factor
            yield factor
    if number > 1:
        yield number
