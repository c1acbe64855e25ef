"""`world[10:20]`: generations that are read as they are needed, so there may be any number."""

from collections.abc import Iterator, Sequence
from operator import eq
from typing import Self, SupportsIndex, overload

from lifestore.engine.checks import whole_number
from lifestore.errors import InputError
from lifestore.members import redirecting
from lifestore.notebook import list_table
from lifestore.queries.generation import Generation, read_generation
from lifestore.queries.walk import replay
from lifestore.storage.reader import Reader


@redirecting((Generation, "generations[n]"), to_numpy="world.to_numpy(first, last)")
class Slice(Sequence[Generation]):
    """It equals a list of the same generations, and does not grow when the world does."""

    def __init__(self, reader: Reader, world: str, numbers: range) -> None:
        self._reader, self._world, self._numbers = reader, world, numbers

    @classmethod
    def of(cls, reader: Reader, world: str, latest: int, asked: slice) -> Self:
        start, stop = (
            reader.timeline.tagged(end) if isinstance(end, str) else end
            for end in (asked.start, asked.stop)
        )
        for part in start, stop, asked.step:
            if part is not None and whole_number(part) is None:
                raise InputError(f"A slice takes whole numbers, or tags as ends, but got {part!r}.")
        if asked.step == 0:
            raise InputError("The step of a slice cannot be 0.")
        return cls(reader, world, range(latest + 1)[start : stop : asked.step])

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Generation: ...
    @overload
    def __getitem__(self, index: slice) -> "Slice": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Generation | Slice":
        if isinstance(index, slice):
            return Slice(self._reader, self._world, self._numbers[index])
        return read_generation(self._reader, self._world, self._numbers[index])

    def __iter__(self) -> Iterator[Generation]:
        return replay(self._reader, self._world, self._numbers) if self else iter(())

    def __contains__(self, value: object) -> bool:
        if not (isinstance(value, Generation) and value.number in self._numbers):
            return False
        return value == self[self._numbers.index(value.number)]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Slice | list):
            return NotImplemented
        return len(self) == len(other) and all(map(eq, self, other))

    def __repr__(self) -> str:
        return f"<Generations of {self._world!r} in {self._numbers}>"

    def _repr_html_(self) -> str:
        return list_table(self, len(self))


def reader_and_numbers(generations: Slice) -> tuple[Reader, range]:
    """For lifestore's own displays. As members, these would be public."""
    return generations._reader, generations._numbers
