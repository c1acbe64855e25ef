"""What a file, or an option, states about a world: its rule, its size and its edges."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from lifestore.engine import Edges, Pair, Rule, Size
from lifestore.engine.geometry import Turn
from lifestore.engine.rule_text import under_annotations
from lifestore.engine.surfaces import EdgesLike, Surface, read_suffix, size_and_surface
from lifestore.errors import InputError
from lifestore.text import letters_of

# Each setting, and the keys that people write for it.
_KEYS = {
    "rule": "rule rules rulestring ruleset",
    "size": "size dimensions gridsize boardsize",
    "width": "width w columns cols ncols",
    "height": "height h rows nrows",
    "edges": "edges edge boundary boundaries border borders topology",
    "wraps": "wrap wraps wrapping wraparound torus toroidal periodic",
}
_YES, _NO = "true yes on 1", "false no off 0"
_YES_OR_NO = f"{_YES} {_NO}".split()
_EDGE_WORDS = {
    Edges.WRAP: f"wrap wrapped wrapping wraparound torus toroidal periodic {_YES}",
    Edges.DEAD: f"dead fixed bounded closed finite wall walls {_NO}",
    Edges.OPEN: "open infinite unbounded endless",
    Edges.CYLINDER: "cylinder",
    Edges.KLEIN: "klein",
    Edges.CROSS: "cross",
    Edges.SPHERE: "sphere",
}
_MEANINGS = {key: meaning for meaning, keys in _KEYS.items() for key in keys.split()}
_EDGES = {word: edges for edges, words in _EDGE_WORDS.items() for word in words.split()}

_KEY = "|".join(_MEANINGS)
# Not compiled until it is used, since that would slow every small command.
_SETTING = rf"""(?ix)
    # `key = value` or `key: value` anywhere, up to the next setting or the end of the line,
    \b(?P<key>{_KEY}) \s*[:=]\s* (?P<value>.*?) (?=[\s,;]+(?:{_KEY})\s*[:=] | [\s,;"]*$)
    # or a whole line of `key value`, or of `key,value` from a spreadsheet.
    | ^\W* (?P<bare_key>{_KEY}) [\s,;"]+ (?P<bare_value>[^\s,;"]+) [\s,;"]*$"""
# A rule needs no key, as in `A replicator in B36/S23`. Nor does a size on its own line: `20x10`.
_LONE_RULE = re.compile(r"\bB\d[-\w]*/S[-\w/]*(:\w[\d,*+-]+)?", re.IGNORECASE)
_LONE_SIZE = re.compile(r"\W*(\d+\s*[x\N{MULTIPLICATION SIGN}]\s*\d+)\W*", re.IGNORECASE)
# Such as `Zeilen: 12`, which may be a setting under a key that is not known here.
_LABELLED_NUMBER = re.compile(r"[^\W\d]{2}\W+\d[\d\Wx]*$")


def meaning_of(key: str) -> str | None:
    """The setting that a key stands for, if any: `Grid size` stands for "size"."""
    return _MEANINGS.get(letters_of(key))


@dataclass(frozen=True)
class WorldOptions:
    """What is not stated is None.

    A file may name a rule or a kind of grid that does not run here. That is refused only when the
    pattern is placed, and only if no option overrides it. Until then the rule stays text, and
    `odd_grid` holds the message about the grid. `is_by_suffix` tells that the size and the edges
    come from a rule's suffix, and so are surely the world's and not the pattern's.
    """

    rule: Rule | str | None = None
    width: int | None = None
    height: int | None = None
    edges: Edges | None = None
    shift: int | None = None  # This and the next are the rest of the `surface`.
    is_sideways: bool | None = None
    odd_grid: str | None = None
    is_by_suffix: bool | None = None

    @classmethod
    def by_rule(cls, text: str) -> "WorldOptions":
        """A rule as Golly writes it, perhaps with a suffix such as `:T30,20` for a finite world."""
        name, _, suffix = text.partition(":")
        stated, suffix = cls(name.strip() or None), "".join(suffix.split())
        if not suffix:
            return stated
        try:
            size, surface = read_suffix(suffix)
        except InputError as error:
            return replace(stated, odd_grid=error.cause)
        return replace(cls.of(stated.rule, size, surface), is_by_suffix=True) if size else stated

    @classmethod
    def of(cls, rule: Rule | str | None, size: Size | None, surface: Surface) -> "WorldOptions":
        width, height = size or (None, None)
        shift, is_sideways = surface.shift or None, surface.is_sideways or None
        return cls(rule, width, height, surface.edges, shift, is_sideways)

    @classmethod
    def by_pairs(cls, pairs: Iterable[tuple[str, str]], rows_first: bool = False) -> "WorldOptions":
        """From keys that have a `meaning_of`, and values. With `rows_first`, 6x9 is 9 wide."""
        stated = cls()
        for key, value in pairs:
            one = cls._by_pair(key, value.strip(" \"'"))
            if rows_first and meaning_of(key) == "size":
                one = cls(width=one.height, height=one.width)
            stated = stated.joined(one)
        return stated

    @classmethod
    def _by_pair(cls, key: str, value: str) -> "WorldOptions":
        meaning = meaning_of(key)
        numbers = [int(number) for number in re.findall(r"(?<![\d.])-?\d{1,99}", value)]
        if meaning == "rule":
            return cls.by_rule(value)
        if meaning in ("edges", "wraps") and (edges := _EDGES.get(value.lower())):
            # `border: true` may mean that there is a wall, or only a frame around the picture.
            if meaning == "wraps" or value.lower() not in _YES_OR_NO:
                return cls(edges=edges)
        elif meaning == "size" and len(numbers) in (1, 2):
            return cls(width=numbers[0], height=numbers[-1])
        elif meaning in ("width", "height") and len(numbers) == 1:
            return cls(width=numbers[0]) if meaning == "width" else cls(height=numbers[0])
        kinds = f"one of {', '.join(Edges)}"
        expected = kinds if meaning in ("edges", "wraps") else "a whole number"
        raise InputError(f"It gives {key!r} as {value[:40]!r}. Make that {expected}, or remove it.")

    @classmethod
    def by_lines(cls, lines: list[str], rows_first: bool = False) -> "WorldOptions":
        """From titles such as `rule = B36/S23`, `Size: 20x10` or `A replicator in B36/S23`."""
        labelled = (line[:80] for line in lines if _LABELLED_NUMBER.search(line[:200]))
        if unused := [repr(line) for line in labelled if not settings_in(line)]:
            logging.getLogger(__name__).warning(
                "These lines are not used as settings: %s.", ", ".join(unused[:20])
            )
        return cls.by_pairs((pair for line in lines for pair in settings_in(line)), rows_first)

    def turned(self, turn: Turn) -> "WorldOptions":
        """For a finite world that is turned with its cells, and with the joins of its edges."""
        turned = replace(self, width=self.height, height=self.width) if turn.swaps else self
        if self.surface is None:
            return turned
        if (surface := self.surface.turned(turn)) is None:
            refusal = f"Its {self.surface.name} cannot be turned or flipped that way."
            return replace(turned, odd_grid=refusal)
        return replace(turned, shift=surface.shift or None, is_sideways=surface.is_sideways or None)

    def joined(self, other: "WorldOptions") -> "WorldOptions":
        """All that either states. If the two disagree about anything, that is refused."""
        values = {}
        for name, own in vars(self).items():
            others = getattr(other, name)
            if None not in (own, others) and not _agree(name, own, others):
                raise InputError(f"The {name} is given both as {own} and as {others}. Choose one.")
            values[name] = others if own is None else own
        if other.is_annotated:  # LifeHistory agrees with Life, and also tells how to read states.
            values["rule"] = other.rule
        return WorldOptions(**values)

    @property
    def size(self) -> Size | None:
        if self.width is None and self.height is None:
            return None
        if self.width is None or self.height is None:
            raise InputError(
                "It gives only one of the width and the height. Give both, or neither."
            )
        return Size.of((self.width, self.height))

    @property
    def surface(self) -> Surface | None:
        if self.edges is None:
            return None
        return Surface(self.edges, self.shift or 0, bool(self.is_sideways))

    @property
    def is_annotated(self) -> bool:
        """Whether cells have further states, which only mark them for the reader."""
        return isinstance(self.rule, str) and under_annotations(self.rule) is not None


def _agree(name: str, own: object, others: object) -> bool:
    """Rules agree if they do the same. Of one that does not run here, only the text is known."""
    if name == "rule":
        with suppress(InputError):
            return Rule.of(str(own)) == Rule.of(str(others))
    return str(own).lower() == str(others).lower()


def settings_in(line: str) -> list[tuple[str, str]]:
    """The key and the value of each setting in a line, such as `width = 3, edges = dead`."""
    line = line[:1000]
    if settings := list(re.finditer(_SETTING, line)):
        return [
            (found["key"] or found["bare_key"], found["value"] or found["bare_value"] or "")
            for found in settings
        ]
    if size := _LONE_SIZE.fullmatch(line):
        return [("size", size[1])]
    return [("rule", rule[0]) for rule in _LONE_RULE.finditer(line)]


def by_options(size: Pair | None, edges: EdgesLike | None, rule: Rule | str | None) -> WorldOptions:
    """What a caller asks for. As in a file, a rule's suffix may give the size and the edges."""
    width, height = (None, None) if size is None else Size.of(size)
    stated = WorldOptions(None, width, height)
    if edges is not None:
        stated = stated.joined(WorldOptions.of(None, *size_and_surface(edges)))
    stated = stated.joined(
        WorldOptions.by_rule(rule) if isinstance(rule, str) else WorldOptions(rule)
    )
    if stated.odd_grid:
        raise InputError(stated.odd_grid)
    return replace(stated, rule=None if rule is None else Rule.of(stated.rule or ""))
