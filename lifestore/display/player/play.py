"""Starting the player, and seeing that all that it showed is recorded when it ends."""

import asyncio
import signal
import sys
from contextlib import ExitStack
from importlib import import_module

from lifestore.display.player.app import Player
from lifestore.display.player.playhead import Playhead
from lifestore.display.replays import DEFAULT_FPS, Replay, check_fps
from lifestore.engine import Area, Region
from lifestore.engine.checks import check_type
from lifestore.engine.grid import region_in
from lifestore.errors import LifeError
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

_INTERRUPTED = 130


def play(
    store: Store,
    world: World,
    generations: range | None = None,
    *,
    against: World | None = None,
    fps: float = DEFAULT_FPS,
    region: Area | None = None,
) -> World:
    """Watch a world full screen: some `generations`, or without them, live and recording.

    Returns the world that was on screen at the end, which is another one after a fork. A notebook
    gets a page that plays the generations, by default all that the world has.
    """
    check_type(store, Store, "The player needs a Store first")
    check_type(world, World, "The player shows a World")
    check_type(generations, range | None, "The generations to play are a range")
    check_fps(fps)
    if against is not None:
        generations = generations or world.shared_generations(against)
    part = None if region is None else region_in(world[0].grid, region)
    if _in_notebook():
        _show_page(world, generations or world.generations(), against, part, fps)
        return world
    if _in_event_loop() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise LifeError(
            "The player needs a terminal to itself, so it cannot run in a pipe or an event loop. "
            "save_replay(world, 'run.html') writes a page that plays anywhere."
        )
    live = generations is None
    with (
        Playhead(world, generations or world.generations(), live, against) as head,
        ExitStack() as handlers,
    ):
        player = Player(store, head, fps, part)
        # Closing the terminal counts as quitting.
        for ending in {"SIGHUP", "SIGTERM"} & set(signal.Signals.__members__):
            number = signal.Signals[ending]
            former = signal.signal(number, lambda *_: player.call_later(player.action_quit))
            handlers.callback(signal.signal, number, former)
        player.run()
    if player.failure:
        raise player.failure
    if player.return_code == _INTERRUPTED:
        raise KeyboardInterrupt
    return head.world


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def _show_page(
    world: World, numbers: range, against: World | None, region: Region | None, fps: float
) -> None:
    from lifestore.display.page.document import framed

    numbers = world.generations(numbers[0], numbers[-1], numbers.step)
    html = framed(Replay(world, numbers, against, region, fps).page())
    import_module("IPython.display").display({"text/html": html}, raw=True)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
