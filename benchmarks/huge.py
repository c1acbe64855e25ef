"""Generations with more cells than memory could list: reaching them, and reading them."""

import re
import subprocess
import sys

from harness import ask, evolve, fresh, life, row, table
from targets import compare, gollys, heading

from lifestore.text import figure

GOLLYS_SECONDS = 10
# The last power of two within the limit on generations, which is 10^18.
LAST_POWER = 59
GUN = "--pattern gosper-gun"


def gollys_reach(path):
    """The last power of two that bgolly reaches in its time, its population, and the seconds."""
    options = "-a", "HashLife", "-M", "4000", "-b", "-2", "-m", str(2**LAST_POWER)
    command = "timeout", str(GOLLYS_SECONDS), "bgolly", *options, path
    output = subprocess.run(command, capture_output=True, text=True).stdout
    # Each step prints "seconds generation", and then "seconds pop population".
    steps = re.findall(r"(\d+)\n(\S+) pop (\d+)\n", output.replace(",", ""))
    generation, seconds, population = steps[-1]
    return int(generation), int(population), float(seconds)


def reach():
    title = f"One jump, to where `bgolly` gets in {GOLLYS_SECONDS} s"
    table(title, "Pattern", "Generation", "Population of both", "lifestore", "bgolly", "Memory")
    for folder in "HashLife", "Breeders":
        for path in sorted(gollys(folder).iterdir()):
            generation, population, seconds = gollys_reach(path)
            ours = evolve(f"--file {path}", f"--steps {generation} --jump", runs=1)
            if ask("info")["population"] != population:
                sys.exit(f"The runs of {path.name} differ.")
            costs = f"{ours.seconds:.2f} s", f"{seconds:.2f} s", f"{ours.megabytes:.0f} MB"
            row(path.name, f"2^{generation.bit_length() - 1}", figure(population), *costs)


def huge():
    heading("Generations of any size")
    fresh("")
    small = life("show", runs=9).seconds
    breeder = f"--file {gollys('breeder.lif')}"
    for name, state in ("A gun", GUN), ("A breeder", breeder):
        evolve(state, "--steps 1e18 --jump", runs=1)
        for options in "-o out.png", "-o out.mc", "--region 0,0,200x100":
            work, cost = f"{name} at 10^18, `show {options}`", life(f"show {options}")
            compare(f"{work}, against a small command", cost.seconds, small, at_most=2)
            compare("Its memory", cost.megabytes, 200, "MB", at_most=1)

    for steps, options in (200_000, "--step 10000"), (2**40, "--log"):
        jump = evolve(breeder, f"--steps {steps} --jump").seconds
        work = f"`stats {options}` of a breeder at {steps:,}, against the jump"
        compare(work, life(f"stats {options} --csv").seconds, jump, at_most=2)

    default = evolve(GUN, "--steps 1e12", runs=1)
    compare("A gun, `evolve --steps 1e12` with no option", default.seconds, 30, at_most=1)
    compare("Its memory", default.megabytes, 600, "MB", at_most=1)
