"""Worlds that are stepped whole, beside `bgolly` and beside a plain torus."""

import sys

from harness import ask, evolve, life, process, soup
from targets import compare, heading

from lifestore import read_pattern

SIDE, STEPS = 1024, 2000
RULES = [
    f"B3/S23:T{SIDE}+7,{SIDE}",
    f"B3/S23:K{SIDE}*,{SIDE}",
    f"B3/S23:C{SIDE},{SIDE}",
    f"B3/S23:S{SIDE}",
    f"B017/S1:T{SIDE},{SIDE}",
    f"B0123478/S01234678:K{SIDE}*,{SIDE}",
]


def by_golly(rule):
    """Its seconds for the run that lifestore has just made, once both have the same population."""
    life("show --gen 0 -o in.rle", runs=1)
    cost = process("bgolly", "-q", "-q", "-m", str(STEPS), "-o", "out.rle", "in.rle", runs=1)
    if read_pattern("out.rle").population != ask("info")["population"]:
        sys.exit(f"The runs under {rule} differ.")
    return cost.seconds


def surfaces():
    heading(f"A {SIDE}x{SIDE} soup, {STEPS:,} generations. lifestore stores all, and bgolly none")
    for rule in RULES:
        ours = evolve(f"{soup(SIDE)} --rule {rule}", f"--steps {STEPS}")
        compare(f"`{rule}`", ours.seconds, by_golly(rule), at_least=2)
    cylinder, torus = (
        evolve(f"{soup(SIDE)} --edges {edges}", f"--steps {STEPS}")
        for edges in ("cylinder", "wrap")
    )
    compare(
        "A cylinder, which Golly lacks, against a torus",
        cylinder.seconds,
        torus.seconds,
        at_most=1.5,
    )
