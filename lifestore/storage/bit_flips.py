"""Finding the flipped bit in a row that cannot be computed again, by trying each against its seal.

A seal has 63 bits and a row has a few thousand, so a match is no accident.
"""

from collections.abc import Callable, Iterator, Sequence

from sqlalchemy import Table

from lifestore.storage.survey_rows import block_seal
from lifestore.storage.tables import current_world, seal, survey_starts, surveys, tags, worlds
from lifestore.storage.world_rows import WorldRow

_LONGEST_TEXT = 2_000  # In bytes. The work grows with the square of it.


def _survey_is_sealed(
    key: int, name: str, plan: str, wanted: int, plan_seal: int, wanted_seal: int
) -> bool:
    return wanted_seal == seal(key, wanted) and plan_seal == seal(name, plan)


def _starts_are_sealed(survey: int, setting: int, first: int, starts: bytes, stored: int) -> bool:
    return isinstance(starts, bytes) and stored == block_seal((survey, setting, first), [], starts)


SEALED: dict[Table, Callable[..., bool]] = {
    worlds: lambda *row: WorldRow(*row).has_right_checksum,
    current_world: lambda *row: row[-1] in (None, seal(*row[:-1])),
    tags: lambda *row: row[-1] == seal(*row[:-1]),
    surveys: _survey_is_sealed,
    survey_starts: _starts_are_sealed,
}
"""For each such table, whether the values of a row agree with their seal."""


def find(table: Table, row: Sequence[object]) -> tuple[str, int | str] | None:
    """The column in which one bit has flipped, if any, and the value that it had."""
    if not (has_right_checksum := SEALED[table])(*row):
        for n, column in enumerate(table.columns):
            for value in _one_bit_from(row[n]):
                if has_right_checksum(*row[:n], value, *row[n + 1 :]):
                    return column.name, value
    return None


def _one_bit_from(value: object) -> Iterator[int | str]:
    if isinstance(value, int):
        # SQLite stores a number in as few bytes as it needs, so any of them may hold the sign.
        yield from (value ^ 1 << bit for bit in range(63))
        yield from (value ^ -1 << bit for bit in range(7, 64, 8))
    elif isinstance(value, str):
        data = value.encode(errors="surrogateescape")
        for bit in range(8 * len(data) if len(data) <= _LONGEST_TEXT else 0):
            flipped = bytearray(data)
            flipped[bit // 8] ^= 1 << bit % 8
            yield flipped.decode(errors="replace")
