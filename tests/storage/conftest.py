"""For the tests of a release, whose module names the folder of its files as `RELEASE`."""

import shutil

import pytest

from lifestore import Store


@pytest.fixture
def old(request):
    with Store(shutil.copy(request.module.RELEASE / "worlds.db", "old.db")) as store:
        yield store


@pytest.fixture(params=["store", "dump"])
def opened(request, old, store):
    """Gives a world from the store, or from its dump."""
    if request.param == "store":
        return old.world
    return lambda name: store.load(request.module.RELEASE / f"{name}.jsonl")
