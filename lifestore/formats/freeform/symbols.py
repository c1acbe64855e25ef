"""Which symbol of a typed grid is alive, and which is dead."""

from collections import Counter
from collections.abc import Iterable

from lifestore.errors import Advice, InputError, Keyword
from lifestore.history.origin import Symbols

# Each symbol, and its partner in a picture that is all alive or all dead.
ALIVE = {"*": "0", "o": ".", "#": ".", "x": ".", "1": "0", "█": ".", "■": "□"}
DEAD = {"0": "*", ".": "o", "-": "X", "_": "X", "·": "*", "□": "■"}

_LOOK_ALIKES = {"o", "0"}
_MOST_SYMBOLS = 100


def used_in(rows: Iterable[str]) -> list[str]:
    """The symbols in some rows, commonest first. Letter case makes no difference."""
    cells = "".join(rows).replace(" ", "")
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    while cells and len(counts) < _MOST_SYMBOLS:  # Far quicker than counting one by one.
        rest = cells.replace(cells[0], "")
        counts[spelling.setdefault(cells[0].lower(), cells[0])] += len(cells) - len(rest)
        cells = rest
    return [symbol for symbol, _ in counts.most_common()]


def are_all_alive(used: list[str], named: str | None) -> bool:
    """Whether no symbol stands for a dead cell, so that blanks may."""
    return len(used) == 1 and chosen(used, named)[1] is None


def chosen(used: list[str], named: str | None) -> tuple[str | None, str | None]:
    """The live and the dead symbol among those used. Any other is a slip."""
    if named is not None:
        if len(named) != 1 or not named.isprintable():
            raise InputError(f"The live symbol is one character, but got {named!r}.")
        alive = next((symbol for symbol in used if symbol.lower() == named.lower()), None)
        if alive is None and len(used) > 1:
            raise InputError(f"Neither {used[0]!r} nor {used[1]!r} is the symbol named as alive.")
        return alive, next((symbol for symbol in used if symbol != alive), None)
    dead = next((symbol for symbol in used if symbol in DEAD), None)
    others = [symbol for symbol in used if symbol != dead]
    pair = {symbol.lower() for symbol in used}
    if len(used) == 2 and (dead is None or pair <= DEAD.keys() or pair == _LOOK_ALIKES):
        first, second = used
        raise InputError(
            f"It is not clear whether {first!r} or {second!r} is alive.",
            Advice("Name the live one, as in {}.", Keyword("alive", repr(second))),
        )
    # An o among zeros is more likely a mistyped zero than the live symbol.
    others.sort(key=lambda s: (s.lower() not in ALIVE, {s.lower(), dead} == _LOOK_ALIKES))
    return next(iter(others), None), dead


def completed(alive: str | None, dead: str | None, named: str | None) -> Symbols:
    """Both symbols, for printing a grid that was typed with only one."""
    alive = alive or named or DEAD.get(dead or "", "*")
    return Symbols(alive, dead or ALIVE.get(alive.lower(), "0" if alive == "." else "."))
