"""The player's questions and its list of keys."""

from collections.abc import Callable, Iterable

from rich.table import Table
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from lifestore.errors import InputError, LifeError
from lifestore.formats.builtin import CLASSICS, builtin_pattern
from lifestore.formats.pattern import Pattern
from lifestore.worlds.reader import Generation

_WATCHING = [
    ("space", "play or pause", "+  -", "zoom, as the wheel does"),
    ("r", "reverse", "w a s d", "pan, as dragging does"),
    ("← →", "one step", "f", "fit what lives, or all"),
    ("↑ ↓", "faster, slower", "c", "follow the pattern"),
    ("home end", "first, last", "b", "births and deaths"),
    ("g", "go to a generation", "q", "quit"),
    ("click", "jump along the timeline", "t T", "next tag, last tag"),
]
_DRAWING = [
    ("", "", "", ""),
    ("e, click", "draw", "p", "stamp a pattern"),
    ("← ↑ ↓ →", "move the cursor", "enter", "keep the drawing"),
    ("space", "set or clear a cell", "esc", "discard it"),
]


class _Dialog(ModalScreen[None]):
    DEFAULT_CSS = """
    _Dialog { align: center middle; }
    _Dialog > .box { width: 72; max-width: 100%; height: auto; border: round gray; padding: 0 1; }
    _Dialog Input > .input--selection { background: ansi_default; color: ansi_default; }
    _Dialog Input > .input--selection { text-style: reverse; }
    """


class _Question(_Dialog):
    """Asks until `answer` takes the reply without an error, or the user presses escape."""

    BINDINGS = [("escape", "dismiss")]  # noqa: RUF012

    def __init__(
        self,
        prompt: str,
        answer: Callable[[str], None],
        value: str = "",
        choices: Iterable[str] = (),
    ) -> None:
        super().__init__()
        self._prompt, self._answer = prompt, answer
        self._input = Input(value, suggester=SuggestFromList(choices), compact=True)
        self._remark = Static("\nenter: go on   esc: cancel", markup=False)

    def compose(self) -> ComposeResult:
        yield Vertical(
            Static(self._prompt + "\n", markup=False), self._input, self._remark, classes="box"
        )

    def on_mount(self) -> None:
        self.set_focus(self._input)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self._answer(event.value.strip())
        except LifeError as error:
            self._remark.update(f"\n{error}")
        else:
            self.dismiss()


def which_generation(first: int, last: int, go: Callable[[int], None]) -> _Question:
    def answer(reply: str) -> None:
        digits = reply.replace(",", "").replace("_", "")[:30]
        if not (digits.isdecimal() and first <= int(digits) <= last):
            raise InputError(f"Type a number from {first:,} to {last:,}.")
        go(int(digits))

    return _Question("Go to which generation?", answer)


def which_fork(shown: Generation, begin: Callable[[str], None]) -> _Question:
    prompt = f"Generation {shown.number:,} is history. To draw on it, name a fork:"
    return _Question(prompt, begin, f"{shown.world}-{shown.number}")


def which_pattern(stamp: Callable[[Pattern], None]) -> _Question:
    prompt = f"Stamp which pattern, with its top left at the cursor?\n\n{', '.join(CLASSICS)}"
    return _Question(prompt, lambda name: stamp(builtin_pattern(name)), choices=CLASSICS)


class Help(_Dialog):
    def __init__(self, drawable: bool) -> None:
        super().__init__()
        self._rows = _WATCHING + _DRAWING * drawable

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        for style in "bold", "", "bold", "":
            table.add_column(style=style, overflow="fold")
        for row in self._rows:
            table.add_row(*row)
        box = Static(table, classes="box")
        box.border_subtitle = "any key closes this"
        yield box

    def on_key(self, event: events.Key) -> None:
        event.stop()
        self.dismiss()
