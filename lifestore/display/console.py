"""Styled text on a terminal, without Rich.

Rich could do this job, but it takes time to import. With Rich in place of this module, `life new`,
`life evolve --steps 5` and `life show --gen 3` together took a twentieth more CPU time on a
terminal: about 20 ms more each, on 400 ms. That saving is the only reason for this code, so keep it
to what those commands need, and use Rich for anything more.
"""

import os
import re
import shutil
import sys
from textwrap import wrap
from typing import Literal, NamedTuple

import typer

# Stand-ins for a terminal that has no Unicode. Any other character, such as a block, becomes #.
_ASCII = str.maketrans("·╭╮╰╯─│┤└±…", ".++++-||+*~")


class Style(NamedTuple):
    """Colours are numbers among a terminal's 256."""

    colour: int | None = None
    background: int | None = None
    bold: bool = False
    dim: bool = False
    reverse: bool = False


PLAIN = Style()
# Middle tones, which show on dark and light backgrounds alike.
ALIVE, BORN, DIED, BORDER = Style(33), Style(35), Style(167), Style(244)
# From the oldest to the youngest.
AGES = Style(33), Style(35), Style(178), Style(167)

# A line of output is pieces of text, each with its style.
Line = list[tuple[str, Style]]


def length(line: Line) -> int:
    return sum(len(text) for text, _ in line)


def wrapped(text: str, width: int) -> list[str]:
    """At least one line. A word is never broken, so one that is too long sticks out."""
    bullet = re.match(" +- ", text)  # The later lines of an item in a list start under its first.
    indent = " " * bullet.end() if bullet else ""
    lines = wrap(
        text,
        max(width, 1),
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines or [""]


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


class Console:
    """The terminal that stdout is."""

    def __init__(self) -> None:
        self.width, self.height = shutil.get_terminal_size()

    def print(self, text: str, style: Literal["bold", "dim", ""] = "") -> None:
        """Print text, with its lines broken between words to fit the width."""
        lines = (line for part in text.split("\n") for line in wrapped(part, self.width))
        chosen = Style(bold=style == "bold", dim=style == "dim")
        typer.echo("\n".join(_styled(line, chosen) for line in lines))

    def draw(self, lines: list[Line]) -> None:
        """Print lines as they are."""
        drawn = "".join("".join(_styled(*part) for part in line) + "\n" for line in lines)
        if not sys.stdout.encoding.lower().startswith("utf"):
            drawn = drawn.translate(_ASCII).encode("ascii", "replace").decode().replace("?", "#")
        typer.echo(drawn, nl=False)


def _styled(text: str, style: Style) -> str:
    if style == PLAIN or os.environ.get("TERM") == "dumb":
        return text
    if os.environ.get("NO_COLOR"):
        style = style._replace(colour=None, background=None)
    # For False, Typer would write a code that turns the attribute off. For None it writes nothing.
    return typer.style(
        text,
        fg=style.colour,
        bg=style.background,
        bold=style.bold or None,
        dim=style.dim or None,
        reverse=style.reverse or None,
    )
