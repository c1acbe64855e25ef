"""A survey's rows: its plan, a row for each soup, and its census.

A setting is known by its place in the plan. Its soups are stored in order from number 0, so how far
it has come is one number, and a batch is taken only if it starts exactly there.
"""

import heapq
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, insert, select, update

from lifestore.analysis import census
from lifestore.analysis.objects import Object
from lifestore.analysis.soup_fates import EXAMPLES
from lifestore.errors import DamageError, NotFoundError
from lifestore.storage.database import Database
from lifestore.storage.tables import seal, survey_objects, surveys
from lifestore.storage.world_rows import OvertakenError

_UNIDENTIFIED = "unidentified"
_OWN = "survey_id = ? AND setting = ?"
_ADD_SOUPS = """
    INSERT INTO survey_soups (survey_id, setting, number, lifespan, period, population, cut_off)
    VALUES (?, ?, ?, ?, ?, ?, ?)
"""
_SET_COUNTS = """
    REPLACE INTO survey_objects (survey_id, setting, kind, count, soups) VALUES (?, ?, ?, ?, ?)
"""
_ROW_BYTES = 64
_ROWS_AT_ONCE = 50_000


class BatchRows(NamedTuple):
    """Each soup's number, lifespan, period, population and cut-off; each kind's count and soups."""

    place: int
    soups: list[tuple[Any, ...]]
    objects: dict[str, tuple[int, list[int]]]


def kind_text(found: Object) -> str:
    """An apgcode or, without one, a hash of the shape and what can be said of it."""
    if found.apgcode or not found.period:
        return found.apgcode or _UNIDENTIFIED
    figures = found.period, found.dx, found.dy, found.example.population
    return f"{found.shape % 2**64:016x} " + " ".join(map(str, figures))


def code_and_label(kind: str) -> tuple[str | None, str | None]:
    """An apgcode, or else words for an object that has none."""
    if figures := re.fullmatch(r"\w+ (\d+) (-?\d+) (-?\d+) (\d+)", kind):
        return None, census.described(*map(int, figures.groups()))
    return (None, census.UNIDENTIFIED) if kind == _UNIDENTIFIED else (kind, None)


def add(database: Database, name: str, plan: dict[str, Any]) -> None:
    text = json.dumps(plan)
    with database.writing() as connection:
        row = {"name": name, "plan": text, "wanted": 0, "seal": seal(name, text)}
        connection.execute(insert(surveys), row)


class SurveyRows:
    def __init__(self, database: Database, survey_id: int, name: str) -> None:
        self.database, self.id, self.name = database, survey_id, name

    def _all(self, query: Any) -> list[Any]:
        with self.database.reading() as connection:
            return list(connection.execute(query))

    def _row(self) -> Any:
        for row in self._all(select(surveys).where(surveys.c.id == self.id)):
            return row
        raise NotFoundError(f"The survey {self.name!r} has been removed.")

    def plan(self) -> dict[str, Any]:
        if (row := self._row()).seal != seal(row.name, row.plan):
            raise self.damaged()
        return dict(json.loads(row.plan))

    def damaged(self) -> DamageError:
        return DamageError(f"The survey {self.name!r} is damaged. Remove it, and run it again.")

    def _numbers(self, text: str) -> list[int]:
        try:
            return list(map(int, json.loads(text)))
        except (ValueError, TypeError):
            raise self.damaged() from None

    def wanted(self) -> int:
        """The most soups for each setting that a command has asked for."""
        return int(self._row().wanted)

    def want(self, soups: int) -> None:
        with self.database.writing() as connection:
            values = {"wanted": max(soups, self.wanted())}
            connection.execute(update(surveys).where(surveys.c.id == self.id), values)

    def done(self, settings: int) -> list[int]:
        with self.database.reading() as connection:
            self._row()
            return [self._done(connection, place) for place in range(settings)]

    def _done(self, connection: Connection, place: int) -> int:
        last = f"SELECT max(number) FROM survey_soups WHERE {_OWN}"
        number = connection.exec_driver_sql(last, (self.id, place)).scalar()
        return 0 if number is None else int(number) + 1

    def append(self, batches: list[BatchRows]) -> None:
        size = _ROW_BYTES * sum(len(batch.soups) for batch in batches)
        with self.database.writing(size) as connection:
            self._row()
            for batch in batches:
                if self._done(connection, batch.place) != batch.soups[0][0]:
                    raise OvertakenError
                # The driver takes plain tuples several times quicker than SQLAlchemy takes dicts.
                rows = [(self.id, batch.place, *soup) for soup in batch.soups]
                connection.exec_driver_sql(_ADD_SOUPS, rows)
                self._count(connection, batch)

    def _count(self, connection: Connection, batch: BatchRows) -> None:
        c = survey_objects.c
        own = c.survey_id == self.id, c.setting == batch.place, c.kind.in_(_each(batch.objects))
        before = {
            kind: rest for kind, *rest in self._all(select(c.kind, c.count, c.soups).where(*own))
        }
        rows = []
        for kind, (count, soups) in batch.objects.items():
            earlier, examples = before.get(kind, (0, "[]"))
            examples = json.dumps([*self._numbers(examples), *soups][:EXAMPLES])
            rows.append((self.id, batch.place, kind, earlier + count, examples))
        if rows:
            connection.exec_driver_sql(_SET_COUNTS, rows)

    def _paged(self, columns: str, place: int, numbers: range, more: str = "") -> Iterator[Any]:
        """No lock is held between pages, and memory stays flat."""
        statement = f"SELECT {columns} FROM survey_soups WHERE {_OWN} AND number BETWEEN ? AND ? "
        for start in numbers[::_ROWS_AT_ONCE]:
            values = self.id, place, start, min(start + _ROWS_AT_ONCE, numbers.stop) - 1
            with self.database.reading() as connection:
                if not (rows := connection.exec_driver_sql(statement + more, values).all()):
                    self._row()
            yield from rows

    def soups(self, place: int, numbers: range) -> Iterator[Any]:
        return self._paged("number, lifespan, period, population", place, numbers, "ORDER BY 1")

    def totals(self, place: int, done: int) -> tuple[Counter[int], Counter[str], int]:
        """The soups of each lifespan and of each cut-off, and the sum of their populations."""
        lifespans, cut_offs, cells = Counter[int](), Counter[str](), 0
        columns = "lifespan, cut_off, count(*), sum(population)"
        for lifespan, cut_off, count, own in self._paged(
            columns, place, range(done), "GROUP BY 1, 2"
        ):
            if cut_off:
                cut_offs[cut_off] += count
            else:
                lifespans[lifespan] += count
                cells += own
        return lifespans, cut_offs, cells

    def greatest(self, column: str, count: int, done: list[int]) -> list[tuple[int, int]]:
        """The setting and number of the soups that have the most of something."""
        order = f"AND {column} > 0 ORDER BY 1 DESC, 2 LIMIT {count:d}"
        best = (
            (-value, place, number)
            for place, soups in enumerate(done)
            for value, number in self._paged(f"{column}, number", place, range(soups), order)
        )
        return [(place, number) for _, place, number in heapq.nsmallest(count, best)]

    def objects(self) -> list[tuple[int, str, int, list[int]]]:
        """The setting, kind, count and first soups of each, setting by setting."""
        query = select(survey_objects).where(survey_objects.c.survey_id == self.id)
        rows = self._all(query.order_by(survey_objects.c.setting))
        return [(row.setting, row.kind, row[3], self._numbers(row.soups)) for row in rows]


def _each(texts: dict[str, Any]) -> Any:
    """As a subquery, since a list of parameters has a limit."""
    return select(func.json_each(json.dumps(list(texts))).table_valued("value").c.value)
