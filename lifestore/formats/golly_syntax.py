"""What Golly's formats share: errors with a place, and lines that start with #."""

import logging
import re
from collections.abc import Iterator
from textwrap import wrap

from lifestore.engine.rule_text import is_name
from lifestore.errors import InputError
from lifestore.formats.world_options import WorldOptions
from lifestore.history.origin import Origin

_RULE_LINE = re.compile(
    r"""\#[rR](
        (?: \s*[bBsS]?[-\d]*\s*/    # Numbers and a slash, as in `#r 23/3` or `#R B3/S23`,
        | \s+\S*[&/]                # a first word with / or & in it,
        | \s+\w+\s+& ) .*           # a name such as `Day & Night`,
        | \s+[^\s\d-]\S*            # or one word that is not a number, such as `HighLife`.
    )""",
    re.VERBOSE,
)
_POSITION_LINE = re.compile(r"#CXRLE|#[rRP]\s+-?\d")
# Golly may read a comment as cells past its first 10,000 bytes, and a letter has up to four.
_LONGEST_NOTE = 2000

CYLINDER_LINE = "#C edges = cylinder"
SPECIAL_STATE = "a state F or above, such as a cell that can never be born, is not plain Life."


def report_dropped_marks(stated: WorldOptions) -> None:
    logging.getLogger(__name__).warning(
        "The marks of this %s pattern are dropped: states 2 and 4 (B and D) are read as dead "
        "cells, and 3 and 5 (C and E) as plain live ones.",
        stated.rule,
    )


def report_later_patterns() -> None:
    logging.getLogger(__name__).warning("It holds several patterns. Only the first is read.")


def error_at(text: str, offset: int, problem: str) -> InputError:
    line, column = text.count("\n", 0, offset) + 1, indent_at(text, offset) + 1
    return InputError(f"Line {line}, column {column}: {problem}")


def lines(text: str) -> Iterator[tuple[int, str]]:
    """The offset and the stripped text of each line that is not blank."""
    for match in re.finditer(r"\S.*", text):
        yield match.start(), match[0].rstrip()


def stated_in(comments: list[str]) -> WorldOptions:
    """The rule in a line such as `#r 23/3`. Other words after `#R` are a remark, or a position."""
    for line in comments:
        if rule := _rule_in(line):
            return WorldOptions.by_rule(rule)
    return WorldOptions()


def _rule_in(line: str) -> str | None:
    if rule := _RULE_LINE.fullmatch(line):
        return rule[1]
    words = re.fullmatch(r"#[rR]\s+(\S.*)", line)
    return words[1] if words and is_name(words[1].partition(":")[0]) else None


def generation_in(line: str) -> str | None:
    """The generation at which a file was saved, if this line gives it."""
    match = re.match(r"(?:#CXRLE.*Gen\s*=\s*|#G\s+)(\S+)", line)
    return match[1] if match else None


def indent_at(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def wrapped(mark: str, note: str | None) -> str:
    """A note as lines that start with the mark, and are short enough for Golly."""
    return "".join(f"{mark}{line}\n" for line in wrap(note or "", _LONGEST_NOTE))


def note_lines(origin: Origin) -> str:
    """The lines that `origin_of` reads back."""
    notes = [("N", origin.name), ("O", origin.author), *(("C", line) for line in origin.comments)]
    return "".join(wrapped(f"#{tag} ", note) for tag, note in notes)


def origin_of(comments: list[str]) -> Origin:
    """The name, author and remarks in lines such as `#N Glider`, or in plain titles."""
    tagged: dict[str, list[str]] = {"N": [], "O": [], "C": []}
    for line in comments:
        if line == CYLINDER_LINE:
            continue
        if match := re.fullmatch(r"#([NOCcD])(?:\s+(.*))?", line):
            tag = match[1] if match[1] in tagged else "C"  # `#c` and `#D` are comments too.
            tagged[tag].append(match[2] or "")
        elif number := generation_in(line):
            if number != "0":
                tagged["C"].append(f"Saved at generation {number} of an earlier run")
        elif not (_POSITION_LINE.match(line) or _rule_in(line)):
            tagged["C"].append(line.lstrip("#"))
    name, author = " ".join(tagged["N"]), " ".join(tagged["O"])
    return Origin(name=name, author=author, comments=tuple(tagged["C"]))
