"""The lines above and below the player's grid."""

from rich.text import Text
from textual.widget import Widget

from lifestore.display.player.board import Board
from lifestore.display.player.playhead import Pace, Playhead
from lifestore.display.player.textual_adapters import BORDER_COLOUR, BORN_COLOUR, DIED_COLOUR
from lifestore.display.view import SQUARES
from lifestore.text import figure, printable

_LONGEST_NAME = 18
# Longer counts and speeds are rounded, so that the line has room for the exact generation.
_ROUNDED_FROM = 10**10


class Bar(Widget):
    """One line of text. Unlike `Static`, it changes without a new layout of the screen."""

    DEFAULT_CSS = "Bar { height: 1; text-wrap: nowrap; text-overflow: clip; }"
    _text = Text()

    def display_text(self, text: Text) -> None:
        if text != self._text:
            self._text = text
            self.refresh()

    def render(self) -> Text:
        return self._text


def position(head: Playhead, pace: Pace, board: Board) -> Text:
    """The top line: the generation on the left, and the view and the activity on the right."""
    population = board.draft.grid.population if board.draft else head.shown.grid.population
    activity = Text(f"{_activity(head, pace, board)} ", "bold")
    scale = f"{board.view.scale}  "
    views = [f"following, {scale}", "following  ", ""] if board.following else [scale, ""]
    if board.grid.size is None:  # With no border, only this shows that the view has moved.
        place = f"at {board.view.x},{board.view.y}  "
        is_scale_plain = board.view.level <= SQUARES  # It then gives way to the place.
        views = [place + view for view in views[: None if is_scale_plain else 1]] + views
    fullest, *shorter = _ways_to_give_generation(head, population)

    # Where room is short, words about the view are dropped first, and then figures on the left.
    for left, view in [*((fullest, view) for view in views), *((left, "") for left in shorter)]:
        right = Text.assemble((view, BORDER_COLOUR), activity)
        gap = board.size.width - left.cell_len - right.cell_len
        if gap >= 2:
            break
    if gap < 1:
        left.truncate(max(board.size.width - right.cell_len - 1, 0), overflow="ellipsis")
    return Text.assemble(left, " " * max(gap, 1), right)


def _activity(head: Playhead, pace: Pace, board: Board) -> str:
    if draft := board.draft:
        verb = "stamping" if draft.paste_preview else "drawing"
        where = f"on gen {head.shown.number + 1:,} " if draft.steps else ""
        return f"{verb} {where}at {draft.cursor}"
    if running := head.running:
        return "running: {:,} of {:,}".format(*running)
    if board.pointer:
        return f"pointing at {board.pointer}"
    arrow = "▶" if pace.direction > 0 else "◀"
    speed = pace.fps * head.step
    rate = f"{speed:,.10g}" if speed < _ROUNDED_FROM else _short(int(speed))
    return f"{arrow if pace.playing else 'paused'} {rate}/s"


def _short(number: int) -> str:
    return figure(number, _ROUNDED_FROM)


def _ways_to_give_generation(head: Playhead, population: int) -> list[Text]:
    """From the fullest to the shortest."""
    shown = head.shown
    name = Text(head.world.name, "bold")
    name.truncate(_LONGEST_NAME, overflow="ellipsis")
    number = Text.assemble(
        " ",
        name,
        (f" against {head.against.name[:_LONGEST_NAME]}" if head.against else "", BORN_COLOUR),
        ("  gen ", BORDER_COLOUR),
        (f"{shown.number:,}", "bold"),
    )
    of_last = f" of {head.last:,}", BORDER_COLOUR
    edited = " edited" if shown.edited else "", BORN_COLOUR
    cells = Text.assemble(("  pop ", BORDER_COLOUR), _short(population))
    changes = Text()
    if shown.births_and_deaths:
        births, deaths = map(_short, shown.births_and_deaths)
        changes = Text.assemble((f" +{births}", BORN_COLOUR), (f" -{deaths}", DIED_COLOUR))
    return [
        Text.assemble(number, of_last, edited, cells, changes),
        Text.assemble(number, of_last, edited, cells),
        Text.assemble(number, edited, cells),
        Text.assemble(number, edited),
    ]


def notice(text: str) -> Text:
    return Text(f" {printable(text)}", DIED_COLOUR)


def keys(head: Playhead, board: Board, playing: bool, width: int) -> Text:
    """The bottom line: the most useful keys that fit."""
    wanted = _useful_keys(head, board, playing)
    always = ["? keys", "q quit"]
    while wanted and len("  ".join(wanted + always)) + 1 > width:
        wanted.pop()
    text = Text(" ")
    for item in wanted + always:
        key, meaning = item.split(" ", 1)
        text.append(key, "bold").append(f" {meaning}  ", BORDER_COLOUR)
    return text


def _useful_keys(head: Playhead, board: Board, playing: bool) -> list[str]:
    """Each is a key, a space, and what the key does. The most useful come first."""
    draft = board.draft
    if draft and draft.paste_preview:
        return ["space land", "r turn", "x,y flip", ". step", "esc drop", "←↑↓→ move"]
    if draft:
        useful = ["space set", "p stamp", "u undo", "enter keep"]
        if draft.may_step:
            useful.append("n step first")
        return [*useful, "esc discard", "←↑↓→ move"]
    if board.pointer:
        return ["←↑↓→ move", "o where it came from", "+- zoom", "esc cancel"]
    # "play " is as long as "pause", so that the line does not jump.
    useful = ["space pause" if playing else "space play ", "←→ step", "↑↓ speed", "+- zoom"]
    if head.can_undo:
        useful.append("u undo")
    if head.live:
        useful.append("e draw")
    useful += ["r reverse", "g go to", "o origin", "f fit", "b births", "wasd pan"]
    useful += ["c follow", "home first", "end last"]
    if head.live:
        useful.append("p stamp")
    return useful
