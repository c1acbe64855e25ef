"""What one of a world's generations is, and the objects that it leaves."""

from typing import SupportsIndex

from lifestore.analysis.fate.census import Census, check_countable, of_fate
from lifestore.analysis.fate.identity import Identity, by_period, identify
from lifestore.engine import Area
from lifestore.engine.transforms import region_alone
from lifestore.grid import Grid
from lifestore.queries.fate import fate_at
from lifestore.storage.reader import Reader


def identity_at(
    reader: Reader,
    number: int,
    limit: SupportsIndex,
    region: Area | None,
    period: SupportsIndex | None,
) -> Identity:
    grid = region_alone(reader.grid(number), region)
    if period is not None:
        return by_period(grid, period)
    return identify(grid, fate_at(reader, number, limit, region))


def census_at(
    reader: Reader, number: int, limit: SupportsIndex, region: Area | None
) -> Census[Grid]:
    if region is None:
        check_countable(reader.timeline.setup.blank)
    return of_fate(fate_at(reader, number, limit, region))
