"""Which cells a terminal shows, and how large."""

from dataclasses import dataclass, replace

from lifestore.engine import Location, Region

# The zoom levels, from near to far. At SQUARES a cell is two columns wide, which looks square,
# and each level below draws it larger. Above it, level n puts 2**(n-1) x 2**n cells in a character.
NEAREST, SQUARES, HALF_BLOCKS, BRAILLE, SHADES, FARTHEST = -2, 0, 1, 2, 6, 40


@dataclass(frozen=True)
class View:
    """A window of `columns` x `rows` characters, centred on the cell at x, y.

    It is made of units. A unit is one cell when zoomed in, and one character when zoomed out.
    """

    columns: int
    rows: int
    level: int = SQUARES
    x: int = 0
    y: int = 0
    is_narrow: bool = False  # At SQUARES, a cell is then one column wide.

    @property
    def unit_cells(self) -> tuple[int, int]:
        return (1, 1) if self.level <= SQUARES else (1 << self.level - 1, 1 << self.level)

    @property
    def unit_characters(self) -> tuple[int, int]:
        size = 1 - self.level
        return (2 * size, size) if self.level <= SQUARES and not self.is_narrow else (1, 1)

    @property
    def region(self) -> Region:
        """The cells in the window's whole units."""
        (width, height), (columns, rows) = self.unit_cells, self.unit_characters
        across, down = max(self.columns // columns, 1), max(self.rows // rows, 1)
        x, y = self.x // width - across // 2, self.y // height - down // 2
        return Region(x * width, y * height, across * width, down * height)

    @property
    def scale(self) -> str:
        """The zoom in words."""
        if self.level <= SQUARES:
            return "full size" if self.level == SQUARES else f"magnified {1 - self.level}x"
        return "{:,}x{:,} cells to a character".format(*self.unit_cells)

    def characters(self, region: Region) -> Region:
        """The columns and rows that some cells take up, whether in the window or not."""
        (width, height), (columns, rows) = self.unit_cells, self.unit_characters
        x, y = region.x - self.region.x, region.y - self.region.y
        across = (x + region.width - 1) // width - x // width + 1
        down = (y + region.height - 1) // height - y // height + 1
        return Region(x // width * columns, y // height * rows, across * columns, down * rows)

    def cell_at(self, column: int, row: int) -> Location:
        (width, height), (columns, rows) = self.unit_cells, self.unit_characters
        return Location(
            self.region.x + column // columns * width, self.region.y + row // rows * height
        )

    def zoomed(self, levels: int) -> "View":
        return replace(self, level=min(max(self.level + levels, NEAREST), FARTHEST))

    def centred(self, region: Region) -> "View":
        width, height = self.unit_cells
        left, top = region.x // width, region.y // height
        right, bottom = (
            (region.x + region.width - 1) // width,
            (region.y + region.height - 1) // height,
        )
        return replace(self, x=(left + right + 1) // 2 * width, y=(top + bottom + 1) // 2 * height)

    def fitted(self, region: Region, nearest: int = SQUARES) -> "View":
        """The nearest view that shows all of a region, with room for a border around it."""
        window = Region(1, 1, self.columns - 2, self.rows - 2)
        for level in range(nearest, FARTHEST):
            view = replace(self, level=level).centred(region)
            if window.holds(view.characters(region)):
                break
        return view
