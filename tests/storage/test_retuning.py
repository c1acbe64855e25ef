"""What was stored means the same, however the searches, caches and cost models are tuned."""

import importlib
import io
import pkgutil
import shutil

import pytest
from internals import recompute_in_small_portions
from support import CHECKOUT, dumped

import lifestore
from lifestore import Store

RELEASES = CHECKOUT / "tests" / "releases"
FILES = sorted(path.relative_to(RELEASES).as_posix() for path in RELEASES.glob("*/*"))

# Every private number of these packages counts as tuning, so that a new one is not overlooked.
PACKAGES = "engine", "native", "analysis", "history", "storage.reader", "worlds"
SHARED = "FIRST_LOOK", "MAX_CELLS", "MOST_WATCHED", "THINNING_BYTES"
# These are no tuning: the stored format fixes them, or the layout of some bits, or a proof.
FIXED = {
    "analysis.objects.components": "_FAR",
    "analysis.objects.splitting": "_NEXT_BIT _BLOCK_MASK",
    "analysis.fate.moving_boxes": "_ROUNDING _RELATIVE_ROUNDING",
    "analysis.fate.settling": "_MOST_PERIODS _MOST_CELLS",
    "analysis.predecessors.clauses": "_DEAD _ALIVE",
    "engine.rule_text": "_LONGEST",
    "engine.muxes": "_FIRST_FREE",
    "engine.stepping": "_SHORT_RUN",
    "history.names": "_LONGEST",
    "native.cones": "_LOWEST_LEVEL",
    "native.hashlife.table": "_HALF _CACHE_LINE _CHUNKS_IN_THE_INDEX _MOST_THREADS _FIRST_WALKERS",
    "engine.tree": "_LEVELS_OF_INT64 _OURS _THEIRS",
    "native.compiler": "_CHECKSUM_BYTES",
    "native.machine_code": "_MOST_KEPT",
    "worlds.editing": "_NO_ID_YET",
    "worlds.recomputing": "_MOST_ROWS _MOST_STEPS",
}
ONLY_FOR_THE_COMPILER = "_kernel", ".jit"


def constants():
    for found in pkgutil.walk_packages(lifestore.__path__, "lifestore."):
        place = found.name.removeprefix("lifestore.")
        if not place.startswith(PACKAGES) or place.endswith(ONLY_FOR_THE_COMPILER):
            continue
        module = importlib.import_module(found.name)
        for name, value in vars(module).items():
            if (name[0] == "_" or name in SHARED) and type(value) in (int, float):
                yield (place, name), (module, name, value)


def tuning_constants():
    found = dict(constants())
    fixed = {(place, name) for place, names in FIXED.items() for name in names.split()}
    assert not fixed - found.keys(), "These have moved or gone, so FIXED is out of date."
    assert not set(SHARED) - {name for _, name in found}, "SHARED is out of date."
    return [constant for key, constant in found.items() if key not in fixed]


def contents(file, path):
    """Some early and late generations of each world in a file, once it has been verified."""
    is_store = file.endswith(".db")
    with Store(shutil.copy(RELEASES / file, path) if is_store else path) as store:
        worlds = list(store) if is_store else [store.load(RELEASES / file)]
        assert all(verdict.sound for world in worlds for verdict in store.verify(world.name))
        return [
            (world.info().lifespan, [world[world.generation // n].grid for n in (1, 2, 7, 10**4)])
            for world in worlds
        ]


@pytest.mark.parametrize("file", FILES)
def test_every_release_reads_and_verifies_with_every_constant_changed(file, monkeypatch):
    expected, usual = contents(file, "usual.db"), tuning_constants()
    for factor in 1 / 16, 16:
        for module, name, value in usual:
            changed = value * factor if isinstance(value, float) else max(int(value * factor), 1)
            monkeypatch.setattr(module, name, changed)
        assert contents(file, f"retuned-{factor}.db") == expected


@pytest.mark.parametrize("every", [1, 3])
def test_an_event_that_is_too_large_to_hold_at_once_loads_and_is_repaired(
    store, tamper, monkeypatch, every
):
    world = store.create("soup", lifestore.Pattern.random("200x200", seed=1))
    world.evolve(700, every=every)
    recompute_in_small_portions(monkeypatch)
    loaded = store.load(io.BytesIO(dumped(world)), "loaded")
    assert [generation.grid for generation in loaded] == [generation.grid for generation in world]
    tamper("DELETE FROM snapshots WHERE generation IN (3, 699) AND world_id = 2")
    assert [verdict.damaged for verdict in store.verify(repair=True)] == [[], [3, 699]]
    assert [verdict.damaged for verdict in store.verify()] == [[], []]
