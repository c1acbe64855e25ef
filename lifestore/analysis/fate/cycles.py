"""When a grid first repeats exactly, and with what period."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from lifestore.engine import Grid
from lifestore.engine.grid import digest_of
from lifestore.history.endings import Cycle


class CycleFinder:
    """Watches generations go by for a repeat. There must be no edit after generation `since`."""

    def __init__(self, grid_at: Callable[[int], Grid], since: int) -> None:
        self.repeat: tuple[int, int] | None = None
        self.seen: dict[bytes, int] = {}
        self._grid_at, self._since = grid_at, since

    def watch(self, first: int, digests: list[bytes]) -> None:
        """Take the digests of consecutive generations, and set `repeat` if one was seen before."""
        for generation, digest in enumerate(digests, first):
            first_seen = self.seen.setdefault(digest, generation)
            if first_seen != generation:
                self.repeat = first_seen, generation
                break

    def cycle(self, earlier: int, later: int) -> Cycle:
        """The exact start and period, from any two equal generations."""
        known = {generation: digest for digest, generation in self.seen.items()}

        def digest_at(generation: int) -> bytes:
            return known.get(generation) or digest_of(self._grid_at(generation))

        def repeats(generation: int, distance: int) -> bool:
            return digest_at(generation) == digest_at(generation + distance)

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
    """Each as often as it divides the number, so 2, 2 and 3 for 12."""
    factor = 2
    while factor * factor <= number:
        if number % factor:
            factor += 1
        else:
            number //= factor
            yield factor
    if number > 1:
        yield number
