"""A replay's frames side by side: drawn on a terminal, and plain text elsewhere."""

from itertools import islice, zip_longest

from lifestore.cli.output import print_table, say, terminal
from lifestore.display import terminal as drawings
from lifestore.display.export import render
from lifestore.display.framing import out_of_view
from lifestore.display.replay import Replay
from lifestore.display.replay_files import picture_frame


def print_strip(replay: Replay, columns: int) -> None:
    frame, numbers = picture_frame(replay), replay.numbers
    if console := terminal():
        drawings.print_strip(console, zip(numbers, replay.pictured(), strict=True), frame, columns)
        if replay.against:
            drawings.print_key(console, *replay.legend)
    else:
        # A generation, unlike its grid, knows the symbols that it was typed in.
        shown = (
            replay.pictured() if replay.against else replay.world.replay(*replay.first_last_step)
        )
        frames = zip(numbers, shown, strict=True)
        while row := list(islice(frames, columns)):
            panels = [[f"gen {n}", *render(cells, region=frame).splitlines()] for n, cells in row]
            print_table([list(line) for line in zip_longest(*panels, fillvalue="")])
            print()
    ends = replay.world[numbers[0]], replay.world[numbers[-1]]
    if not replay.region and (line := out_of_view(*ends)):
        say(line)
