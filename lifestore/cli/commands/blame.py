"""`life blame`: when each object was born, and where one came from."""

import re
from typing import Annotated, Any

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.arguments import world_at
from lifestore.cli.output import (
    command_line,
    counted,
    print_json,
    print_table,
    print_wrapped,
    say,
    terminal,
)
from lifestore.cli.progress import progress_bar
from lifestore.display.story import birth_replay_range, story_lines
from lifestore.engine import Location, Region
from lifestore.errors import UsageError
from lifestore.formats.files import check_writable
from lifestore.queries.blame.stories import Blame, Story
from lifestore.queries.generation import Generation
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

_JSON_KEYS = "apgcode", "name", "x", "y", "width", "height", "dx", "dy", "period", "since", "until"
_MOST_PARENTS = 6
# The table's heading, the summary, the hint and the next prompt.
_LINES_BESIDE_OBJECTS = 4


def command(
    cell: Annotated[
        str | None, o.world_argument("X,Y", "A cell of the object whose story is wanted.")
    ] = None,
    name: o.NameAt = None,
    generation: o.Gen = None,
    region: o.RegionOption = None,
    depth: Annotated[
        int | None, o.number_option(help="Go back through so many parents. By default 1.")
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Write its birth as `life replay` would."),
    ] = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Say when each object was born, or where one came from.

    life blame
    life blame soup@500 --region 0,0,40x20
    life blame -3,4 gun --depth 3
    life blame 8,6 -o birth.gif
    """
    place, name = _cell_and_name(cell, name)
    if place is None and (depth is not None or output):
        raise UsageError("--depth and --output are for one object. Give a cell of it, as X,Y.")
    if place and region:
        raise UsageError("A cell and --region do not go together. Choose one.")
    if output:
        from lifestore.display.replay_files import replay_format

        replay_format(output, None)
        check_writable(output)
    with Store(db) as store:
        world, when = world_at(store, name, generation)
        number = world.number(when)
        with progress_bar("Reading generation", None) as progress:
            if place:
                story = world.trace(
                    place,
                    number,
                    1 if depth is None else depth,
                    breadth=None if as_json else _MOST_PARENTS,
                    progress=progress,
                )
            else:
                blames = world.blame(number, region, progress=progress)
        if place:
            _print_story(world, story, output, as_json)
        elif as_json:
            for each in blames:
                print_json(_json(each))
        else:
            _print_list(world[number], blames, region)


def _cell_and_name(*words: str | None) -> tuple[Location | None, str | None]:
    """Either may be left out."""
    given = [word for word in words if word is not None]
    cells = [word for word in given if re.fullmatch(r"[-+\d. ]+,[-+\d. ]+", word)]
    names = [word for word in given if word not in cells]
    if len(cells) > 1 or len(names) > 1:
        raise UsageError("Give one cell, such as 3,4, and one world. Either may be left out.")
    cell = o.parsed(Location.of)(cells[0]) if cells else None
    name = names[0] if names else None
    return cell, name


def _json(found: Blame) -> dict[str, Any]:
    facts = {key: getattr(found, key) for key in (*_JSON_KEYS, "generation")}
    if isinstance(found, Story):
        facts["source"] = found.source
    if isinstance(found, Story) and found.parents is not None:
        parents = [_json(parent) for parent in found.parents]
        facts |= {"parents": parents, "start": found.start, "edits": found.edits}
    return facts


def _print_story(world: World, story: Story, output: str | None, as_json: bool) -> None:
    first, last, region = birth_replay_range(story, world[story.generation].grid, world.generation)
    if output:
        from lifestore.display.replay_files import save_replay

        save_replay(world, output, first, last, region=region)
    if as_json:
        print_json(_json(story))
    else:
        what, *lines = story_lines(story, _MOST_PARENTS)
        print_wrapped(f"{world.name}, generation {story.generation:,}: {what}", "bold")
        for line in lines:
            print_wrapped(line)
        if story.since:
            words = ["life", "replay", world.name, "--from", str(first), "--to", str(last)]
            if region:
                words += ["--region", str(region)]
            print("To watch:", command_line(words))
    if output:
        say(f"Wrote generations {first:,} to {last:,} of {world.name!r} to {output}.")


def _print_list(shown: Generation, blames: list[Blame], region: Region | None) -> None:
    """The oldest come first. The picture is above the table, so it never pushes that away."""
    objects = sorted((each for each in blames if each.period), key=lambda each: each.since)
    if (console := terminal()) and blames:
        from lifestore.display.ages import print_ages

        print_ages(console, shown, blames, region, len(objects) + _LINES_BESIDE_OBJECTS)
    if objects:
        rows = [["Object", "At", "Heading", "Since", "Age", "Until"], *map(_row, objects)]
        print_table(rows, right=(3, 4, 5))
    summary = f"{shown.world}, generation {shown.number:,}: {counted(len(objects), 'object')}"
    if loose := sum(len(each.cells) for each in blames if not each.period):
        summary += f", and {counted(loose, 'cell')} in none"
    print_wrapped(f"{summary}.", "bold")
    if console and objects:
        example = command_line([str(objects[-1].cells[0]), f"{shown.world}@{shown.number}"])
        console.print(f"For the story of one, give a cell of it: life blame {example}", "dim")


def _row(found: Blame) -> list[str]:
    numbers = found.since, found.generation - found.since, found.until
    figures = ["" if number is None else f"{number:,}" for number in numbers]
    return [found.label, str(found.region.corner), found.heading or "", *figures]
