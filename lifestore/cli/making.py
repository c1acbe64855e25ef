"""The commands that add to history: new, evolve, edit, fork and play."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from lifestore.cli import options as o
from lifestore.cli.output import bytes_text, confirm, counted, progress_bar, say, standing
from lifestore.display.export import DEFAULT_FPS
from lifestore.engine import Diff, Edges, Grid, Region, Size
from lifestore.errors import DiskFullError, LifeError
from lifestore.formats.builtin import CLASSICS
from lifestore.formats.pattern import Pattern
from lifestore.formats.reading import parse_pattern
from lifestore.history.store import Store
from lifestore.history.world import REPEAT_CAP, World

_PATTERN_ENDINGS = ".rle", ".cells", ".lif", ".life", ".mc", ".txt", ".csv", ".json", ".gz"


def new(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="By default, a free one.")
    ] = None,
    size: Annotated[
        Size | None,
        typer.Option(
            "--size", "-s", parser=o.parsed(Size.of), metavar="WxH", help="Width and height."
        ),
    ] = None,
    edges: o.EdgesOption = None,
    rule: Annotated[
        str | None, typer.Option(metavar="B3/S23", help="Any B/S rule without B0.")
    ] = None,
    text: Annotated[
        str | None,
        typer.Option(
            "--text", "-t", metavar="ROWS", help="A picture, its rows split at line ends or /."
        ),
    ] = None,
    file: o.PatternFile = None,
    pattern: o.PatternName = None,
    random: Annotated[
        float | None, typer.Option(metavar="DENSITY", help="A soup, from 0 to 1.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Which soup.")] = None,
    at: o.At = None,
    alive: o.Alive = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Make a world from a picture, a file, a built-in pattern or chance.

    \b
    life new
    life new mine --size 20x10 --text ".o./..o/ooo"
    life new gun --pattern gosper-gun
    life new soup --size 256x256 --random 0.5 --seed 1
    """
    o.at_most_one(text=text, file=file, pattern=pattern, random=random)
    if seed is not None and random is None:
        raise o.UsageError("--seed chooses a soup, so it needs --random DENSITY.")
    if random is not None:
        if size is None:
            raise o.UsageError("--random needs a size to fill, such as --size 80x50.")
        state: Pattern | None = Pattern.random(size, random, seed)
        size = None if edges is Edges.OPEN else size
    elif text is not None:
        typed = sys.stdin.buffer.read() if text == "-" else text.replace("\\n", "\n")
        state = parse_pattern(typed, alive=alive)
    else:
        state = o.pattern_from(pattern, file, alive)
    if name and state is None and size is None:
        _refuse_pattern_as_name(name)
    with Store(db) as store:
        world = store.create(name, state, size=size, edges=edges, rule=rule, at=at)
        info, grid = world.info(), world[0].grid
    cells = counted(info.population, "live cell")
    confirm(
        f"Made {info.name!r}: {grid.setting}, {cells} from {info.origin.source}.", info, as_json
    )
    if state and state.symbols and size is None and _touches_border(grid):
        say("Its cells touch the border. For room to move, add --size WxH or --edges open.")


def _refuse_pattern_as_name(name: str) -> None:
    if name.lower().endswith(_PATTERN_ENDINGS) or Path(name[:200].replace("\0", "")).is_file():
        option = "--file"
    elif name.lower() in CLASSICS:
        option = "--pattern"
    elif re.fullmatch(r"[*0.oO]+([/\n][*0.oO]+)+", name):
        option = "--text"
    else:
        return
    meant = f"life new {option} {shlex.quote(name)}"
    raise o.UsageError(f"{name!r} would only be the world's name. Did you mean `{meant}`?")


def _touches_border(grid: Grid) -> bool:
    if grid.size is None:
        return False
    interior = Region(1, 1, grid.size.width - 2, grid.size.height - 2)
    return not interior.holds(grid.bounds)


@contextmanager
def _naming_last_generation(world: World) -> Iterator[None]:
    """Whatever stops a run, say what it has kept."""
    try:
        yield
    except (LifeError, KeyboardInterrupt) as error:
        with suppress(LifeError):
            kept = f"{world.name!r} is kept up to generation {world.generation}."
            if isinstance(error, DiskFullError):
                kept += " Free some space, or store less with --every K."
            if isinstance(error, KeyboardInterrupt):
                say(f"Interrupted. {kept}")
            error.add_note(kept)
        raise


def evolve(
    name: o.Name = None,
    steps: Annotated[
        int | None, o.number("--steps", "-n", help="How many generations. By default 1.")
    ] = None,
    every: Annotated[
        int | None,
        o.number(least=1, help="Store only its multiples and the last. The rest are recomputed."),
    ] = None,
    until_repeat: Annotated[
        bool,
        typer.Option(
            "--until-repeat", help=f"Stop at the first repeat, or after --steps ({REPEAT_CAP:,})."
        ),
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Add generations to a world.

    \b
    life evolve --steps 5
    life evolve soup --until-repeat
    life evolve soup --steps 1000000 --every 1000
    """
    o.at_most_one(every=every, until_repeat=until_repeat)
    if name and name.isdecimal():
        raise o.UsageError(f"{name} is not a world's name. Did you mean --steps {name}?")
    with Store(db) as store:
        world = store.world(name)
        before = world.info()
        with _naming_last_generation(world), progress_bar("Evolving", steps) as progress:
            info = world.evolve(
                steps, every=every or 1, until_repeat=until_repeat, progress=progress
            )
    written = bytes_text(max(info.bytes - before.bytes, 0))
    confirm(f"{info.name!r} is at {standing(info)} ({written} written).", info, as_json)
    if until_repeat and info.cycle:
        say(f"Stopped at a repeat: generation {info.cycle.end:,} equals {info.cycle.start:,}.")
    elif until_repeat:
        cap = counted(REPEAT_CAP if steps is None else steps, "step")
        say(f"Stopped at the cap of {cap}, with no repeat. Escaping gliders never repeat.")


def edit(
    name: o.Name = None,
    set_: o.Set = None,
    clear: o.Clear = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    at: o.At = None,
    restore: o.Restore = None,
    alive: o.Alive = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Add one generation: the latest one with your changes, not stepped.

    \b
    life edit --set 3,4 --clear 5,5
    life edit --pattern glider --at 0,0
    life edit --restore 10
    """
    stamp = o.pattern_from(pattern, file, alive)
    if not (set_ or clear or stamp or restore is not None):
        raise o.UsageError("Say what to change: --set, --clear, --pattern, --file or --restore.")
    with Store(db) as store:
        world = store.world(name)
        info = world.edit(set_ or (), clear or (), pattern=stamp, at=at, restore=restore)
        changes = _changes(world.diff(info.generation))
    confirm(f"Edited {info.name!r}: {changes}, {standing(info)}.", info, as_json)


def _changes(diff: Diff) -> str:
    return f"{diff.born.population:,} set, {diff.died.population:,} cleared"


def fork(
    source: Annotated[str, o.world_argument("SOURCE[@GEN]", "The world to fork.")],
    name: Annotated[str, typer.Argument(metavar="NEW", help="The fork's name.")],
    generation: o.Gen = None,
    set_: o.Set = None,
    clear: o.Clear = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    at: o.At = None,
    restore: o.Restore = None,
    alive: o.Alive = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Branch off a new world at any generation, edited or not. Nothing is copied.

    \b
    life fork gun twin
    life fork gun@500 what-if --set 20,5
    """
    stamp = o.pattern_from(pattern, file, alive)
    with Store(db) as store:
        parent, generation = o.world_at(store, source, generation)
        child = parent.fork(
            name,
            generation,
            alive=set_ or (),
            dead=clear or (),
            pattern=stamp,
            at=at,
            restore=restore,
        )
        info = child.info()
        message = f"Forked {info.name!r} from {parent.name!r} at {standing(info)}"
        if set_ or clear or stamp or restore is not None:
            message += f": {_changes(parent[info.generation].grid.diff(child.latest.grid))}"
    confirm(f"{message}.", info, as_json)


def play(
    name: o.Name = None,
    fps: o.Fps = DEFAULT_FPS,
    region: o.RegionOption = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Run a world full screen, recording as it goes. You can draw on it, and go back in time.

    \b
    life play
    life play soup --fps 30
    """
    with Store(db) as store:
        world = store.world(name)
        if not (sys.stdout.isatty() and sys.stdin.isatty()):
            raise LifeError("The player needs a terminal. Use `life evolve`, then `life replay`.")
        from lifestore.display.player import running

        with _naming_last_generation(world):
            info = running.play(store, world, fps=fps, region=region).info()
    confirm(f"{info.name!r} is at {standing(info)}.", info, as_json)
