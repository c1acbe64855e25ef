"""Results as small HTML tables, which is how a notebook shows them.

A record is a dataclass, a named tuple or a mapping. It shows a line for each field, and a list of
records shows a row for each. Whatever has a `_repr_png_` shows as its picture.
"""

import dataclasses
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from lifestore.text import printable

_MOST_ROWS = 12
_MOST_IN_A_CELL, _MOST_CHARACTERS = 8, 200
# The longest side of a picture, in pixels.
_PICTURE, _PICTURE_IN_A_ROW = 240, 48

_Class = TypeVar("_Class", bound=type)
_Item = TypeVar("_Item")


def tabular(*also: str) -> Callable[[_Class], _Class]:
    """Makes a class show the fields of its repr, and `also` some other attributes."""

    def decorate(kind: Any) -> Any:
        kind._repr_html_, kind._also_shown = record_table, also
        return kind

    return decorate


class Results(list[_Item]):
    """A list of records that shows as a table."""

    def _repr_html_(self) -> str:
        return list_table(self, len(self))


def record_table(record: object) -> str:
    lines = []
    for name, value in _fields_of(record).items():
        shown = list_table(value, len(value)) if _are_records(value) else _cell(value, _PICTURE)
        lines.append(_html_cells("th", [_text(name)]) + _html_cells("td", [shown]))
    return _table(lines)


def list_table(records: Iterable[object], total: int) -> str:
    """Only the records that are shown are read."""
    rows = [_fields_of(record) or {"": record} for record in islice(records, _MOST_ROWS)]
    lines = [_html_cells("th", map(_text, rows[0]))] if rows else []
    for row in rows:
        lines.append(_html_cells("td", (_cell(value, _PICTURE_IN_A_ROW) for value in row.values())))
    if total == 0 or total > _MOST_ROWS:
        count = f"The first {_MOST_ROWS} of {total:,}" if total else "No rows"
        lines.append(f'<td colspan="99" style="text-align: left"><i>{count}</i></td>')
    return _table(lines)


def _fields_of(value: Any) -> Mapping[str, Any]:
    """Empty for what is not a record."""
    if isinstance(value, Mapping):
        return value
    names = getattr(value, "_fields", ())
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.repr]
    also_shown = getattr(value, "_also_shown", ())
    return {name: getattr(value, name) for name in (*names, *also_shown)}


def _are_records(value: object) -> bool:
    return isinstance(value, list) and bool(value and _fields_of(value[0]))


def _has_own_str(value: object) -> bool:
    """Such as a size, which is a named tuple but reads better as 80x50."""
    return any("__str__" in vars(kind) for kind in type(value).__mro__ if kind is not object)


def _cell(value: Any, pixels: int) -> str:
    """A value as the HTML of one table cell, with any picture at most so many pixels long."""
    if hasattr(value, "_repr_png_"):
        return _picture(value._repr_png_(), pixels)
    if isinstance(value, float):
        return f"{value:.6g}"
    if _has_own_str(value):
        return _text(value)
    if _are_records(value):
        return f"{len(value):,} in a list"
    if fields := _fields_of(value):
        known = [(name, each) for name, each in fields.items() if each not in (None, ())]
        return _first_few(known, lambda field: f"{_text(field[0])}: {_cell(field[1], pixels)}")
    if isinstance(value, list | tuple | dict):
        return _first_few(list(value), lambda each: _cell(each, pixels))
    return _text(value)


def _first_few(items: Sequence[_Item], shown: Callable[[_Item], str]) -> str:
    text = ", ".join(map(shown, items[:_MOST_IN_A_CELL]))
    more = len(items) - _MOST_IN_A_CELL
    return f"{text} and {more:,} more" if more > 0 else text


def _text(value: object) -> str:
    from html import escape

    text = printable(str(value))
    if len(text) > _MOST_CHARACTERS:
        text = text[:_MOST_CHARACTERS] + "…"
    return escape(text)


def _picture(png: bytes, pixels: int) -> str:
    from base64 import b64encode

    from PIL import Image

    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.thumbnail((pixels, pixels))
    small = io.BytesIO()
    image.save(small, "png")
    return f'<img alt="Cells" src="data:image/png;base64,{b64encode(small.getvalue()).decode()}">'


def _html_cells(tag: str, contents: Iterable[str]) -> str:
    return "".join(f'<{tag} style="text-align: left">{each}</{tag}>' for each in contents)


def _table(lines: Iterable[str]) -> str:
    # The classes keep a notebook from reading a name with dollar signs as mathematics.
    rows = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="tex2jax_ignore mathjax_ignore">{rows}</table>'
