"""The drawings' styles, as Textual takes them."""

from functools import cache

import rich.style

from lifestore.display.console import ALIVE, BORDER, BORN, DIED, Style


def _named(colour: int | None) -> str:
    return f"color({colour})"


ALIVE_COLOUR, BORN_COLOUR, DIED_COLOUR, BORDER_COLOUR = (
    _named(style.colour) for style in (ALIVE, BORN, DIED, BORDER)
)


@cache
def rich_style(style: Style) -> rich.style.Style:
    return rich.style.Style(
        color=_named(style.colour),
        bgcolor=_named(style.background) if style.background else None,
        bold=style.bold or None,
        reverse=style.reverse or None,
    )
