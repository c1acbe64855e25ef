"""The rows that can be found in a damaged store of any revision, and the table of each.

A row's table is told by the types of its values, and is proved by its checksum. If that fails, each
bit is flipped in turn until it holds. A checksum has 63 bits or more, so a match is no accident.
"""

from collections.abc import Iterator
from itertools import chain

from lifestore.storage import event_rows
from lifestore.storage.pages import Cell, Pages, Row
from lifestore.storage.survey_rows import block_checksum, is_ash
from lifestore.storage.tables import events, row_checksum

# In place of a table: a name and an id from an index of names, and a row that is of no use.
NAME_INDEX, NEEDLESS = "index of names", "needless"
# More rows than this on one page have not failed for a flipped bit.
_MOST_SEARCHES_A_PAGE = 8


def found_in(pages: Pages) -> Iterator[tuple[str, Row, Cell]]:
    for page, cells in pages:
        searches = 0
        for cell in cells:
            row = pages.row(page, cell)
            table = _proved_table(row) or _likely_table(row, cell)
            if table is None and searches < _MOST_SEARCHES_A_PAGE:
                searches += 1
                row = mended(pages, cell)
                table = _proved_table(row) or _partly_proved_table(row)
            if table == NEEDLESS:  # Then so is the rest of its page.
                break
            if table:
                yield table, row, cell


def mended(pages: Pages, cell: Cell) -> Row:
    """The row in a cell, with a flipped bit put right if that makes its checksum hold."""
    page = pages.page(cell.page)
    row = pages.row(page, cell)
    return next(filter(_proved_table, chain([row], pages.rows_one_bit_away(page, cell))), row)


def as_event(row: Row) -> event_rows.EventRow:
    return dict(zip(events.columns.keys(), row, strict=True))


def _proved_table(row: Row) -> str | None:
    match row:
        case int(key), name, bytes(), int(), int(), parent, int(seal):
            return "worlds" if seal == row_checksum(key, name, parent) else None
        case int(), str(), int(), int(seal):
            return "tags" if seal == row_checksum(*row[:-1]) else None
        case 1, int(), int(seal) if seal == row_checksum(*row[:-1]):
            return "current_world"
        case int(), int(), int(), int(), int(seal):
            return "survey_settings" if seal == row_checksum(*row[:-1]) else None
        case int(survey), int(setting), int(first), bytes(starts), int(seal):
            is_right = seal == block_checksum((survey, setting, first), [], starts)
            return "survey_starts" if is_right else None
        case int(key), str(), str(), int(wanted), int(), int(seal):
            return _partly_proved_table(row) if seal == row_checksum(key, wanted) else None
        case int(), int(), str(), *_, bytes(seal), _ if len(row) == len(events.columns):
            return "events" if seal == event_rows.checksum(as_event(row)) else None
    return None


def _partly_proved_table(row: Row) -> str | None:
    """A survey is of use even without the number of soups that were asked for."""
    match row:
        case int(), str(name), str(plan), int(), seal, *_ if seal == row_checksum(name, plan):
            return "surveys"
    return None


def _likely_table(row: Row, cell: Cell) -> str | None:
    """For a row that has no checksum of its own. A survey's results are checked afterwards."""
    match row:
        case int(), int(), int(), int() | None, int() | None, int() | None, str() | None:
            return "survey_soups"
        case int(), int(), int(), bytes() | None as leavings, int() if is_ash(leavings):
            return "survey_blocks"
        case int(), int(), str(), int(), str():
            return "survey_objects"
        case str(), int():
            return NAME_INDEX
        case int(), int(), int(), int(), int(), int(), bytes(), *_:  # Snapshots are computed again.
            return NEEDLESS
        case (int(), int() | str(), int()) | (int(), int(), int() | bytes(), int()) if (
            not cell.has_rowid
        ):
            return NEEDLESS  # Another index.
        case (str(), str(), str(), int(), _) | (str(),):
            return NEEDLESS  # The schema, or the revision.
        # These three are from before they had all their checksums.
        case int(), str() | None, bytes(), int(), int():
            return "worlds"
        case 1, int():
            return "current_world"
        case int(), str(), str(), int(), int():
            return _partly_proved_table(row)
    return None
