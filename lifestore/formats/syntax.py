"""What the readers share: errors with a line and column, and Golly's way of naming a world."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lifestore.engine import CONWAY, Edges, Grid, Location, Region, Rule, Size
from lifestore.errors import InputError
from lifestore.formats.pattern import Origin, Pattern, centred

_SUFFIX_EDGES = {"T": Edges.WRAP, "P": Edges.DEAD}
_OTHER_GRIDS = {"K": "a Klein bottle", "S": "a sphere", "C": "a cross-surface"}


def error_at(text: str, offset: int, problem: str) -> InputError:
    line, column = text.count("\n", 0, offset) + 1, indent_at(text, offset) + 1
    return InputError(f"Line {line}, column {column}: {problem}")


def lines(text: str) -> Iterator[tuple[int, str]]:
    """The offset and the stripped text of each line that is not blank."""
    for match in re.finditer(r"\S.*", text):
        yield match.start(), match[0].rstrip()


@dataclass(frozen=True)
class RuleLine:
    """A rule as Golly's files give it, with a suffix such as `:T30,20` for a finite world."""

    rule: Rule = CONWAY
    size: Size | None = None
    edges: Edges = Edges.OPEN
    annotated: bool = False

    @classmethod
    def parse(cls, text: str) -> "RuleLine":
        name, _, suffix = "".join(text.split()).partition(":")
        annotated = name.lower() == "lifehistory"
        rule = CONWAY if annotated or not name else Rule.of(name)
        if not suffix:
            return cls(rule, annotated=annotated)
        kind = suffix[0].upper()
        if kind in _SUFFIX_EDGES and (
            sides := re.fullmatch(r".(\d{1,99})(?:,(\d{1,99}))?", suffix)
        ):
            width, height = int(sides[1]), int(sides[2] or sides[1])
            if width == height == 0:
                return cls(rule, annotated=annotated)
            if width and height:
                return cls(rule, Size.of((width, height)), _SUFFIX_EDGES[kind], annotated)
            what = "half-infinite"
        elif re.fullmatch(r"[Tt][\d,]+[+-][\d,+-]+", suffix):
            what = "a shifted torus"
        else:
            what = _OTHER_GRIDS.get(kind, "of no known kind")
        raise InputError(
            f"The grid {':' + suffix[:40]!r} is not supported: it is {what}. "
            "Only :T (wrap) and :P (dead edges) run."
        )

    def pattern(self, cells: Grid, box: Region, corner: Location | None, origin: Origin) -> Pattern:
        """A pattern whose box has its corner where the file says. Golly's 0,0 is the middle."""
        if self.size is None:
            position = corner or Location(0, 0)
        elif corner is None:
            position = centred(box.size, self.size)
        else:
            position = Location(corner.x + self.size.width // 2, corner.y + self.size.height // 2)
        return Pattern(cells, box, position, self.size, self.edges, self.rule, origin=origin)

    def positioned(self, cells: Grid, origin: Origin, dy: int = 0) -> Pattern:
        """A pattern from a file that gives each cell's position."""
        box = cells.bounds or Region(0, 0, 1, 1)
        return self.pattern(cells, box, Location(box.x, box.y + dy), origin)

    def __str__(self) -> str:
        letters = {edges: letter for letter, edges in _SUFFIX_EDGES.items()}
        suffix = f":{letters[self.edges]}{self.size.width},{self.size.height}" if self.size else ""
        return f"{self.rule}{suffix}"


ANNOTATED_BOUNDARY = "LifeHistory's state F, a cell that can never be born, is not plain Life."


def rule_in(comments: list[str]) -> str:
    """The rule in a line such as `#r 23/3`, or nothing. `#R` and two numbers is a position."""
    matches = (
        re.fullmatch(r"#[rR](?!\s+-?\d+\s+-?\d+)(\s.*|[bBsS]?\d*/.*)", line) for line in comments
    )
    return next((match[1] for match in matches if match), "")


def indent_at(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def origin_of(comments: list[str]) -> Origin:
    """The name, author and remarks in lines such as `#N Glider`, or in plain titles."""
    tagged: dict[str, list[str]] = {"N": [], "O": [], "C": []}
    for line in comments:
        if match := re.fullmatch(r"#([NOCcD])(?:\s+(.*))?", line):
            tagged.get(match[1], tagged["C"]).append(match[2] or "")
        elif not re.match(r"#(CXRLE|[rRPG]\s)", line):
            tagged["C"].append(line.lstrip("#"))
    name, author = " ".join(tagged["N"]), " ".join(tagged["O"])
    return Origin(name=name, author=author, comments=tuple(tagged["C"]))
