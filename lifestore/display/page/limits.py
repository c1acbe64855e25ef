"""How much a page may hold."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from math import ceil

from lifestore.display.replay import longer_step
from lifestore.engine import Region
from lifestore.errors import Advice, Keyword, LimitError
from lifestore.text import figure

# Nearly three hours at 10 frames a second.
MAX_FRAMES = 100_000
# A browser needs seconds to open this much.
MAX_BYTES = 100_000_000
# A browser holds a few frames at 16 bytes a cell. A 4096x4096 soup fits.
MAX_POPULATION = 10_000_000
# Over all frames. It is known before any is packed, so a hopeless job is refused at once.
MAX_CELLS = 500_000_000
# Across all frames. Further out, a browser's numbers cannot place a cell to within a pixel.
MAX_SIDE = 10**13
# Counting the cells of more frames than this is slow enough to take samples first.
_WORTH_SAMPLING, _SAMPLES = 2000, 16


def check_samples(population_at: Callable[[int], int], numbers: range) -> None:
    """Refuse a long range at once, if even a low estimate of its cells is past the limit."""
    if len(numbers) < _WORTH_SAMPLING:
        return
    if population_at(numbers[-1]) * len(numbers) <= MAX_CELLS:
        return  # It probably fits, and `checked_populations` will make sure.
    apart = (len(numbers) - 1) // _SAMPLES
    samples = map(population_at, numbers[::apart])
    # The frames between two samples are taken to be as small as the smaller one.
    cells = apart * sum(min(pair) for pair in pairwise(samples))
    if cells > MAX_CELLS:
        raise LimitError(
            f"Going by samples, these frames are past the limit of {MAX_CELLS:,} live cells in all "
            "for a page.",
            longer_step(ceil(numbers.step * cells / MAX_CELLS)),
        )


def checked_populations(populations: Iterable[int], numbers: range) -> list[int]:
    checked, cells = [], 0
    for population in populations:
        if population > MAX_POPULATION:
            raise LimitError(
                f"{figure(population)} live cells are past the limit of {MAX_POPULATION:,} for "
                "one frame of a page.",
                Advice("Keep only a part of the world with {}.", Keyword("region")),
            )
        checked.append(population)
        cells += population
        if cells > MAX_CELLS:
            times_too_many = cells / MAX_CELLS * len(numbers) / len(checked)  # By the end.
            raise LimitError(
                f"These frames are past the limit of {MAX_CELLS:,} live cells in all for a page.",
                longer_step(ceil(numbers.step * times_too_many)),
            )
    return checked


def check_side(bounds: Region | None) -> None:
    if bounds and max(bounds.size) > MAX_SIDE:
        raise LimitError(
            f"These frames are {max(bounds.size):,} cells across, which is past the limit of "
            f"{MAX_SIDE:,} for a page.",
            Advice("Keep a smaller part of the world with {}.", Keyword("region")),
        )


def check_bytes(size: int, share_done: float, numbers: range) -> None:
    if size > MAX_BYTES:
        # Twice the plain estimate, since frames that are further apart have less in common.
        raise LimitError(
            f"The page would be past the limit of {MAX_BYTES // 10**6:,} MB.",
            longer_step(ceil(2 * numbers.step / share_done)),
        )
