"""Which cells a terminal shows, and how large.

The zoom is a level. A character is about twice as tall as it is wide, so these all look square:

    -2   NEAREST       a cell takes 6 columns and 3 rows
     0   SQUARES       a cell takes 2 columns and 1 row
     1   HALF_BLOCKS   a character holds 1x2 cells
     2   BRAILLE       a character holds 2x4 cells, with a dot for each
     3                 a character holds 4x8 cells, with a dot for each block of 2x2
     6   SHADES        a character holds 32x64 cells, and its shade says how many of them live

Each level past SQUARES doubles both sides, until at FARTHEST the whole plane takes 4x2 characters.
To treat all levels alike, a view is made of units. A unit is one cell when zoomed in, and one
character when zoomed out.
"""

from dataclasses import dataclass, replace

from lifestore.engine import Location, Region

NEAREST, SQUARES, HALF_BLOCKS, BRAILLE, SHADES, FARTHEST = -2, 0, 1, 2, 6, 61
# Past this level, the scale is given in powers of two.
_FARTHEST_IN_DIGITS = 16


@dataclass(frozen=True)
class View:
    """A window of `columns` x `rows` characters, centred on the cell at x, y."""

    columns: int
    rows: int
    level: int = SQUARES
    x: int = 0
    y: int = 0
    is_narrow: bool = False  # At SQUARES, a cell is then one column wide.

    @property
    def unit_cells(self) -> tuple[int, int]:
        """The width and height of a unit, in cells."""
        if self.level <= SQUARES:
            return 1, 1
        height = 1 << self.level
        return height // 2, height

    @property
    def unit_characters(self) -> tuple[int, int]:
        """The columns and rows that a unit takes."""
        if self.level > SQUARES or self.is_narrow:
            return 1, 1
        rows = 1 - self.level
        return 2 * rows, rows

    @property
    def region(self) -> Region:
        """The cells in the window's whole units."""
        width, height = self.unit_cells
        columns, rows = self.unit_characters
        units_across = max(self.columns // columns, 1)
        units_down = max(self.rows // rows, 1)
        left = self.x // width - units_across // 2
        top = self.y // height - units_down // 2
        return Region(left * width, top * height, units_across * width, units_down * height)

    @property
    def scale(self) -> str:
        """The zoom in words."""
        if self.level <= SQUARES:
            return "full size" if self.level == SQUARES else f"magnified {1 - self.level}x"
        if self.level > _FARTHEST_IN_DIGITS:
            return f"2^{self.level - 1} x 2^{self.level} cells to a character"
        return "{:,}x{:,} cells to a character".format(*self.unit_cells)

    def characters(self, region: Region) -> Region:
        """The columns and rows that some cells take up, whether in the window or not."""
        columns, rows = self.unit_characters
        units = self._units_of(region)
        window = self._units_of(self.region)
        left, top = units.x - window.x, units.y - window.y
        return Region(left * columns, top * rows, units.width * columns, units.height * rows)

    def _units_of(self, region: Region) -> Region:
        """The units that some cells touch, counted from the one that holds the cell 0,0."""
        width, height = self.unit_cells
        left, top = region.x // width, region.y // height
        right = (region.x + region.width - 1) // width
        bottom = (region.y + region.height - 1) // height
        return Region(left, top, right - left + 1, bottom - top + 1)

    def cell_at(self, column: int, row: int) -> Location:
        """The cell under a character or, if there are several, the top left one."""
        width, height = self.unit_cells
        columns, rows = self.unit_characters
        left, top = self.region.corner
        return Location(left + column // columns * width, top + row // rows * height)

    def zoomed(self, levels: int) -> "View":
        return replace(self, level=min(max(self.level + levels, NEAREST), FARTHEST))

    def centred(self, region: Region) -> "View":
        width, height = self.unit_cells
        units = self._units_of(region)
        x = (units.x + units.width // 2) * width
        y = (units.y + units.height // 2) * height
        return replace(self, x=x, y=y)

    def fitted(self, region: Region, nearest: int = SQUARES) -> "View":
        """The nearest view that shows all of a region, with room for a border around it."""
        window = Region(1, 1, self.columns - 2, self.rows - 2)
        for level in range(nearest, FARTHEST + 1):
            view = replace(self, level=level).centred(region)
            if window.holds(view.characters(region)):
                break
        return view
