"""The rows of `any_size`: two sets of worlds, with one of each kind in both."""

import shlex
import subprocess
from typing import NamedTuple

from harness import LIFE, soup
from targets import gollys

import lifestore

# The fork that `diverge` is given has one more cell, from so many generations before the end.
FORKED_BEFORE = 64
FAR = 10**15


class Kind(NamedTuple):
    """The options of `life new`, the commands that follow it, and a region with life in it."""

    state: str
    history: list[str]
    region: tuple[int, int, int, int] = (-20, -20, 100, 80)
    is_wide: bool = True
    is_plain: bool = True


def jump(generation):
    return f"evolve --to {generation} --jump"


def usual_worlds():
    gun = "--pattern gosper-gun --at 0,0"
    return {
        "small": Kind("--pattern r-pentomino --at 0,0", ["evolve --to 500"], is_wide=False),
        "soup": Kind(soup(1024), ["evolve --to 2000"], (300, 300, 100, 80), is_wide=False),
        "gun7": Kind(gun, [jump(10**7)]),
        "gun13": Kind(gun, [jump(10**13)]),
        "edited": Kind(gun, [jump(4 * 10**6), "edit -p beehive --at -70,-40", jump(9 * 10**6)]),
        "breeder": Kind(f"--file {gollys('breeder.lif')}", [jump(2**28)], (300, 0, 200, 160)),
        "far": Kind(
            f"--pattern acorn --at {FAR},{-FAR}",
            ["evolve --to 1000"],
            (FAR - 50, -FAR - 40, 100, 80),
            is_wide=False,
        ),
        "crossing": Kind(
            "--pattern r-pentomino --at 0,99999999990",
            [jump(200)],
            (-50, 10**11 - 40, 100, 80),
            is_wide=False,
        ),
        "settled": Kind(
            "--pattern r-pentomino --at 0,0",
            ["evolve --to 1e12", "edit -p blinker --at 300,-20", "evolve --steps 500"],
        ),
        "plane": Kind(
            f"--stamp 'block at={-1100 * FAR},0' --stamp 'block at={1100 * FAR},0' "
            "--stamp 'r-pentomino at=0,0'",
            ["evolve --to 300"],
        ),
        "klein": Kind(
            f"{soup(200)} --edges klein",
            ["evolve --to 2000"],
            (0, 0, 100, 80),
            is_wide=False,
            is_plain=False,
        ),
    }


def other_worlds():
    """These show whether a mending is general, so nothing is to be tuned to them."""
    gun = f"--file {gollys('period-52-glider-gun.rle')} --at 0,0"
    breeder = f"--file {gollys('switch-engine-breeder.rle')} --at 0,0"
    return {
        "small": Kind("--pattern acorn --at 0,0", ["evolve --to 777"], is_wide=False),
        "soup": Kind(
            "--size 1300x700 --random 0.35 --seed 9 --edges dead",
            ["evolve --to 2500"],
            (0, 600, 120, 90),
            is_wide=False,
        ),
        "gun7": Kind(gun, [jump(23_456_789)]),
        "gun13": Kind(gun, [jump(31_415_926_535_897)]),
        "edited": Kind(gun, [jump(2_500_001), "edit -p toad --at 40,-90", jump(12_000_007)]),
        "breeder": Kind(breeder, [jump(300_000_011)], (0, 0, 300, 300)),
        "far": Kind(
            f"--pattern r-pentomino --at {-700 * FAR},{3 * FAR}",
            ["evolve --to 1500"],
            (-700 * FAR - 60, 3 * FAR - 45, 120, 90),
            is_wide=False,
        ),
        "crossing": Kind(
            "--pattern acorn --at -99999999980,7",
            [jump(900)],
            (-(10**11) - 60, -45, 120, 90),
            is_wide=False,
        ),
        "settled": Kind(
            "--pattern acorn --at 0,0",
            ["evolve --to 7e13", "edit -p toad --at -900,30", "evolve --steps 333"],
        ),
        "plane": Kind(
            f"--stamp 'blinker at={-1900 * FAR},{-1500 * FAR}' --stamp 'acorn at=0,0' "
            f"--stamp 'glider at={1700 * FAR},{1800 * FAR}'",
            ["evolve --to 450"],
        ),
        "klein": Kind(
            "--size 301x150 --random 0.3 --seed 5 --edges klein",
            ["evolve --to 3000"],
            (200, 70, 101, 80),
            is_wide=False,
            is_plain=False,
        ),
    }


def build(kind, path):
    """Make a store with the world `w` and its fork `other`. It has its name only once whole."""
    unfinished = path.with_suffix(".part")
    unfinished.unlink(missing_ok=True)
    for line in f"new w {kind.state}", *kind.history:
        command = [LIFE, *shlex.split(line), "--db", unfinished]
        subprocess.run(command, check=True, capture_output=True)
    with lifestore.Store(unfinished) as store:
        world = store["w"]
        other = world.fork("other", world.generation - FORKED_BEFORE)
        x, y = min(other.grid.cropped(kind.region))
        beside = (x + 1, y - 1) if y else (x + 1, y + 1)
        other.edit(alive=[beside])
        other.evolve(FORKED_BEFORE - 1, jump=kind.is_wide)
    unfinished.rename(path)


def facts(kind, path):
    """What the questions about a world are filled in with."""
    with lifestore.Store(path) as store:
        last = store["w"].generation
        x, y = min(store["w"].grid.cropped(kind.region))
    return {"last": last, "recent": last - 20, "step": last // 20, "cell": f"{x},{y}"}
