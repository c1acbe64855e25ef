"""A dump is input from a stranger, so valid checksums prove nothing about it."""

import copy
import io
import json
import os
import tempfile
from base64 import b64encode
from pathlib import Path

import pytest
import reference
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import GLIDER
from support import cells_by_generation, dump_lines, dumped, history_rows, with_right_checksums

from lifestore import Grid, InputError, Store, builtin_pattern, render


@pytest.fixture(scope="module")
def genuine():
    """The lines of a dump: created, evolved, cycled, edited and evolved."""
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder, "a.db")) as store:
        world = store.create("blinker", builtin_pattern("blinker"))
        world.evolve(10)
        world.edit(pattern=Grid(None, GLIDER), at=(9, 9))
        world.evolve(9, every=4)
        return dump_lines(world)[:-1]


def cells_blob(key, row_mask, *rest):
    raw = b"\1\0\0\0" + key.to_bytes(8, "little") + row_mask.to_bytes(8, "little") + bytes(rest)
    return b64encode(zstandard.compress(raw)).decode()


def forged(lines, changes):
    lines = copy.deepcopy(lines)
    for (*path, key), value in changes.items():
        fields = lines
        for part in path:
            fields = fields[part]
        fields[key] = value
    return io.BytesIO(with_right_checksums(lines))


FORGERIES = {
    "an escape as a symbol": {(1, "details", "symbols", 0): "\x1b]0;X\x07"},
    "an escape in a note": {(4, "details", "edit", "stamped"): "\x1b[31m"},
    "a seed that is text": {(1, "details", "origin", "seed"): "\x1b[31m"},
    "a period of zero": {(3, "details", "period"): 0},
    "a period that is not over yet": {(3, "details", "period"): 4},
    "a false period": {(3, "details", "period"): 1},
    "a false start": {(3, "details", "start"): 1, (3, "details", "period"): 1},
    "one huge event": {(5, "generation"): 10**12, (5, "details", "every"): 1},
    "one huge jump": {(5, "generation"): 10**12, (5, "details", "every"): 10**12},
    "a gap": {(5, "first"): 13, (5, "generation"): 21},
    "a forgotten edit": {(5, "since"): 0},
    "a second creation": {(4, "kind"): "created"},
    "a fork": {(1, "kind"): "forked", (1, "details", "parent"): 1},
    "steps within a cycle": {
        (4, "kind"): "evolved",
        (4, "details"): {"every": 1},
        (4, "cells"): None,
    },
    "a time with no zone": {(2, "time"): "0001-01-01T00:00:00"},
    "a figure that is a fraction": {(2, "population"): 3.0},
    "cells outside the world": {
        (1, "details", "width"): 2,
        (1, "details", "height"): 2,
        (1, "details", "edges"): "wrap",
    },
    "cells past the limit": {(1, "cells"): cells_blob(2**31 - 1, 1, 1, 7)},
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_history_that_lifestore_could_not_have_made_is_refused(store, db, genuine, forgery):
    store.create("kept")
    before = history_rows(db)
    with pytest.raises(InputError, match="The dump"):
        store.load(forged(genuine, FORGERIES[forgery]))
    assert (store.names(), history_rows(db)) == (["kept"], before)


def test_a_multiple_of_the_period_is_no_period(store):
    world = store.create("blinker", builtin_pattern("blinker"))
    world.evolve(10, every=10)
    lines = dump_lines(world)
    with pytest.raises(InputError, match="no cycle of period 4"):
        store.load(forged(lines, {(3, "details", "period"): 4}), "again")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_dump_with_its_keys_sorted_and_laid_out_anew_is_the_same_dump(store, indent):
    world = store.create("生命", Grid("9x9", GLIDER))
    world.edit(pattern=builtin_pattern("block"), at=(6, 6), restore=0)
    world.evolve(100)
    lines = [
        json.dumps(x, sort_keys=True, indent=indent, ensure_ascii=False) for x in dump_lines(world)
    ]
    with Store("other.db") as other:
        assert dumped(other.load(io.BytesIO("\n".join(lines).encode()))) == dumped(world)


def paths(value, path=()):
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    for key, part in parts:
        if key not in ("previous", "checksum", "digest", "cells"):
            yield (*path, key)
            if isinstance(part, dict | list):
                yield from paths(part, (*path, key))


VALUES = st.integers(-2, 24) | st.sampled_from(
    [
        *(10**9, 2**63, -(2**70), 0.5, 2.0, True, None, [], {}, [[]], {"every": 1}),
        *("", "7", "\x1b[2J", "é", "wrap", "B0/S", "B2/S", "9999-12-31T23:59:59-12:00"),
        *("created", "forked", "edited", "evolved", "cycled"),
    ]
)


@settings(max_examples=int(os.environ.get("FORGERIES", 150)))
@given(st.data())
def test_any_forged_dump_is_refused_or_is_a_true_and_harmless_history(store, life, genuine, data):
    places = st.sampled_from([path for path in paths(genuine) if path[0] and len(path) > 1])
    changes = data.draw(st.dictionaries(places, VALUES, min_size=1, max_size=2))
    try:
        world = store.load(forged(genuine, dict(sorted(changes.items(), key=lambda c: -len(c[0])))))
    except InputError:
        assert store.names() == []
        return
    generations = cells_by_generation(world)
    for number, generation in enumerate(world):
        assert (
            generation.edited
            or not number
            or generations[number] == reference.step(generations[number - 1])
        )
        assert "\x1b" not in render(generation) + render(generation, "rle")
    assert "\x1b" not in life("log").output + life("info").output + life("stats").output
    assert [verdict.sound for verdict in store.verify()] == [True]
    store.remove(world.name)
