"""The ways in which a user can settle how a typed grid is to be read."""

from enum import StrEnum
from typing import NoReturn

from lifestore.errors import InputError


class ReadAs(StrEnum):
    PICTURE = "picture"
    TABLE = "table"
    COORDINATES = "coordinates"
    SIZED_COORDINATES = "sized-coordinates"
    ROW_COL = "row-col"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"{value!r} is not a way to read a grid. Use {', '.join(cls)}.")
