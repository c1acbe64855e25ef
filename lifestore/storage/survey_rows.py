"""A survey's rows: its plan, a row for each soup, and its census. Every read checks checksums.

A setting is known by its place in the plan. Its soups are stored in order from number 0, so how far
it has come is one number, and a batch is taken only if it starts exactly there. The plan says which
settings must have a row, and that row says which soups and objects must.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import zstandard
from sqlalchemy import insert, select, update

from lifestore.errors import Advice, Call, DamageError, NotFoundError
from lifestore.storage.database import Database
from lifestore.storage.tables import row_checksum, surveys
from lifestore.storage.world_rows import OvertakenError

# A block is so many soups, which share a row checksum. One each would add half to a survey's size.
BLOCK = 256
# The first so many soups that left an object are kept with it.
EXAMPLES = 5
OWN = "survey_id = ? AND setting = ?"

# Columns as JSON are far quicker to read than rows. JSON takes no blob, which damage can make.
_BLOCK = f"""
    SELECT json_group_array(number + 0), json_group_array(lifespan + 0),
        json_group_array(period + 0), json_group_array(population + 0),
        json_group_array(CAST(cut_off AS TEXT))
    FROM survey_soups WHERE {OWN} AND number >= ? AND number < ?
"""
_OBJECTS = f"SELECT kind, count, soups FROM survey_objects WHERE {OWN}"
# The kinds come as JSON, since a list of parameters has a limit.
_OBJECTS_OF_KINDS = f"{_OBJECTS} AND kind IN (SELECT value FROM json_each(?))"
_WHOLE_BLOCK = (1 << BLOCK) - 1
_ROW_BYTES = 64
_BLOCKS_AT_ONCE = 64

Counts = dict[str, tuple[int, list[int]]]
"""For each kind of object, how many there are and soups that left one: all, or the first few."""

Ash = dict[str, int]
"""For each kind of object, the soups that left one: bit n is the nth from the start of a block."""

# In place of a kind: the soups whose objects release 2.0.0 only counted.
UNRECORDED = ""


class BatchRows(NamedTuple):
    """Each soup's number, lifespan, period, population and cut-off, and the objects of them all."""

    place: int
    soups: list[tuple[Any, ...]]
    objects: Counts


class SoupColumns(NamedTuple):
    """The soups that share a row checksum, column by column."""

    numbers: Sequence[int] = ()
    lifespans: Sequence[int | None] = ()
    periods: Sequence[int | None] = ()
    populations: Sequence[int | None] = ()
    cut_offs: Sequence[str | None] = ()

    @classmethod
    def of(cls, soups: Iterable[Any]) -> "SoupColumns":
        return cls(*zip(*soups, strict=True))

    def nth(self, n: int) -> "SoupColumns":
        return SoupColumns._make(column[n : n + 1] for column in self)


class SettingState(NamedTuple):
    """How many soups a setting has, and the sum of the checksums of its objects."""

    done: int = 0
    census: int = 0


def add_counts(counts: Counts, later: Counts) -> None:
    for kind, (count, soups) in later.items():
        earlier, examples = counts.get(kind, (0, []))
        counts[kind] = earlier + count, [*examples, *soups][:EXAMPLES]


def add_ash(ash: Ash, first: int, objects: Counts) -> None:
    for kind, (_, soups) in objects.items():
        ash[kind] = ash.get(kind, 0) | sum(1 << (soup - first) for soup in soups)


def block_numbers(number: int, done: int) -> range:
    """The numbers in the block of one soup, among so many."""
    first = number - number % BLOCK
    return range(first, min(first + BLOCK, done))


def add(database: Database, name: str) -> "SurveyRows":
    """The same transaction has to give it a plan."""
    with database.writing() as connection:
        row = {"name": name, "plan": "", "wanted": 0, "seal": 0}
        rows = SurveyRows(database, connection.execute(insert(surveys), row).lastrowid, name)
        rows.put_wanted(0)
    return rows


class SurveyRows:
    def __init__(self, database: Database, survey_id: int, name: str) -> None:
        self.database, self.id, self.name = database, survey_id, name

    def _row(self) -> Any:
        for row in self.database.all(select(surveys).where(surveys.c.id == self.id)):
            return row
        raise NotFoundError(f"The survey {self.name!r} has been removed.")

    def _damaged(self, part: str, remedy: str = "{} computes that again.") -> DamageError:
        self._row()  # If the survey has been removed, nothing is damaged, and this says so.
        advice = Advice(remedy, Call.REPAIR)
        return DamageError(f"The survey {self.name!r} is damaged in {part}.", advice)

    def _damaged_plan(self) -> DamageError:
        return self._damaged("what it runs", "{} restores it, if it can.")

    def _agree(self, stored: object, computed: int) -> bool:
        """A store from 2.0.0 that could not be migrated has no checksums to compare with."""
        return stored == computed or self.database.revision == "0002"

    def plan(self) -> dict[str, Any]:
        row = self._row()
        if row.seal != row_checksum(row.name, row.plan):
            raise self._damaged_plan()
        return dict(json.loads(row.plan))

    def wanted(self) -> int:
        """The most soups for each setting that a command has asked for."""
        row = self._row()
        if not self._agree(row.wanted_seal, row_checksum(self.id, row.wanted)):
            raise self._damaged("the number of soups asked for")
        return int(row.wanted)

    def restore_wanted(self, likely: int) -> None:
        """Take a number only if the stored one, or else its checksum, bears it out."""
        row = self._row()
        if row.wanted == likely or row.wanted_seal == row_checksum(self.id, likely):
            self.put_wanted(likely)

    def state(self, place: int) -> SettingState:
        query = f"SELECT done, census, seal FROM survey_settings WHERE {OWN}"
        for *figures, stored in self.database.rows(query, self.id, place):
            if self._agree(stored, row_checksum(self.id, place, *figures)):
                return SettingState(*figures)
        raise self._damaged(f"the number of soups of setting {place}")

    def done(self, settings: int) -> list[int]:
        with self.database.reading():
            return [self.state(place).done for place in range(settings)]

    def block(self, place: int, number: int, done: int) -> SoupColumns:
        """The block of one soup, as it was when its setting had so many."""
        return self._checked(place, block_numbers(number, done))[0]

    def block_and_ash(self, place: int, number: int, done: int) -> tuple[SoupColumns, Ash]:
        soups, packed = self._checked(place, block_numbers(number, done))
        all_soups = (1 << len(soups.numbers)) - 1
        masks = {UNRECORDED: f"{all_soups:x}"} if packed is None else _unpacked(packed)
        return soups, {kind: int(mask, 16) & all_soups for kind, mask in masks.items()}

    def _checked(self, place: int, numbers: range) -> tuple[SoupColumns, bytes | None]:
        key = self.id, place, numbers.start
        with self.database.reading():
            [columns] = self.database.rows(_BLOCK, *key, numbers.start + BLOCK)
            packed, stored = self._blob_and_checksum("survey_blocks", "leavings", key)
        if self._agree(stored, block_checksum(key, columns[1:], packed)):
            block = SoupColumns._make(json.loads(column)[: len(numbers)] for column in columns)
            if block.numbers == list(numbers):
                return block, packed
        raise self._damaged(f"soups {numbers[0]:,} to {numbers[-1]:,} of setting {place}")

    def _blob_and_checksum(
        self, table: str, column: str, key: tuple[int, int, int]
    ) -> tuple[Any, Any]:
        query = f"SELECT CAST({column} AS BLOB), seal FROM {table} WHERE {OWN} AND first = ?"
        [(packed, stored)] = self.database.rows(query, *key) or [(None, None)]
        return packed, stored

    def starts(self, numbers: range) -> list[str]:
        """The RLE of some starts, in a survey of a list."""
        if not numbers:
            return []
        begin = numbers.start - numbers.start % BLOCK
        texts = []
        with self.database.reading():
            for first in range(begin, numbers.stop, BLOCK):
                key = self.id, 0, first
                packed, stored = self._blob_and_checksum("survey_starts", "starts", key)
                if stored != block_checksum(key, [], packed):
                    raise self._damaged_plan()
                texts += _unpacked(packed)
        return texts[numbers.start - begin : numbers.stop - begin]

    def put_starts(self, first: int, texts: list[str]) -> None:
        """`first` has to be the first number of a block."""
        blocks = [(first + n, _packed(texts[n : n + BLOCK])) for n in range(0, len(texts), BLOCK)]
        rows = [(at, packed, block_checksum((self.id, 0, at), [], packed)) for at, packed in blocks]
        self._put("survey_starts", 0, rows)

    def blocks(self, place: int, done: int) -> Iterator[SoupColumns]:
        """No lock is held between pages, and memory stays flat."""
        firsts = range(0, done, BLOCK)
        for start in range(0, len(firsts), _BLOCKS_AT_ONCE):
            with self.database.reading():
                page = [self.block(place, n, done) for n in firsts[start : start + _BLOCKS_AT_ONCE]]
            yield from page

    def objects(self, place: int) -> Counts:
        with self.database.reading():
            rows, state = self.database.rows(_OBJECTS, self.id, place), self.state(place)
        if not self._agree(state.census, _sum_of_checksums(rows)):
            raise self._damaged(f"the census of setting {place}")
        return self._counts(place, rows)

    def _counts(self, place: int, rows: Sequence[Any]) -> Counts:
        try:
            return {kind: (int(n), list(map(int, json.loads(soups)))) for kind, n, soups in rows}
        except (ValueError, TypeError):
            raise self._damaged(f"the census of setting {place}") from None

    def check(self, settings: int) -> None:
        """Read everything, which raises DamageError if a checksum is wrong."""
        for place, done in enumerate(self.done(settings)):
            self.objects(place)
            for _ in self.blocks(place, done):
                pass

    def append(self, batches: list[BatchRows]) -> None:
        with self.database.writing(_ROW_BYTES * sum(len(batch.soups) for batch in batches)):
            for place, soups, objects in batches:
                done, checksums = self.state(place)
                first_number = soups[0][0]
                if first_number != done:
                    raise OvertakenError
                # A block that is extended is checked first, or its new checksum would hide damage.
                earlier, ash = SoupColumns(), Ash()
                if done % BLOCK:
                    earlier, ash = self.block_and_ash(place, done, done)
                add_ash(ash, done - done % BLOCK, objects)
                self._put_soups(place, [*zip(*earlier, strict=True), *soups], ash)
                checksums += self.add_objects(place, objects)
                self.put_state(place, SettingState(done + len(soups), checksums % 2**63))

    def put_plan(self, plan: dict[str, Any], new_places: range) -> None:
        text = json.dumps(plan)
        with self.database.writing() as connection:
            values = {"plan": text, "seal": row_checksum(self.name, text)}
            connection.execute(update(surveys).where(surveys.c.id == self.id), values)
            for place in new_places:
                self.put_state(place, SettingState())

    def put_wanted(self, soups: int) -> None:
        with self.database.writing() as connection:
            values = {"wanted": soups, "wanted_seal": row_checksum(self.id, soups)}
            connection.execute(update(surveys).where(surveys.c.id == self.id), values)

    def put_state(self, place: int, state: SettingState) -> None:
        self._put("survey_settings", place, [(*state, row_checksum(self.id, place, *state))])

    def replace_block(
        self, place: int, numbers: range, soups: list[tuple[Any, ...]], ash: Ash
    ) -> None:
        """Does nothing if another command has added soups to the block meanwhile."""
        with self.database.writing():
            if block_numbers(numbers.start, self.state(place).done) == numbers:
                self._put_soups(place, soups, ash)

    def _put_soups(self, place: int, soups: list[tuple[Any, ...]], ash: Ash) -> None:
        """Some soups from the start of a block, with what they left and their checksums."""
        blocks = []
        for start in range(0, len(soups), BLOCK):
            numbers, *figures = SoupColumns.of(soups[start : start + BLOCK])
            texts = [json.dumps(column, separators=(",", ":")) for column in figures]
            masks = ((kind, (mask >> start) & _WHOLE_BLOCK) for kind, mask in ash.items())
            packed = _packed({kind: f"{mask:x}" for kind, mask in sorted(masks) if mask})
            key = self.id, place, numbers[0]
            blocks.append((numbers[0], packed, block_checksum(key, texts, packed)))
        self._put("survey_soups", place, soups)
        self._put("survey_blocks", place, blocks)

    def add_objects(self, place: int, objects: Counts) -> int:
        """Add to a census. Returns the change in the sum of its row checksums.

        The stored sum is only ever adjusted by that, so earlier damage still shows afterwards.
        """
        before = self.database.rows(_OBJECTS_OF_KINDS, self.id, place, json.dumps(list(objects)))
        counts = self._counts(place, before)
        add_counts(counts, objects)
        after = [(kind, count, json.dumps(soups)) for kind, (count, soups) in counts.items()]
        self._put("survey_objects", place, after)
        return _sum_of_checksums(after) - _sum_of_checksums(before)

    def _put(self, table: str, place: int, rows: list[Any]) -> None:
        """The driver takes plain tuples several times quicker than SQLAlchemy takes dicts."""
        if rows:
            statement = f"REPLACE INTO {table} VALUES (?, ?{', ?' * len(rows[0])})"
            with self.database.writing() as connection:
                connection.exec_driver_sql(statement, [(self.id, place, *row) for row in rows])


def block_checksum(key: tuple[int, int, int], texts: Sequence[str], packed: bytes | None) -> int:
    return (
        row_checksum(*key, *texts) if packed is None else row_checksum(*key, *texts, packed.hex())
    )


def is_ash(packed: bytes | None) -> bool:
    """Whether it may be the `leavings` of a block. The rows of starts look the same otherwise."""
    with suppress(zstandard.ZstdError, MemoryError):
        return packed is None or zstandard.decompress(packed).startswith(b"{")
    return False


def _packed(value: object) -> bytes:
    return zstandard.compress(json.dumps(value, separators=(",", ":")).encode())


def _unpacked(data: bytes) -> Any:
    return json.loads(zstandard.decompress(data))


def _sum_of_checksums(objects: Sequence[Any]) -> int:
    return sum(row_checksum(*row) for row in objects) % 2**63
