"""The rows in the pages of an SQLite file, read without SQLite.

SQLite finds a row through the header, the schema and a tree of pages, so damage to any of those
hides rows that are whole. Here each page is read by itself. That cannot tell which table a row is
from, nor whether it is right, but its checksum can. The layout is that of
https://www.sqlite.org/fileformat2.html.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

from lifestore.storage.tables import PAGE_BYTES

_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH = 13, 10, 2
_HEADER_BYTES = {_TABLE_LEAF: 8, _INDEX_LEAF: 8, _INDEX_BRANCH: 12}
# A leaf whose kind has a flipped bit. No other page starts with one of these.
_MISREAD_LEAVES = {_TABLE_LEAF ^ 1 << bit for bit in (0, 1, 2, 4, 5, 6, 7)}
# The bytes that a value takes, by its type. Types from 12 on are blobs and texts.
_WIDTHS = 0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0
_CONSTANTS = {0: None, 8: 0, 9: 1}
# A search for a flipped bit reads a row again for each bit. It may read so many bytes in all.
_MOST_SEARCHED_BYTES = 300_000_000

Row = tuple[Any, ...]


class Cell(NamedTuple):
    """Where a row is: on a page of some kind, at an offset."""

    page: int
    kind: int
    offset: int

    @property
    def has_rowid(self) -> bool:
        return self.kind == _TABLE_LEAF


class Pages:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._file_bytes = file, os.fstat(file.fileno()).st_size
        file.seek(16)
        stated = int.from_bytes(file.read(2))
        self._size = stated if stated.bit_count() == 1 and stated >= 512 else PAGE_BYTES

    def __iter__(self) -> Iterator[tuple[bytes, Iterator[Cell]]]:
        """Each page that holds rows, with their cells. The first page has only the schema."""
        for number in range(2, 2 + self._file_bytes // self._size):
            page = self.page(number)
            kind = _TABLE_LEAF if page[0] in _MISREAD_LEAVES else page[0]
            if kind in _HEADER_BYTES:
                yield page, _cells(number, kind, page)

    def page(self, number: int) -> bytes:
        with suppress(OSError):  # What the disk cannot read counts as blank.
            self._file.seek((number - 1) * self._size)
            return self._file.read(self._size).ljust(self._size, b"\0")
        return bytes(self._size)

    def row(self, page: bytes | bytearray, cell: Cell) -> Row:
        """The values in a cell, or none if it makes no sense."""
        with suppress(IndexError, ValueError):
            size, at = _varint(page, cell.offset)
            rowid, at = _varint(page, at) if cell.has_rowid else (None, at)
            first, *others = _values(self._payload(page, at, size, cell.kind))
            return rowid if first is None else first, *others  # An id is stored as the rowid.
        return ()

    def rows_one_bit_away(self, page: bytes, cell: Cell) -> Iterator[Row]:
        """What a cell would hold with each bit flipped in turn, in its offset or in itself."""
        for bit in range(16):
            yield self.row(page, cell._replace(offset=cell.offset ^ 1 << bit))
        if cell.offset >= self._size - 9:
            return
        size = min(_varint(page, cell.offset)[0], self._file_bytes) + 20  # With its size and rowid.
        searched = min(size, 1 + _MOST_SEARCHED_BYTES // (8 * size), self._size - cell.offset)
        flipped = bytearray(page)
        for at in range(cell.offset, cell.offset + searched):
            for bit in range(8):
                flipped[at] = page[at] ^ 1 << bit
                yield self.row(flipped, cell)
            flipped[at] = page[at]

    def _payload(self, page: bytes | bytearray, at: int, size: int, kind: int) -> bytes:
        """A long row starts in its cell, and goes on in a chain of overflow pages."""
        most = self._size - 35 if kind == _TABLE_LEAF else (self._size - 12) * 64 // 255 - 23
        if size <= most:
            return bytes(page[at : at + size])
        if size > self._file_bytes:
            raise ValueError
        least, in_a_page = (self._size - 12) * 32 // 255 - 23, self._size - 4
        local = least + (size - least) % in_a_page
        local = local if local <= most else least
        parts, following = [page[at : at + local]], page[at + local : at + local + 4]
        for _ in range(local, size, in_a_page):
            if not any(following):
                raise ValueError
            overflow = self.page(int.from_bytes(following))
            following = overflow[:4]
            parts.append(overflow[4:])
        return b"".join(parts)[:size]


def _cells(number: int, kind: int, page: bytes) -> Iterator[Cell]:
    start = _HEADER_BYTES[kind]
    count = min(int.from_bytes(page[3:5]), (len(page) - start) // 2)
    for offset in struct.unpack_from(f">{count}H", page, start):
        if offset:  # In a branch, a row comes after the number of a page.
            yield Cell(number, kind, offset + 4 * (kind == _INDEX_BRANCH))


def _varint(data: bytes | bytearray, at: int) -> tuple[int, int]:
    """A number, and where it ends."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9


def _values(payload: bytes) -> Iterator[Any]:
    """A row starts with the length of its header, and then the type of each value."""
    header_end, at = _varint(payload, 0)
    end = header_end
    while at < header_end:
        kind, at = _varint(payload, at)
        start, end = end, end + (_WIDTHS[kind] if kind < 12 else (kind - 12) // 2)
        data = payload[start:end]
        if kind >= 12:
            yield data.decode() if kind % 2 else data
        else:
            yield _CONSTANTS[kind] if kind in _CONSTANTS else int.from_bytes(data, signed=True)
    if end != len(payload):
        raise ValueError
