"""The SQL of mending a survey: rows that belong nowhere, and putting right ones in place."""

from typing import Any

from lifestore.storage.database import Database
from lifestore.storage.survey_rows import BLOCK, OWN, Counts, SettingState, SurveyRows
from lifestore.storage.tables import SURVEY_RESULTS

Strays = list[tuple[str, tuple[Any, ...]]]
"""Rows, as the FROM and WHERE of a statement and its values."""


def strays(rows: SurveyRows, settings: int) -> Strays:
    """The rows that lie outside all the settings of a survey."""
    outside: Strays = []
    for table in SURVEY_RESULTS:
        outside.append((f"{table.name} WHERE survey_id = ? AND setting < 0", (rows.id,)))
        outside.append((f"{table.name} WHERE survey_id = ? AND setting >= ?", (rows.id, settings)))
    return _with_rows(rows, outside)


def surplus(rows: SurveyRows, place: int, done: int) -> Strays:
    """The rows that lie outside the soups of one setting."""
    key = rows.id, place
    places: Strays = []
    for table, column in ("survey_soups", "number"), ("survey_blocks", "first"):
        places.append((f"{table} WHERE {OWN} AND {column} < 0", key))
        places.append((f"{table} WHERE {OWN} AND {column} >= ?", (*key, done)))
    places.append((f"survey_blocks WHERE {OWN} AND first % {BLOCK} != 0", key))
    return _with_rows(rows, places)


def _with_rows(rows: SurveyRows, places: Strays) -> Strays:
    with rows.database.reading():
        return [
            (place, values)
            for place, values in places
            if rows.database.rows(f"SELECT 1 FROM {place} LIMIT 1", *values)
        ]


def drop(database: Database, found: Strays) -> None:
    for place, values in found:
        with database.writing() as connection:
            connection.exec_driver_sql(f"DELETE FROM {place}", values)


def count_soups(rows: SurveyRows, place: int) -> int:
    query = f"SELECT count(*) FROM survey_soups WHERE {OWN}"
    return int(rows.database.rows(query, rows.id, place)[0][0])


def count_starts(rows: SurveyRows) -> int:
    query = "SELECT ifnull(max(first), 0) FROM survey_starts WHERE survey_id = ?"
    [(last,)] = rows.database.rows(query, rows.id)
    return int(last) + len(rows.starts(range(last, last + BLOCK)))


def replace_census(rows: SurveyRows, place: int, done: int, objects: Counts) -> None:
    with rows.database.writing():
        drop(rows.database, [(f"survey_objects WHERE {OWN}", (rows.id, place))])
        rows.put_state(place, SettingState(done, rows.add_objects(place, objects)))
