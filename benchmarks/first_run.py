"""The wait for the compiler, with nothing in the cache."""

import os
import shutil
from pathlib import Path
from unittest import mock

from harness import fresh, life, row, soup, table
from targets import gollys


def first_run():
    jobs = {
        "A large run": (soup(1024), "evolve --steps 1000"),
        "A jump": (f"--file {gollys('metapixel-galaxy.mc.gz')}", f"evolve --steps {2**20} --jump"),
        "A survey": ("", "survey s --soups 1000"),
    }
    table("The first run on a machine, in seconds", "Job", "First", "Later")
    with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(Path("cache").absolute())):
        for job, (state, line) in jobs.items():
            fresh(state)
            shutil.rmtree("cache", ignore_errors=True)
            first = life(line, runs=1).seconds
            fresh(state)
            row(job, f"{first:.1f}", f"{life(line, runs=1).seconds:.2f}")
