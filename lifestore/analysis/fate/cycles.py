"""When a grid first repeats exactly, and with what period."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from lifestore.engine import Grid
from lifestore.engine.grid import digest_of
from lifestore.history.endings import Cycle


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
