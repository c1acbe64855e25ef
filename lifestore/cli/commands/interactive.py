"""`life interactive`: boards typed in at a prompt, one generation at a time."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, TypeVar

from lifestore.cli import options as o
from lifestore.cli.drawing import print_generation
from lifestore.cli.output import counted, say
from lifestore.engine import Edges
from lifestore.errors import InputError
from lifestore.formats.parsing import parse_pattern
from lifestore.formats.picture import MAX_PICTURE_CELLS
from lifestore.text import typed_number
from lifestore.worlds.store import Store

Answer = TypeVar("Answer")

_CHOICES = "next", "board", "quit"
_SYNONYMS = {"": "next", "another": "board", "done": "quit"}
_EDGES = "What lies past the border: dead by default, or any kind that `life new` takes."


def command(
    edges: Annotated[Edges, o.choice_option(Edges, metavar="KIND", help=_EDGES)] = Edges.DEAD,
    db: o.Db = None,
) -> None:
    """Type a board row by row, and step it.

    Every board is kept as a world.

    life interactive
    life interactive --edges wrap
    """
    say(f"Boards have {edges} edges. Type o for a live cell and . for a dead one, or q to quit.")
    with Store(db) as store, suppress(EOFError):
        store.names()  # A store that cannot be opened should fail before all the typing.
        choice = "board"
        while choice != "quit":
            if choice == "board":
                world = store.create(None, parse_pattern(_board()), edges=edges)
                say(f"This board is kept as {world.name!r}.")
            else:
                world.evolve()
            print_generation(world.latest, None)
            choice = _ask(
                "Enter or n for the next generation, b for another board, q when done", _choice
            )


def _board() -> str:
    height = _ask("How many rows", _count)
    width = _ask("How many columns", _count)
    rows: list[str] = []
    for number in range(1, height + 1):
        if rows:
            print("The board so far:", *rows, sep="\n")
        rows.append(_ask(f"Row {number} of {height}", partial(_row, width)))
    return "\n".join(rows)


def _ask(question: str, understand: Callable[[str], Answer]) -> Answer:
    """Ask until the reply is understood. Quitting raises EOFError, as the end of the input does."""
    while True:
        say(f"{question}: ", end="")
        line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):
            say(line.strip())  # The echo that a terminal would have given.
        if not line or line.strip().lower() in ("q", "quit"):
            raise EOFError
        try:
            return understand(line.strip().lower())
        except InputError as error:
            say(str(error))


def _count(reply: str) -> int:
    if not (count := typed_number(reply)):
        raise InputError(f"{reply!r} is not a positive whole number. Type one such as 5.")
    if count > MAX_PICTURE_CELLS:
        raise InputError(f"That is too large: a board holds {MAX_PICTURE_CELLS:,} cells at most.")
    return count


def _row(width: int, reply: str) -> str:
    row = "".join(reply.split())
    if stray := row.replace("o", "").replace(".", ""):
        raise InputError(f"The symbol {stray[0]!r} is not a cell. Use only o and . in a row.")
    if len(row) != width:
        raise InputError(
            f"That row's length is {len(row)}, but the board has {counted(width, 'column')}."
        )
    return row


def _choice(reply: str) -> str:
    """A choice may be cut short, down to its first letter."""
    reply = _SYNONYMS.get(reply, reply)
    for choice in _CHOICES:
        if choice.startswith(reply):
            return choice
    raise InputError(f"{reply!r} is not one of n, b and q.")
