"""The 512 ways to fill a 3x3 block, and the classes that rules sort them into.

A block is a number of nine bits. From the highest, they are its cells in reading order.
"""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.geometry import TURNS, Ints

Outcomes = NDArray[np.bool_]
"""For each block, whether its middle cell is alive a step later."""

BLOCKS = np.arange(512)
MIDDLE = 0b000_010_000
IS_ALIVE = BLOCKS & MIDDLE > 0

# The cells that count as neighbours, by the letter that ends a rule.
NEIGHBOURHOODS = {"": 0b111_101_111, "V": 0b010_101_010, "H": 0b110_101_011}

# Alan Hensel's letters, each with one arrangement of its class. The others are its rotations and
# reflections. 5, 6 and 7 neighbours are 3, 2 and 1 with live and dead swapped.
_ARRANGEMENTS = {
    1: "c 000000001 e 000000010",
    2: "c 000000101 e 000001010 k 000001100 a 000000011 i 000101000 n 001000100",
    3: "c 001000101 e 000101010 k 001100010 a 000001011 i 000000111 n 000001101 y 001100001 "
    "q 001000110 j 000001110 r 000101001",
    4: "c 101000101 e 010101010 k 001100011 a 000001111 i 000101101 n 001000111 y 001100101 "
    "q 001100110 j 001101010 r 000101011 t 001101001 w 001001110 z 001101100",
}
# The bits of the six hexagonal neighbours, going round: NW, N, E, SE, S and W.
_HEXAGON = 8, 7, 3, 0, 1, 5
# The letters of hexagonal rules, each with the places round that ring of one arrangement.
_HEXAGONAL_ARRANGEMENTS = {
    "o": [(0, 1), (0, 1, 2), (0, 1, 2, 3)],
    "m": [(0, 2), (0, 1, 3), (0, 1, 2, 4)],
    "p": [(0, 3), (0, 2, 4), (0, 1, 3, 4)],
}


def neighbours(neighbourhood: str = "") -> Ints:
    return np.asarray(np.bitwise_count(BLOCKS & NEIGHBOURHOODS[neighbourhood]), np.int64)


@cache
def symmetries() -> Ints:
    """What each of the eight rotations and reflections makes of each block."""
    bits = np.arange(8, -1, -1).reshape(3, 3)
    orders = [turn.of_array(bits).ravel() for turn in TURNS]
    images: Ints = (BLOCKS[:, None, None] >> np.array(orders) & 1) @ (1 << bits.ravel())
    return images.T


@cache
def letters() -> NDArray[np.str_]:
    """The letter of each block's neighbours, which for none and for eight is empty."""
    found, ring = np.full(512, ""), NEIGHBOURHOODS[""]
    for count, text in _ARRANGEMENTS.items():
        words = text.split()
        for letter, cells in zip(words[::2], words[1::2], strict=True):
            alike = symmetries()[:, int(cells, 2)]
            found[alike] = letter
            if count < 4:
                found[ring ^ alike] = letter
    return np.asarray(found[BLOCKS & ring])


@cache
def hexagonal_letters() -> NDArray[np.str_]:
    """The letter of each block's six neighbours. Only two, three and four of them have one."""
    found = np.full(512, "")
    for letter, arrangements in _HEXAGONAL_ARRANGEMENTS.items():
        for places, turn, direction in product(arrangements, range(6), (1, -1)):
            found[sum(1 << _HEXAGON[(turn + direction * place) % 6] for place in places)] = letter
    return np.asarray(found[BLOCKS & NEIGHBOURHOODS["H"]])


def depends_only_on(outcomes: Outcomes, classes: Ints) -> bool:
    """Whether the blocks of each class all have the same outcome."""
    by_class = np.zeros(classes.max() + 1, np.bool_)
    by_class[classes] = outcomes
    return bool((by_class[classes] == outcomes).all())


def counted_neighbourhood(outcomes: Outcomes) -> str | None:
    """The neighbourhood in which only the count matters, if there is one."""
    for neighbourhood in NEIGHBOURHOODS:
        if depends_only_on(outcomes, 2 * neighbours(neighbourhood) + IS_ALIVE):
            return neighbourhood
    return None


def is_isotropic(outcomes: Outcomes) -> bool:
    return bool((outcomes[symmetries()] == outcomes).all())
