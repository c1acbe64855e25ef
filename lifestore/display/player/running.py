"""Starting the player, and seeing that all that it showed is recorded when it ends."""

import asyncio
import signal
import sys
from contextlib import ExitStack

from lifestore.display.export import DEFAULT_FPS, check_fps
from lifestore.display.player.app import Player
from lifestore.display.player.playhead import Playhead
from lifestore.engine import Area
from lifestore.engine.grid import region_in
from lifestore.engine.limits import check_type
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

    Returns the world that was on screen at the end, which is another one after a fork.
    """
    check_type(store, Store, "The player needs a Store first")
    check_type(world, World, "The player shows a World")
    check_type(generations, range | None, "The generations to play are a range")
    check_fps(fps)
    if _in_event_loop() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise LifeError(
            "The player needs a terminal to itself, so it cannot run in a notebook, a pipe or an "
            "event loop. In a notebook, world[n] shows as a picture, and "
            "save_replay(world, 'run.gif') writes an animation."
        )
    if against is not None:
        shared = world.shared_generations(against)
        generations = generations or shared
    live = generations is None
    with (
        Playhead(world, generations or world.generations(), live, against) as head,
        ExitStack() as handlers,
    ):
        player = Player(
            store, head, fps, None if region is None else region_in(head.shown.grid, region)
        )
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


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
