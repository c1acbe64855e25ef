"""From two equal generations to the exact start and period of their cycle."""

from bisect import bisect_left
from collections.abc import Iterator

from lifestore.errors import DamageError
from lifestore.history.events import Cycle
from lifestore.history.reader import Reader


def exact_cycle(reader: Reader, since: int, earlier: int, later: int) -> Cycle:
    def repeats(generation: int, distance: int) -> bool:
        return reader.grid(generation) == reader.grid(generation + distance)

    period = later - earlier
    if not repeats(earlier, period):
        raise DamageError(
            f"Generation {earlier} of {reader.timeline.name!r} is damaged: it has the digest of "
            f"generation {later}, but other cells. Run `life verify --repair`."
        )
    # The true period divides the distance.
    for factor in _prime_factors(period):
        if repeats(earlier, period // factor):
            period //= factor
    if earlier == since or not repeats(earlier - 1, period):
        return Cycle(earlier, period)
    # Once a generation repeats, all later ones do.
    steps = bisect_left(range(since, earlier), True, key=lambda start: repeats(start, period))
    return Cycle(since + steps, period)


def _prime_factors(number: int) -> Iterator[int]:
    factor = 2
    while factor * factor <= number:
        if number % factor:
            factor += 1
        else:
            number //= factor
            yield factor
    if number > 1:
        yield number
