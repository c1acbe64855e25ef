"""The lines above and below the player's grid."""

from rich.text import Text
from textual.widget import Widget

from lifestore.display.player.board import Board
from lifestore.display.player.playhead import Pace, Playhead
from lifestore.display.player.textual_adapters import BORDER_COLOUR, BORN_COLOUR, DIED_COLOUR
from lifestore.text import printable

_LONGEST_NAME = 18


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
    if draft := board.draft:
        where = f"on gen {head.shown.number + 1:,} " * draft.steps
        state = f"{'stamping' if draft.paste_preview else 'drawing'} {where}at {draft.cursor}"
        population = draft.grid.population
    elif running := head.running:
        state, population = "running: {:,} of {:,}".format(*running), head.shown.population
    elif board.pointer:
        state, population = f"pointing at {board.pointer}", head.shown.population
    else:
        sign = ("▶" if pace.direction > 0 else "◀") if pace.playing else "paused"
        state, population = f"{sign} {pace.fps * head.step:,.10g}/s", head.shown.population
    shown, name = head.shown, Text(head.shown.world, "bold")
    name.truncate(_LONGEST_NAME, overflow="ellipsis")
    left = Text.assemble(
        " ",
        name,
        (f" against {head.against.name[:_LONGEST_NAME]}" if head.against else "", BORN_COLOUR),
        ("  gen ", BORDER_COLOUR),
        (f"{shown.number:,}", "bold"),
        (f" of {head.last:,}", BORDER_COLOUR),
        (" edited" if shown.edited else "", BORN_COLOUR),
        ("  pop ", BORDER_COLOUR),
        f"{population:,} ",
        (f"+{shown.births:,} ", BORN_COLOUR),
        (f"-{shown.deaths:,}", DIED_COLOUR),
    )
    follows = "following, " if board.following else ""
    for view in f"{follows}{board.view.scale}  ", follows.replace(",", " "), "":
        right = Text.assemble((view, BORDER_COLOUR), (state, "bold"), " ")
        if (gap := board.size.width - left.cell_len - right.cell_len) >= 2:
            break
    left.truncate(max(left.cell_len + min(gap - 1, 0), 0))
    return Text.assemble(left, " " * max(gap, 1), right)


def notice(text: str) -> Text:
    return Text(f" {printable(text)}", DIED_COLOUR)


def keys(head: Playhead, board: Board, playing: bool, width: int) -> Text:
    """The most useful keys that fit."""
    if (draft := board.draft) and draft.paste_preview:
        wanted = ["space land", "r turn", "x,y flip", ". step", "esc drop", "←↑↓→ move"]
    elif draft:
        wanted = ["space set", "p stamp", "u undo", "enter keep"]
        wanted += ["n step first"] * draft.may_step + ["esc discard", "←↑↓→ move"]
    elif board.pointer:
        wanted = ["←↑↓→ move", "o where it came from", "+- zoom", "esc cancel"]
    else:
        wanted = ["space pause" if playing else "space play ", "←→ step", "↑↓ speed", "+- zoom"]
        wanted += ["u undo"] * head.can_undo + ["e draw"] * head.live
        wanted += ["r reverse", "g go to", "o origin", "f fit", "b births", "wasd pan"]
        wanted += ["c follow", "home first", "end last"] + ["p stamp"] * head.live
    always = ["? keys", "q quit"]
    while wanted and len("  ".join(wanted + always)) + 1 > width:
        wanted.pop()
    text = Text(" ")
    for key, _, meaning in (item.partition(" ") for item in wanted + always):
        text.append(key, "bold").append(f" {meaning}  ", BORDER_COLOUR)
    return text
