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
from lifestore.formats.builtin import known_names
from lifestore.formats.classics import CLASSICS
from lifestore.text import typed_number

# Each row of the list of keys has two keys, and what each does.
_WATCHING = [
    ("space", "play or pause", "+  -", "zoom, as the wheel does"),
    ("r", "reverse", "w a s d", "pan, as dragging does"),
    ("← →", "one step", "f", "fit what lives, or all"),
    ("↑ ↓", "faster, slower", "c", "follow the pattern"),
    ("home end", "first, last", "b", "births and deaths"),
    ("g", "go to a generation", "q", "quit"),
    ("click", "jump along the timeline", "t T", "next tag, previous"),
    ("o", "point at an object", "o again", "its story, and its birth"),
]
_DRAWING = [
    ("", "", "", ""),
    ("e, click", "draw", "p, paste", "hold a stamp"),
    ("← ↑ ↓ →", "move the cursor", "r", "turn the stamp"),
    ("space", "flip a cell, land a stamp", "x y", "flip the stamp"),
    ("u", "undo, after enter too", ".", "step the stamp"),
    ("n", "keep the clock: step first", "enter", "keep the drawing"),
    ("", "", "esc", "discard it"),
]


class _AnswerField(Input):
    """Takes a paste of several lines as the whole reply, where `Input` would keep the first."""

    def on_paste(self, event: events.Paste) -> None:
        if len(event.text.strip().splitlines()) > 1:
            event.prevent_default().stop()
            self.post_message(self.Submitted(self, event.text))


class _Dialog(ModalScreen[None]):
    DEFAULT_CSS = """
    _Dialog { align: center middle; }
    _Dialog > .box { width: 76; max-width: 100%; height: auto; border: round gray; padding: 0 1; }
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
        self._prompt, self._answer, self._choices = prompt, answer, list(choices)
        self._input = _AnswerField(value, suggester=SuggestFromList(self._choices), compact=True)
        self._remark = Static("\nenter: go on   esc: cancel", markup=False)

    def compose(self) -> ComposeResult:
        yield Vertical(
            Static(self._prompt + "\n", markup=False), self._input, self._remark, classes="box"
        )

    def on_mount(self) -> None:
        self.set_focus(self._input)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        reply = event.value.strip()
        if reply and reply not in self._choices:  # The completion that is showing counts as typed.
            reply = next((choice for choice in self._choices if choice.startswith(reply)), reply)
        try:
            self._answer(reply)
        except LifeError as error:
            self._remark.update(f"\n{error.cause}")
        else:
            self.dismiss()


def which_generation(first: int, last: int, go: Callable[[int], None]) -> _Question:
    def answer(reply: str) -> None:
        number = typed_number(reply)
        if number is None or not first <= number <= last:
            raise InputError(f"Type a number from {first:,} to {last:,}.")
        go(number)

    return _Question("Go to which generation?", answer)


def which_fork(world: str, number: int, begin: Callable[[str], None]) -> _Question:
    prompt = f"Generation {number:,} is history. To draw on it, name a fork:"
    return _Question(prompt, begin, f"{world}-{number}")


def which_pattern(hold: Callable[[str], None]) -> _Question:
    prompt = "Stamp what? Type an apgcode, a file, WORLD@GEN, RLE, or a name such as:"
    return _Question(f"{prompt}\n\n{', '.join(CLASSICS)}", hold, choices=known_names())


class _Note(_Dialog):
    def __init__(self, content: Table | str) -> None:
        super().__init__()
        self._content = content

    def compose(self) -> ComposeResult:
        box = Static(self._content, classes="box", markup=False)
        box.border_subtitle = "any key closes this"
        yield box

    def on_key(self, event: events.Key) -> None:
        event.stop()
        self.dismiss()


class Footnote(_Note):
    """A note at the bottom, which leaves the middle of the board in sight."""

    DEFAULT_CSS = "Footnote { align: center bottom; background: transparent; }"


def list_of_keys(drawable: bool) -> _Note:
    table = Table.grid(padding=(0, 2))
    for style in "bold", "", "bold", "":
        table.add_column(style=style, overflow="fold")
    rows = _WATCHING + _DRAWING if drawable else _WATCHING
    for row in rows:
        table.add_row(*row)
    return _Note(table)
