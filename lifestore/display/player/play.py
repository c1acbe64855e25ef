"""Starting the player, and seeing that all that it showed is recorded when it ends."""

import asyncio
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, overload

from lifestore.display.player.app import Player
from lifestore.display.player.playhead import Playhead
from lifestore.display.player.terminal import dropping_failed_output, has_terminal
from lifestore.display.replay import DEFAULT_FPS, Replay
from lifestore.engine import Area
from lifestore.engine.checks import check_type
from lifestore.errors import InputError, LifeError
from lifestore.formats.parsing import State
from lifestore.signals import INTERRUPTED, when_asked_to_end
from lifestore.worlds.scratch import DEFAULT_STEPS, as_world
from lifestore.worlds.store import Store, store_of
from lifestore.worlds.world import World


def _store_may_come_first(function: Callable[..., World]) -> Callable[..., World]:
    @wraps(function)
    def call(*arguments: Any, **options: Any) -> World:
        if arguments and isinstance(arguments[0], Store):
            options["store"], arguments = arguments[0], arguments[1:]
        return function(*arguments, **options)

    return call


@overload
def play(
    world: State,
    generations: range | None = None,
    *,
    against: World | None = None,
    fps: float | None = None,
    region: Area | None = None,
) -> World: ...
@overload
def play(
    store: Store,
    world: World,
    generations: range | None = None,
    *,
    against: World | None = None,
    fps: float | None = None,
    region: Area | None = None,
) -> World: ...
@_store_may_come_first
def play(
    world: State | None = None,
    generations: range | None = None,
    *,
    store: Store | None = None,
    against: World | None = None,
    fps: float | None = None,
    region: Area | None = None,
) -> World:
    """Watch a world full screen: some `generations`, or without them, live and recording.

    Returns the world that was on screen at the end, which is another one after a fork. A notebook
    gets a page that plays the generations, by default all that the world has. Any other cells are
    played as a world in memory. The world's store may come first, but is not needed.
    """
    if world is None:
        raise InputError("The player needs a world, as in `play(store[name])`.")
    check_type(generations, range | None, "The generations to play are a range")
    is_live = generations is None and against is None and not _in_notebook()
    world = as_world(world, generations or range(1 if is_live else DEFAULT_STEPS + 1))
    first_last_step = (generations[0], generations[-1], generations.step) if generations else ()
    replay = Replay.of(world, *first_last_step, against=against, region=region, fps=fps)
    if _in_notebook():
        _show_page(replay)
        return world
    if _in_event_loop() or not has_terminal():
        raise LifeError(
            "The player needs a terminal to itself, so it cannot run in a pipe or an event loop. "
            "save_replay(world, 'run.html') writes a page that plays anywhere."
        )
    with Playhead(world, replay.numbers, is_live, against) as head:
        player = Player(store or store_of(world), head, fps or DEFAULT_FPS, replay.region)
        with when_asked_to_end(player.note_request_to_end), dropping_failed_output():
            player.run()
    if player.failure:
        raise player.failure
    if player.return_code == INTERRUPTED:
        raise KeyboardInterrupt
    return head.world


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    # IPython in a terminal has no kernel.
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _show_page(replay: Replay) -> None:
    from IPython.display import display  # type: ignore[import-not-found, unused-ignore]

    from lifestore.display.page.document import framed, page

    display({"text/html": framed(page(replay))}, raw=True)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
