"""Times the installed package. `make bench` runs every section, and `ONLY="a b"` just those."""

import contextlib
import os
import sys
import tempfile

if sys.platform != "linux":
    sys.exit("The benchmarks need Linux, to hold a process to one core and read its peak memory.")

from any_size import any_size
from boards import boards
from far import famous, far, jump_costs
from fates import fates
from first_run import first_run
from harness import fresh, soup
from huge import huge, reach
from others import commands, loops
from player import player, speeds
from predecessors import predecessors
from questions import questions
from regions import regions
from repairs import repairs
from scales import scales
from starts import starts
from surfaces import surfaces
from surveys import surveys
from targets import cliffs, engine, golly, rules, scaling

SECTIONS = {
    run.__name__: run
    for run in (
        golly,
        rules,
        surfaces,
        engine,
        boards,
        fates,
        far,
        famous,
        jump_costs,
        reach,
        huge,
        questions,
        any_size,
        regions,
        repairs,
        predecessors,
        surveys,
        starts,
        first_run,
        scaling,
        cliffs,
        commands,
        scales,
        loops,
        player,
        speeds,
    )
}

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    os.environ["LIFE_DB"] = "bench.db"
    os.environ.pop("LIFE_WORLD", None)
    fresh(soup(1024), 100)  # The kernel is compiled before anything is timed.
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
