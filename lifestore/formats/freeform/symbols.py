"""Which symbol of a typed grid is alive, and which is dead.

The dead symbol is the commonest of those in `DEAD`. The live one may then be anything, so `_@_` is
read as easily as `.o.`. A user who has `named` the live symbol settles both.
"""

from collections import Counter
from collections.abc import Iterable

from lifestore.errors import Advice, InputError, Keyword
from lifestore.history.origin import Symbols

# The usual symbols. Each maps to the opposite symbol, for printing a grid that was typed with none.
ALIVE = {"*": "0", "o": ".", "#": ".", "x": ".", "1": "0", "█": ".", "■": "□"}
DEAD = {"0": "*", ".": "o", "-": "X", "_": "X", "·": "*", "□": "■"}

_LOOK_ALIKES = {"o", "0"}
# Each symbol costs a pass over the text, and text with this many is no grid anyway.
_MOST_SYMBOLS = 100


def used_in(rows: Iterable[str]) -> list[str]:
    """The symbols in some rows, commonest first. Letter case makes no difference."""
    cells = "".join(rows).replace(" ", "")
    first_spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    # To take out one symbol at a time is far quicker than to count the cells one by one.
    while cells and len(counts) < _MOST_SYMBOLS:
        symbol = cells[0]
        rest = cells.replace(symbol, "")
        spelling = first_spellings.setdefault(symbol.lower(), symbol)
        counts[spelling] += len(cells) - len(rest)
        cells = rest
    return [symbol for symbol, _ in counts.most_common()]


def are_all_alive(used: list[str], named: str | None) -> bool:
    """Whether no symbol stands for a dead cell, so that blanks may."""
    if len(used) != 1:
        return False
    _, dead = alive_and_dead(used, named)
    return dead is None


def alive_and_dead(used: list[str], named: str | None) -> tuple[str | None, str | None]:
    """The live and the dead symbol among those used. Either may be missing."""
    if named is not None:
        return _named_and_other(used, named)
    dead = next((symbol for symbol in used if symbol in DEAD), None)
    if len(used) == 2 and _may_be_either_way(used, dead):
        first, second = used
        raise InputError(
            f"It is not clear whether {first!r} or {second!r} is alive.",
            Advice("Name the live one, as in {}.", Keyword("alive", second)),
        )

    def unlikeliness(symbol: str) -> tuple[bool, bool]:
        is_unusual = symbol.lower() not in ALIVE
        may_be_mistyped_zero = {symbol.lower(), dead} == _LOOK_ALIKES  # As the o in `0*0 / 0o0` is.
        return is_unusual, may_be_mistyped_zero

    others = [symbol for symbol in used if symbol != dead]
    return min(others, key=unlikeliness, default=None), dead


def _may_be_either_way(pair: list[str], dead: str | None) -> bool:
    """In `xo` neither symbol is usually dead, in `.-` both are, and in `0o` they look alike."""
    lower_case = {symbol.lower() for symbol in pair}
    return dead is None or lower_case <= DEAD.keys() or lower_case == _LOOK_ALIKES


def _named_and_other(used: list[str], named: str) -> tuple[str | None, str | None]:
    if len(named) != 1 or not named.isprintable():
        raise InputError(f"The live symbol is one character, but got {named!r}.")
    alive = next((symbol for symbol in used if symbol.lower() == named.lower()), None)
    if alive is None and len(used) > 1:
        raise InputError(f"Neither {used[0]!r} nor {used[1]!r} is the symbol named as alive.")
    return alive, next((symbol for symbol in used if symbol != alive), None)


def for_printing(alive: str | None, dead: str | None, named: str | None) -> Symbols:
    """Both symbols, even for a grid that was typed with only one."""
    alive = alive or named or DEAD.get(dead or "", "*")
    if not dead:
        dead = "0" if alive == "." else ALIVE.get(alive.lower(), ".")
    return Symbols(alive, dead)
