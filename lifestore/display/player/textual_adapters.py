"""Our styles and key bindings, in the forms that Textual takes."""

from functools import cache

import rich.style
from textual.binding import Binding, BindingType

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


def in_order(actions: dict[str, str]) -> list[BindingType]:
    """Bind keys so that they act in the order in which they were typed.

    Without priority, a key travels through queues, and a later one may overtake it.
    """
    return [Binding(keys, action, priority=True) for keys, action in actions.items()]
