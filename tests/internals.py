"""All that tests take from inside the package, so that moving a module changes only this file.

Tests describe behaviour through the public names. They come here only to turn a limit down, to
choose a way of stepping that users cannot choose, or to drive the command line and the player.
"""

# ruff: noqa: F401

import math

from lifestore.analysis.fate.census import of_fate
from lifestore.analysis.fate.look_ahead import Fate, Kind
from lifestore.analysis.objects import clusters
from lifestore.analysis.objects.named_objects import by_apgcode, names
from lifestore.analysis.predecessors import search as predecessor_search
from lifestore.cli.application import application
from lifestore.display.edit_map import save_edit_map
from lifestore.display.export import Format
from lifestore.display.page import limits as page_limits
from lifestore.display.page.document import framed
from lifestore.display.player.app import Player
from lifestore.display.player.playhead import Playhead
from lifestore.engine import Grid as PureGrid
from lifestore.engine import cells as cell_forms
from lifestore.engine import limits
from lifestore.engine.arrays import counts
from lifestore.engine.grid import digest_of, holds_tree, space_and_rule
from lifestore.engine.rule_names import named_rules
from lifestore.formats.world_options import by_options
from lifestore.history.events import Created, Edited, EditNote, Evolved, Forked, Setup
from lifestore.native import long_run, machine_code, policy, sat, stepper
from lifestore.native.hashlife import lengths
from lifestore.native.hashlife import policy as hashlife_policy
from lifestore.native.hashlife import table as hashlife
from lifestore.queries import diverge, summary
from lifestore.queries import fate as fate_query
from lifestore.storage import codec
from lifestore.storage.codec import Packed
from lifestore.surveys import own_starts, start_and_resume
from lifestore.surveys.collisions import Meetings, collisions
from lifestore.surveys.compiled.settling import KERNEL, UNDECIDED, ends_of
from lifestore.surveys.soup_fates import MOST_CELLS, fates_of
from lifestore.surveys.starts import Listed, Starts
from lifestore.worlds import evolving, recomputing, recording, skipping, thinning

# Each of these turns private thresholds down, so that a small case goes the way of a huge one.
# `patch` is a MonkeyPatch. No other file names a private threshold.


def compile_jobs(patch, always):
    """Every job is stepped by a kernel, or else none is."""
    patch.setattr(policy, "_LARGE_JOB", 0 if always else math.inf)


def give_up_on_growth_soon(patch):
    """The search for a proof of growth still goes far enough for a plain gun."""
    patch.setattr(fate_query, "LOOK_AHEAD", 2000)


def give_hashlife_time(patch, budget):
    patch.setattr(hashlife_policy.Budget, "_budget", budget)


def give_hashlife_every_job(patch):
    """All threads share each step, however short."""
    give_hashlife_time(patch, math.inf)
    patch.setattr(hashlife_policy, "_FEWEST_STEPS", 1)
    patch.setattr(hashlife, "_WORTH_SHARING", -1)


def skip_the_first_try(patch):
    patch.setattr(hashlife_policy, "_FIRST_TRY", 0)


def start_with_a_small_index(patch):
    patch.setattr(hashlife, "_FIRST_INDEX", 1 << 10)


def consider_trees(patch, above_tiles):
    patch.setattr(cell_forms, "_FEW_TILES", above_tiles)


def prefer_trees(patch):
    consider_trees(patch, above_tiles=0)
    patch.setattr(cell_forms, "_MUCH_SMALLER", 0)


def census_with_no_fate(grid):
    """As for a breeder after a long jump, whose cells are counted as they stand."""
    return of_fate(Fate(Kind.UNKNOWN, None, None, grid, 0))


def record_every_grid_as_huge(patch):
    patch.setattr(recording, "_HUGE_BYTES", 0)


def save_a_jump_at_every_chance(patch):
    patch.setattr(thinning, "COMMIT_SECONDS", 0)
    patch.setattr(skipping, "_SKIPPING_PER_ROW", 0)
    patch.setattr(long_run, "LONGEST_CALL", 20_000)
    patch.setattr(lengths, "_PATIENCE", 0)


def recompute_in_small_portions(patch):
    patch.setattr(recomputing, "_HELD_BYTES", 10_000)


def take_starts_in_small_chunks(patch):
    patch.setattr(start_and_resume, "_STARTS_AT_ONCE", 256)


def compare_worlds_with_little_work(patch, work):
    patch.setattr(diverge, "MOST_WORK", work)
    patch.setattr(diverge, "_WORK_BEFORE_SAMPLING", work // 8)
    patch.setattr(summary, "_MOST_SAMPLES", 8)
