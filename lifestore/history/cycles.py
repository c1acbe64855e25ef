"""From two equal generations to the exact start and period of their cycle."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from lifestore.history.events import Cycle


def exact_cycle(digest_at: Callable[[int], bytes], since: int, earlier: int, later: int) -> Cycle:
    def repeats(generation: int, distance: int) -> bool:
        return digest_at(generation) == digest_at(generation + distance)

    # The true period divides the distance.
    period = later - earlier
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
