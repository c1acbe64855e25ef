"""The timeline under the grid: population, edits, tags, and where the playhead is."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from lifestore.display.chart import bars
from lifestore.display.player.textual_adapters import ALIVE_COLOUR, BORDER_COLOUR, BORN_COLOUR
from lifestore.queries.summary import Outline

_BAR_ROWS = 2
_LONGEST_LABEL = 12


def _narrow(label: str) -> str:
    """As much of a label as can be drawn a column to a character."""
    return "".join(sign if cell_len(sign) == 1 else "?" for sign in label[:_LONGEST_LABEL])


def _top_of_scale(populations: Sequence[int]) -> int:
    """The population that fills a bar.

    A soup starts far above where it spends its life, and must not flatten all the rest. So the top
    is at most twice the 90th percentile. A steady population comes halfway up.
    """
    ranked = sorted(populations)
    least, greatest = ranked[0], ranked[-1]
    percentile_90 = ranked[len(ranked) * 9 // 10]
    top = min(greatest, 2 * percentile_90) if percentile_90 else greatest
    return max(top, 2 * least)


class Timeline(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = f"Timeline {{ height: {_BAR_ROWS + 1}; }}"

    class Chosen(Message):
        """The user has clicked on a generation, or dragged to it."""

        def __init__(self, generation: int) -> None:
            super().__init__()
            self.generation = generation

    def __init__(self) -> None:
        super().__init__()
        self._first = self._last = self._column = 0
        self._edits: list[int] = []
        self._tags: dict[str, int] = {}
        self._bars = [""] * _BAR_ROWS

    def outdated(self, first: int, last: int) -> bool:
        return (first, last, self.size.width) != (self._first, self._last, len(self._bars[0]))

    def display_outline(
        self, first: int, last: int, outline: Outline, tags: dict[str, int]
    ) -> None:
        self._tags = {label: number for label, number in tags.items() if first <= number <= last}
        self._first, self._last, self._edits = first, last, outline.edits
        self._bars = bars(outline.populations, _top_of_scale(outline.populations), _BAR_ROWS)
        self.refresh()

    def point_at(self, generation: int) -> None:
        if (column := self._column_of(generation)) != self._column:
            self._column = column
            self.refresh()

    def _column_of(self, generation: int) -> int:
        span = max(self._last - self._first, 1)
        return min(generation - self._first, span) * max(self.size.width - 1, 0) // span

    def render(self) -> Text:
        text = Text(no_wrap=True, overflow="crop")
        played = self._column + 1
        for line in self._bars:
            text.append(line[:played], ALIVE_COLOUR)
            text.append(line[played:] + "\n", BORDER_COLOUR)
        marks = self._marks()
        for column in range(self.size.width):
            text.append(*marks.get(column, ("─", BORDER_COLOUR)))
        return text

    def _marks(self) -> dict[int, tuple[str, str]]:
        """The character and style of each marked column. Later marks cover earlier ones."""
        marks = {}
        for label, number in self._tags.items():
            for column, character in enumerate(_narrow(label), self._column_of(number) + 1):
                marks[column] = character, "bold"
        for number in self._edits:
            marks[self._column_of(number)] = "◆", BORN_COLOUR
        for number in self._tags.values():
            marks[self._column_of(number)] = "▸", "bold"
        marks[self._column] = "▲", "bold"
        return marks

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        last_column = max(self.size.width - 1, 1)
        # Rounded up, so that `_column_of` puts the playhead under the mouse.
        offset = ((self._last - self._first) * event.x + last_column - 1) // last_column
        self.post_message(self.Chosen(self._first + offset))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)
