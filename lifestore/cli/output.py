"""The text that commands print: results on stdout, and messages on stderr.

The ways to print are here, and so are the phrases and the JSON that several commands share.
"""

import json
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable, Container, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict
from textwrap import fill
from traceback import clear_frames
from typing import TYPE_CHECKING, Literal, cast

from lifestore.cli.progress import stop_spinner
from lifestore.engine import Rule
from lifestore.errors import Call, DiskFullError, Keyword, LifeError, Notice
from lifestore.queries.info import Info
from lifestore.text import CONTROL_CHARACTERS, figure
from lifestore.worlds.world import World, grid_at

if TYPE_CHECKING:
    from lifestore.display.console import Console
    from lifestore.surveys.survey import Survey

_COLUMN_GAP = "  "
# Text in a table is cut no shorter than this, even if the table then overflows the terminal.
_NARROWEST_TEXT = 12
_LONGEST_RULE = 24
# Fewer bytes than this are not worth a remark.
_MANY_BYTES = 1_000_000
_COMMANDS = {
    Call.STORE: "--db",
    Call.BUILTIN_NAMES: "`life patterns`",
    Call.READ_PATTERN: "`life new --file`",
    Call.PARSE_PATTERN: "`life new --text`",
    Call.SAVE_REPLAY: "`life replay -o FILE`",
    Call.CREATE: "`life new`",
    Call.LOAD: "`life load`",
    Call.NAMES: "`life list`",
    Call.USE: "`life use NAME`",
    Call.VERIFY: "`life verify`",
    Call.REPAIR: "`life verify --repair`",
    Call.EVOLVE: "`life evolve`",
    Call.CUT_OUT: "`life show --region X,Y,WxH -o part.cells` and `life new --file part.cells`",
}
# The keywords whose options have other names.
_OPTIONS = {"first": "--from", "last": "--to"}


def as_typed(name: Call | Keyword) -> str:
    """The command for a call that an error advises, or the option for a keyword."""
    if isinstance(name, Call):
        return _COMMANDS[name]
    option, value = _option_for(name), name.value
    if isinstance(value, tuple):
        value = ",".join(map(str, value))
    return option if value is True or value == "" else command_line([option, str(value)])


def _option_for(keyword: Keyword) -> str:
    return _OPTIONS.get(keyword.name, f"--{keyword.name.replace('_', '-')}")


def refusal(error: LifeError, options: Container[str]) -> str:
    """An error's message, with only the advice that a command with these options can follow."""
    advice = error.advice.limited_to(lambda keyword: _option_for(keyword) in options)
    return f"{error.cause} {advice.spelt(as_typed)}".strip()


@contextmanager
def notices_for(options: Container[str]) -> Iterator[None]:
    """Spell the advice of notices in the same way. Logging's last resort is what prints them."""

    def respelt(record: logging.LogRecord) -> bool:
        if isinstance(record.msg, Notice):
            record.msg = refusal(record.msg, options)
        return True

    printer = cast(logging.Handler, logging.lastResort)
    printer.addFilter(respelt)
    try:
        yield
    finally:
        printer.removeFilter(respelt)


def say(message: str, end: str = "\n") -> None:
    """Print a message on stderr. A prompt, which has no line end, is not wrapped."""
    stop_spinner()
    sys.stdout.flush()
    lines = (CONTROL_CHARACTERS.sub("?", line) for line in message.split("\n"))
    if end and sys.stderr.isatty():
        width = shutil.get_terminal_size().columns
        lines = (
            fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines
        )
    print(*lines, sep="\n", end=end, file=sys.stderr, flush=True)


def terminal() -> "Console | None":
    """A console, if stdout is a terminal."""
    if not sys.stdout.isatty():
        return None
    from lifestore.display.console import Console

    return Console()


def counted(number: int, noun: str) -> str:
    return f"{figure(number)} {noun}{'' if number == 1 else 's'}"


def one_in(value: float) -> str:
    decimals = 1 if value < 100 else 0
    return f"1 in {value:,.{decimals}f}"


def short_rule(rule: Rule | str) -> str:
    """A rule for a table. One that is written as a MAP has about ninety characters."""
    return str(rule) if len(str(rule)) <= _LONGEST_RULE else f"{str(rule)[: _LONGEST_RULE - 3]}..."


def bytes_text(count: int) -> str:
    if count >= 1e9:
        return f"{count / 1e9:,.1f} GB"
    if count >= 1e6:
        return f"{count / 1e6:,.1f} MB"
    return f"{max(count / 1e3, 0.1):,.1f} kB"


def remark_on_bytes(count: int, sentence: str) -> str:
    """A remark with {} for some bytes, or nothing if they are too few to matter."""
    return sentence.format(bytes_text(count)) if count >= _MANY_BYTES else ""


def print_wrapped(text: str, style: Literal["bold", ""] = "") -> None:
    """On a terminal, its lines are broken between words."""
    if console := terminal():
        console.print(text, style)
    else:
        print(text)


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_table(
    rows: list[list[str]], right: tuple[int, ...] = (), spare: tuple[int, ...] = ()
) -> None:
    """The columns in `right` are numbers. A terminal that is too narrow loses those in `spare`.

    Rich fits a table to a terminal. A pipe has no width to fit, so its cells are only padded: none
    is ever wrapped or cut, and ten thousand rows are spared the two seconds that Rich would take.
    """
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if console := terminal():
        shown = _columns_that_fit(widths, spare, console.width)
        for line in _fitted_lines(rows, widths, shown, right, console.width):
            print(line.rstrip())
        return
    for row in rows:
        cells = []
        for column, text in enumerate(row):
            padding = " " * (widths[column] - cell_len(text))
            cells.append(padding + text if column in right else text + padding)
        print(_COLUMN_GAP.join(cells).rstrip())


def _columns_that_fit(widths: list[int], spare: tuple[int, ...], room: int) -> list[int]:
    shown = list(range(len(widths)))
    for column in spare:
        gaps = len(_COLUMN_GAP) * (len(shown) - 1)
        if sum(widths[each] for each in shown) + gaps > room:
            shown.remove(column)
    return shown


def _fitted_lines(
    rows: list[list[str]], widths: list[int], shown: list[int], right: tuple[int, ...], room: int
) -> list[str]:
    """Numbers stay whole, the last column is wrapped between words, and other text is cut short."""
    from rich.cells import cell_len
    from rich.console import Console as RichConsole
    from rich.table import Table
    from rich.text import Text

    last = len(widths) - 1
    table = Table.grid(padding=(0, len(_COLUMN_GAP), 0, 0))
    least_room = len(_COLUMN_GAP) * (len(shown) - 1)
    for column in shown:
        narrowest = widths[column] if column in right else min(widths[column], _NARROWEST_TEXT)
        if column == last:  # A long word, such as an apgcode, sticks out so that it can be copied.
            words = [word for row in rows for word in row[last].split()]
            narrowest = max([narrowest, *map(cell_len, words)])
        table.add_column(
            justify="right" if column in right else "left",
            min_width=narrowest,
            no_wrap=narrowest == widths[column],
        )
        least_room += narrowest
    for row in rows:
        table.add_row(*(Text(row[column], no_wrap=column != last) for column in shown))
    # With less than the least room, Rich would cut numbers too. It is better to overflow.
    segments = RichConsole(width=max(room, least_room)).render(table)
    return "".join(segment.text for segment in segments).splitlines()


def info_json(info: Info) -> dict[str, object]:
    width, height = info.size or (None, None)
    forked_from = None
    if info.forked_from:
        parent, generation = info.forked_from
        forked_from = {"world": parent, "generation": generation}
    return {
        "name": info.name,
        "width": width,
        "height": height,
        "rule": str(info.rule),
        "rule_name": info.rule.name,
        "edges": str(info.edges),
        "surface": info.surface,
        "generation": info.generation,
        "population": info.population,
        "cycle": info.cycle._asdict() if info.cycle else None,
        "lifespan": info.lifespan,
        "fate": info.fate,
        "seed": info.origin.seed,
        "origin": asdict(info.origin),
        "forked_from": forked_from,
        "tags": info.tags,
        "bytes": info.bytes,
    }


def draw_if_it_fits(world: World, info: Info) -> None:
    """On a terminal, draw the world's latest generation, unless it is too large for the screen."""
    console = terminal()
    if console is None:
        return
    is_empty_plane = not (info.size or info.population)
    # Even in braille a character holds only eight cells, so a larger world need not be read.
    could_fit = info.population <= 8 * console.width * console.height
    if could_fit and not is_empty_plane:
        from lifestore.display.terminal import print_if_it_fits

        print_if_it_fits(console, grid_at(world, info.generation))


def report_change(message: str, info: Info, as_json: bool) -> None:
    say(message)
    if as_json:
        print_json(info_json(info))


def state_in_words(info: Info) -> str:
    fate = f", {info.fate}" if info.lifespan is not None else ""
    return f"generation {info.generation:,}, population {figure(info.population)}{fate}"


def size_in_words(info: Info) -> str:
    return str(info.size or "endless")


@contextmanager
def saying_what_is_kept(kept: Callable[[BaseException], str | None]) -> Iterator[None]:
    """Whatever stops a long run, add to its message how far it came."""
    try:
        yield
    except (LifeError, MemoryError, KeyboardInterrupt) as error:
        if isinstance(error, MemoryError):  # Free the run's grids, since `kept` needs memory.
            clear_frames(error.__traceback__)
        with suppress(LifeError, MemoryError):
            if note := kept(error):
                error.add_note(note)
                if isinstance(error, KeyboardInterrupt):
                    say(f"Interrupted. {note}")
        raise


def naming_last_generation(world: World) -> AbstractContextManager[None]:
    def kept(error: BaseException) -> str:
        is_full = isinstance(error, DiskFullError)
        advice = " Free some space, or store less with --every K." if is_full else ""
        return f"{world.name!r} is kept up to generation {world.generation}.{advice}"

    return saying_what_is_kept(kept)


def command_line(words: list[str]) -> str:
    """A command for the user to paste into a shell."""
    import shlex

    return " ".join(map(_for_windows if os.name == "nt" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Double quotes suit both cmd and PowerShell. Where they cannot, PowerShell comes first."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    if re.search(r'[$`"\u201c-\u201e]|\\$', word):
        # PowerShell takes curly quotes for straight ones.
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def survey_json(survey: "Survey") -> dict[str, object]:
    plan = {"edges": str(survey.edges), "root": survey.root, "steps": survey.steps}
    return {"name": survey.name, "soups": len(survey), "wanted": survey.wanted, **plan}


def soups_in_words(survey: "Survey") -> str:
    unfinished = f" of {survey.wanted:,}" if len(survey) < survey.wanted else ""
    return f"{len(survey):,}{unfinished}"
