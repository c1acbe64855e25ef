"""Jumps, as whole processes beside Golly's HashLife."""

import random
import statistics
import subprocess
import sys
from unittest import mock

from harness import ask, call, evolve, fresh, life, process, row, soup, table
from targets import compare, gollys, heading

from lifestore import Pattern

# The kernel was tuned on these. Each has the power of two that takes bgolly five seconds or more.
TUNED_ON = {
    "broken-lines.mc": 23,
    "demonoid-c512-hashlife-friendly.mc.gz": 21,
    "gotts-dots.mc": 59,
    "hexadecimal.mc.gz": 20,
    "jagged.mc": 24,
    "jagged2.mc": 20,
    "linear-propagator-p237228340.mc.gz": 24,
    "logarithmic-width.mc": 28,
    "nick-gotts-1.mc": 23,
}
# A soup, and every other pattern in Golly's HashLife and Breeders folders that can take it so long.
OTHERS = {
    "A 1536x1536 soup on the open plane": 14,
    "catacryst.mc": 50,
    "hashlife-oddity1.mc": 29,
    "hashlife-oddity2.mc": 30,
    "loafer-gun-p8388608-linear.mc.gz": 21,
    "metacatacryst.mc": 35,
    "metapixel-p216-gun.mc.gz": 22,
    "metapixel-parity64.mc.gz": 23,
    "nick-gotts-2.mc": 28,
    "puzzle.mc": 28,
    "switch-engine-ping-pong.rle": 30,
    "totalperiodic.mc": 22,
    "triple-Snark-wick-extruder.rle.gz": 15,
    "unlimited-novelty.mc": 18,
    "wedge-grow.mc": 59,
}


def state_of(name):
    return f"{soup(1536)} --edges open" if " " in name else f"--file {gollys(name)}"


def race(name, power):
    """Both costs for one jump, once both are seen to reach the same population."""
    ours = evolve(state_of(name), f"--steps {2**power} --jump", runs=2)
    if " " in name:
        life("show --gen 0 -o in.rle", runs=1)
    options = "-a", "HashLife", "-M", "4000", "-i", str(2**power), "-m", str(2**power)
    golly = (
        "sh",
        "-c",
        f"bgolly {' '.join(options)} {'in.rle' if ' ' in name else gollys(name)} >out",
    )
    theirs = process(*golly, runs=1)
    last_line = subprocess.check_output(["tail", "-n1", "out"], text=True)
    if int(last_line.split()[-1].replace(",", "")) != ask("info")["population"]:
        sys.exit(f"The runs of {name} differ.")
    return ours, theirs


def far():
    fresh("")
    small = life("list").megabytes
    columns = (
        "Steps",
        "lifestore",
        "bgolly",
        "Ratio",
        "Its memory",
        f"bgolly's, plus {small:.0f} MB",
    )
    table("Jumps, against `bgolly -a HashLife`", "Pattern", *columns)
    ratios = []
    for name, power in (TUNED_ON | OTHERS).items():
        ours, theirs = race(name, power)
        ratios.append(theirs.seconds / ours.seconds)
        times = f"{ours.seconds:.2f} s", f"{theirs.seconds:.1f} s", f"{ratios[-1]:.1f}x"
        memories = (f"{each:,.0f} MB" for each in (ours.megabytes, theirs.megabytes + small))
        row(name, f"2^{power}", *times, *memories)
    for which, some in ("Those not tuned on", ratios[len(TUNED_ON) :]), ("All", ratios):
        mean = statistics.geometric_mean(some)
        row(f"{which}, in the geometric mean", "", "", "", f"{mean:.1f}x", "", "")


def jump_costs():
    heading("What HashLife costs")
    for rule, side, steps in ("B34/S34", 512, 6000), ("B3/S23", 2048, 6000), ("B2/S", 16, 3000):
        grid = Pattern.random((side, side), seed=3).place(edges="open", rule=rule)
        choosing = call(lambda: grid.step(steps), runs=2)  # noqa: B023
        with mock.patch("lifestore.native.hashlife.policy._SHORTEST_RUN", steps + 1):
            tiles = call(lambda: grid.step(steps), runs=2)  # noqa: B023
        compare(
            f"{steps:,} steps of a {rule} soup, against tiles alone", choosing, tiles, at_most=1.3
        )

    jump = evolve(state_of("Turing-Machine-3-state.rle"), f"--steps {2**24} --jump").seconds
    numbers = random.Random(1).sample(range(2**24), 5)
    slowest = max(life(f"show --gen {number} -o out.rle").seconds for number in numbers)
    compare("`show` within the Turing machine's jump, against the jump", slowest, jump, at_most=2)
    evolve(state_of("metapixel-galaxy.mc.gz"), f"--steps {2**20} --jump", runs=1)
    writing = life("show -o out.mc").seconds
    compare("Writing the jumped metapixel-galaxy as macrocell, against 3 s", writing, 3, at_most=1)
    name = "demonoid-c512-hashlife-friendly.mc.gz"
    peak = evolve(state_of(name), f"--steps {10 * 2**21} --jump", runs=1).megabytes
    allowed = 2**30 / 1e6 + life("show -o out.rle", runs=1).megabytes
    work = "Ten times the demonoid's steps, against the budget plus `show`"
    compare(work, peak, allowed, "MB", at_most=1)
