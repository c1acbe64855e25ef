"""Starting the player, and seeing that all that it showed is recorded when it ends."""

import signal
from contextlib import ExitStack

from lifestore.display.export import DEFAULT_FPS
from lifestore.display.player.app import Player
from lifestore.display.player.playhead import Playhead
from lifestore.engine import Area
from lifestore.engine.grid import region_in
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

_INTERRUPTED = 130


def play(
    store: Store,
    world: World,
    generations: range | None = None,
    *,
    fps: float = DEFAULT_FPS,
    region: Area | None = None,
) -> World:
    """Watch a world full screen: some `generations`, or without them, live and recording.

    Returns the world that was on screen at the end, which is another one after a fork.
    """
    live = generations is None
    with Playhead(world, generations or world.generations(), live) as head, ExitStack() as handlers:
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
