"""Finding the flipped bit in a row that cannot be computed again.

Each bit is flipped in turn until the row agrees with its row checksum. That has 63 bits and a row
has only a few thousand to try, so a match is no accident.
"""

from collections.abc import Callable, Iterator, Sequence

from sqlalchemy import Table

from lifestore.storage.survey_rows import block_checksum
from lifestore.storage.tables import (
    current_world,
    row_checksum,
    survey_starts,
    surveys,
    tags,
    worlds,
)
from lifestore.storage.world_rows import WorldRow

_LONGEST_TEXT = 2_000  # In bytes. The work grows with the square of it.


def _is_survey_sound(
    key: int, name: str, plan: str, wanted: int, plan_checksum: int, wanted_checksum: int
) -> bool:
    return wanted_checksum == row_checksum(key, wanted) and plan_checksum == row_checksum(
        name, plan
    )


def _are_starts_sound(survey: int, setting: int, first: int, starts: bytes, stored: int) -> bool:
    return isinstance(starts, bytes) and stored == block_checksum(
        (survey, setting, first), [], starts
    )


ROW_CHECKS: dict[Table, Callable[..., bool]] = {
    worlds: lambda *row: WorldRow(*row).has_right_checksum,
    current_world: lambda *row: row[-1] in (None, row_checksum(*row[:-1])),
    tags: lambda *row: row[-1] == row_checksum(*row[:-1]),
    surveys: _is_survey_sound,
    survey_starts: _are_starts_sound,
}
"""For each such table, whether the values of a row agree with its row checksum."""


def find(table: Table, row: Sequence[object]) -> tuple[str, int | str] | None:
    """The column in which one bit has flipped, if any, and the value that it had."""
    is_sound = ROW_CHECKS[table]
    if is_sound(*row):
        return None
    for n, column in enumerate(table.columns):
        for value in _one_bit_from(row[n]):
            if is_sound(*row[:n], value, *row[n + 1 :]):
                return column.name, value
    return None


def _one_bit_from(value: object) -> Iterator[int | str]:
    if isinstance(value, int):
        yield from (value ^ (1 << bit) for bit in range(63))
        # SQLite stores a number in as few bytes as it needs, so the top bit of any byte may be
        # the sign. Flipping that flips every higher bit too.
        yield from (value ^ (-1 << bit) for bit in range(7, 64, 8))
    elif isinstance(value, str):
        data = value.encode(errors="surrogateescape")
        if len(data) > _LONGEST_TEXT:
            return
        for bit in range(8 * len(data)):
            flipped = bytearray(data)
            flipped[bit // 8] ^= 1 << bit % 8
            yield flipped.decode(errors="replace")
