"""Where some cells came from, and the symbols that they were typed in."""

from dataclasses import dataclass
from typing import NamedTuple

from lifestore.notebook import tabular
from lifestore.text import printable


class Symbols(NamedTuple):
    """The characters of a picture."""

    alive: str = "*"
    dead: str = "."


@tabular()
@dataclass(frozen=True)
class Origin:
    """Where a world's first cells came from."""

    source: str = "a grid"
    name: str | None = None
    author: str | None = None
    comments: tuple[str, ...] = ()
    seed: int | None = None

    def __post_init__(self) -> None:
        for key in "source", "name", "author":
            object.__setattr__(self, key, printable(getattr(self, key) or "") or None)
        object.__setattr__(self, "comments", tuple(filter(None, map(printable, self.comments))))
