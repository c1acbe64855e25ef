"""All that tests take from inside the package, so that moving a module changes only this file.

Tests describe behaviour through the public names. They come here only to turn a limit down, to
choose a way of stepping that users cannot choose, or to drive the command line and the player.
"""

# ruff: noqa: F401

from lifestore.analysis.objects import clusters
from lifestore.analysis.objects.named_objects import by_apgcode, names
from lifestore.analysis.predecessors import search as predecessor_search
from lifestore.cli import run_progress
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
from lifestore.engine.grid import digest_of, holds_tree
from lifestore.engine.rule_names import named_rules
from lifestore.formats.world_options import by_options
from lifestore.history.events import Created, Cycled, Edited, EditNote, Evolved, Forked, Setup
from lifestore.native import machine_code, policy, stepper
from lifestore.native.hashlife import policy as hashlife_policy
from lifestore.native.hashlife import table as hashlife
from lifestore.storage import codec
from lifestore.storage.codec import Packed
from lifestore.storage.tables import metadata
from lifestore.surveys import own_starts, start_and_resume
from lifestore.surveys.collisions import Meetings, collisions
from lifestore.surveys.compiled.settling import KERNEL, UNDECIDED, ends_of
from lifestore.surveys.soup_fates import MOST_CELLS, fates_of
from lifestore.surveys.starts import Listed, Starts
from lifestore.worlds import evolving, recomputing, recording, skipping, thinning
