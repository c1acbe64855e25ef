"""`life play`: a world running live, full screen."""

from lifestore.cli import options as o
from lifestore.cli.output import (
    naming_last_generation,
    report_change,
    state_in_words,
)
from lifestore.cli.progress import stop_spinner
from lifestore.display.player.terminal import has_terminal
from lifestore.errors import LifeError
from lifestore.worlds.store import Store


def command(
    name: o.Name = None,
    fps: o.Fps = None,
    region: o.RegionOption = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Run a world full screen, and draw on it.

    All that you see is recorded, so you can go back in time. Press ? for the keys.

    life play
    life play soup --fps 30
    """
    with Store(db) as store:
        world = store.world(name)
        if not has_terminal():
            raise LifeError("The player needs a terminal. Use `life evolve`, then `life replay`.")
        from lifestore.display.player.play import play

        stop_spinner()
        with naming_last_generation(world):
            info = play(world, fps=fps, region=region).info()
    report_change(f"{info.name!r} is at {state_in_words(info)}.", info, as_json)
