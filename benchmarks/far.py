"""Jumps, as whole processes beside Golly's HashLife."""

import os
import random
import shlex
import statistics
import sys
from pathlib import Path
from unittest import mock

from harness import ask, call, evolve, life, process, row, soup, table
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

# Where the search for a long enough run starts, to save time. Any other pattern starts at 2**4.
FIRST_POWERS = {
    "0hd-demonoid-gun": 21,
    "camelship-p3948264": 23,
    "caterpillar": 7,
    "centipede": 11,
    "gemini": 17,
    "hex-3digit-7seg": 19,
    "mersenne-44497": 30,
    "pi": 30,
    "waterbear": 12,
}
LEAST_SECONDS = 5
COLUMNS = "Pattern", "Steps", "lifestore", "bgolly", "Ratio"


def state_of(name):
    return f"{soup(1536)} --edges open" if " " in name else f"--file {gollys(name)}"


def by_golly(file, power):
    """The cost of a jump in bgolly, and the population that it reaches."""
    jump = f"bgolly -a HashLife -M 4000 -i {2**power} -m {2**power} {shlex.quote(str(file))} >out"
    cost = process("sh", "-c", jump, runs=1)
    return cost, int(Path("out").read_text().split()[-1].replace(",", ""))


def race(name, state, power, theirs=None):
    """Prints both costs for one jump, which have to reach one population. Gives their ratio."""
    ours = evolve(state, f"--steps {2**power} --jump", runs=2)
    if theirs is None:
        if " " in name:
            life("show --gen 0 -o in.rle", runs=1)
        theirs = by_golly("in.rle" if " " in name else gollys(name), power)
    golly, population = theirs
    if population != ask("info")["population"]:
        sys.exit(f"The runs of {name} differ.")
    ratio = golly.seconds / ours.seconds
    costs = (f"{each.seconds:.1f} s, {each.megabytes:,.0f} MB" for each in (ours, golly))
    row(name, f"2^{power}", *costs, f"{ratio:.1f}x")
    return ratio


def mean_row(which, ratios):
    row(f"{which}, in the geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.2f}x")


def far():
    table("Jumps of Golly's own patterns. The target is 3x", *COLUMNS)
    ratios = [race(name, state_of(name), power) for name, power in (TUNED_ON | OTHERS).items()]
    mean_row("Those not tuned on", ratios[len(TUNED_ON) :])
    mean_row("All", ratios)


def famous():
    """Each file in the folder $PATTERNS, for the first power of two that takes bgolly so long."""
    if "PATTERNS" not in os.environ:
        print("\nThe section `famous` needs the full path of a folder of patterns in $PATTERNS.")
        return
    table("Jumps of famous patterns. The target is 2.5x, and none under 1.2x", *COLUMNS)
    ratios = []
    for file in sorted(Path(os.environ["PATTERNS"]).iterdir()):
        name = file.name.partition(".")[0]
        for power in range(FIRST_POWERS.get(name, 4), 60):
            if (theirs := by_golly(file, power))[0].seconds >= LEAST_SECONDS:
                ratios.append(race(name, f"--file {shlex.quote(str(file))}", power, theirs))
                break
    mean_row("All", ratios)


def jump_costs():
    heading("What HashLife costs")
    for rule, side, steps in ("B34/S34", 512, 6000), ("B3/S23", 2048, 6000), ("B2/S", 16, 3000):
        grid = Pattern.random((side, side), seed=3).place(edges="open", rule=rule)
        choosing = call(lambda: grid.step(steps), runs=2)  # noqa: B023
        with mock.patch("lifestore.native.hashlife.policy._FEWEST_STEPS", steps + 1):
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
    small = life("show -o out.rle", runs=1).megabytes
    for mebibytes in 256, 1024:
        options = f"--steps {4 * 2**21} --jump --memory {mebibytes}M"
        peak = evolve(state_of(name), options, runs=1).megabytes
        work = f"The demonoid with `--memory {mebibytes}M`, against a quarter more plus `show`"
        compare(work, peak, 1.25 * mebibytes * 2**20 / 1e6 + small, "MB", at_most=1)
