"""The classic patterns that `life patterns` shows, and which of them some cells are."""

from typing import NamedTuple

from lifestore.analysis.objects import apgcodes
from lifestore.engine import Grid, arrays
from lifestore.formats import picture
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import frames_from


class Classic(NamedTuple):
    kind: str
    fact: str
    rows: str

    @property
    def about(self) -> str:
        return f"{self.kind}: {self.fact}"

    @property
    def cells(self) -> Grid:
        return picture.cells_of([(0, y, row) for y, row in enumerate(self.rows.split())], "O")


def _mirrored(*rows: str) -> str:
    """A pattern from its top left quarter, middle row and column included."""
    whole = [row + row[-2::-1] for row in rows]
    return " ".join(whole + whole[-2::-1])


_STILL, _OSCILLATOR, _SHIP, _GUN = "still life", "oscillator", "spaceship", "gun"
_METHUSELAH = "methuselah"

CLASSICS = {
    "block": Classic(_STILL, "never changes", "OO OO"),
    "beehive": Classic(_STILL, "never changes", ".OO. O..O .OO."),
    "loaf": Classic(_STILL, "never changes", ".OO. O..O .O.O ..O."),
    "boat": Classic(_STILL, "never changes", "OO. O.O .O."),
    "tub": Classic(_STILL, "never changes", ".O. O.O .O."),
    "eater": Classic(_STILL, "eats gliders", "OO.. O.O. ..O. ..OO"),
    "blinker": Classic(_OSCILLATOR, "period 2", "OOO"),
    "toad": Classic(_OSCILLATOR, "period 2", ".OOO OOO."),
    "beacon": Classic(_OSCILLATOR, "period 2", "OO.. OO.. ..OO ..OO"),
    "clock": Classic(_OSCILLATOR, "period 2", "..O. O.O. .O.O .O.."),
    "pulsar": Classic(
        _OSCILLATOR,
        "period 3",
        _mirrored("..OOO..", ".......", "O....O.", "O....O.", "O....O.", "..OOO..", "......."),
    ),
    "figure-eight": Classic(_OSCILLATOR, "period 8", "OOO OOO OOO ...OOO ...OOO ...OOO"),
    "galaxy": Classic(
        _OSCILLATOR,
        "period 8",
        """OOOOOO.OO OOOOOO.OO .......OO OO.....OO OO.....OO OO.....OO OO....... OO.OOOOOO
        OO.OOOOOO""",
    ),
    "pentadecathlon": Classic(_OSCILLATOR, "period 15", "..O....O.. OO.OOOO.OO ..O....O.."),
    "queen-bee-shuttle": Classic(
        _OSCILLATOR,
        "period 30",
        """
        .........O............
        .......O.O............
        ......O.O.............
        OO...O..O...........OO
        OO....O.O...........OO
        .......O.O............
        .........O............
        """,
    ),
    "glider": Classic(_SHIP, "1 cell diagonally in 4 steps", ".O. ..O OOO"),
    "lwss": Classic(_SHIP, "2 cells in 4 steps, lightweight", "O..O. ....O O...O .OOOO"),
    "mwss": Classic(
        _SHIP, "2 cells in 4 steps, middleweight", "..O... O...O. .....O O....O .OOOOO"
    ),
    "hwss": Classic(
        _SHIP, "2 cells in 4 steps, heavyweight", "..OO... O....O. ......O O.....O .OOOOOO"
    ),
    "copperhead": Classic(
        _SHIP,
        "1 cell in 10 steps",
        """.OO..OO. ...OO... ...OO... O.O..O.O O......O ........ O......O .OO..OO. ..OOOO..
        ........ ...OO... ...OO...""",
    ),
    "gosper-gun": Classic(
        _GUN,
        "a glider every 30 steps",
        """
        ........................O...........
        ......................O.O...........
        ............OO......OO............OO
        ...........O...O....OO............OO
        OO........O.....O...OO..............
        OO........O...O.OO....O.O...........
        ..........O.....O.......O...........
        ...........O...O....................
        ............OO......................
        """,
    ),
    "diehard": Classic(_METHUSELAH, "dies out at generation 130", "......O. OO...... .O...OOO"),
    "b-heptomino": Classic(_METHUSELAH, "settles at generation 148", "O.OO OOO. .O.."),
    "pi-heptomino": Classic(_METHUSELAH, "settles at generation 173", "OOO O.O O.O"),
    "thunderbird": Classic(_METHUSELAH, "settles at generation 243", "OOO ... .O. .O. .O."),
    "r-pentomino": Classic(_METHUSELAH, "settles at generation 1,103", ".OO OO. .O."),
    "acorn": Classic(_METHUSELAH, "settles at generation 5,206", ".O..... ...O... OO..OOO"),
    "rabbits": Classic(_METHUSELAH, "settles at generation 17,331", "O...OOO OOO..O. .O....."),
}

# Every classic's period divides this one, and none has a larger box than the Gosper gun.
_COMMON_PERIOD, _LARGEST_AREA = 120, 36 * 9


def classic_of(cells: Grid) -> str | None:
    """The name of the classic that these cells are, whichever way it faces and in any phase."""
    from lifestore.analysis.fate.periods import least_repeat  # Few commands need it.

    if cells.frame.area > _LARGEST_AREA:
        return None
    repeat = least_repeat(cells, _COMMON_PERIOD, Stepper())
    for phase in frames_from(cells, repeat.period if repeat else 1):
        for name, classic in CLASSICS.items():
            has_as_many = classic.rows.count("O") == phase.population
            if has_as_many and _shape(classic.cells) == _shape(phase):
                return name
    return None


def _shape(cells: Grid) -> str:
    """A code that stays the same when the cells are moved, turned or flipped."""
    return apgcodes.of_start(*arrays.cells(cells))
