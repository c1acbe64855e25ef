"""One bit of the file flips, in a row of any table or index.

LIFE_FLIPS=20 tries each kind of flip 20 times, in a store whose tables take several pages.
"""

import os
import random
import shutil
from contextlib import suppress

import pytest
from internals import metadata
from support import sql

from lifestore import DamageError, NotFoundError, Pattern, Store

TRIES = int(os.environ.get("LIFE_FLIPS", "1"))
STEPS, SOUPS = (3, 6) if TRIES == 1 else (70, 300)
PARENTS = {"soup": None, "other": None, "fork": "soup"}
SURVEYS = "soups", "list", "more"
TABLES = [name for name in metadata.tables if name != "write_permit"]
WITH_INDEX = "worlds", "surveys", "tags", "events", "snapshots"
INDEXES = ["events_by_generation", "snapshots_by_digest"]
INDEXES += [f"sqlite_autoindex_{name}_1" for name in WITH_INDEX]
# A world's head, its events and a survey's starts cannot be computed again.
MAY_BE_LOST = "worlds", "events", "survey_starts"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("sound") / "worlds.db") as store:
        for seed, name in enumerate(["soup", "other"]):
            world = store.create(name, Pattern.random("16x16", seed=seed))
            world.evolve(3)
            world.evolve(STEPS)
            world.tag("early", 2)
        store["soup"].fork("fork", 4).evolve(3)
        store["fork"].tag("late", 6)
        store.survey("soups", SOUPS, size="8x8", density=[0.3, 0.5], steps=40)
        store.survey("list", starts=["ooo", "oo/oo", "oo/o."], steps=40)
        store.survey("more", 4, size="8x8", steps=40)
        yield store.path, {name: contents(store, name) for name in (*PARENTS, *SURVEYS)}


def contents(store, name):
    if name in SURVEYS:
        survey = store.survey(name)
        return survey.wanted, list(survey), survey.objects
    world = store[name]
    return [each.grid for each in world], list(world.stats()), world.log(), world.info().tags


# The layout is that of https://www.sqlite.org/fileformat2.html.
TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF = 5, 10, 13


def varint(data, at):
    """A number, and where it ends."""
    value = 0
    while data[at] & 0x80:
        value, at = value << 7 | data[at] & 0x7F, at + 1
    return value << 7 | data[at], at + 1


def fields(data, page):
    """For each row under a page, where its rowid, its types and each of its values are."""
    start = (page - 1) * int.from_bytes(data[16:18])
    kind, cells = data[start], int.from_bytes(data[start + 3 : start + 5])
    is_leaf = kind in (INDEX_LEAF, TABLE_LEAF)
    pointers = start + (8 if is_leaf else 12)
    if not is_leaf:
        yield from fields(data, int.from_bytes(data[start + 8 : pointers]))
    for pointer in range(pointers, pointers + 2 * cells, 2):
        at = start + int.from_bytes(data[pointer : pointer + 2])
        if not is_leaf:
            yield from fields(data, int.from_bytes(data[at : (at := at + 4)]))
        if kind == TABLE_BRANCH:
            continue
        _, at = varint(data, at)
        rowid = range(at, varint(data, at)[1] if kind == TABLE_LEAF else at)
        length, at = varint(data, rowid.stop)
        types = range(at, end := rowid.stop + length)
        values = []
        while at < types.stop:
            code, at = varint(data, at)
            width = (code - 12) // 2 if code >= 12 else [0, 1, 2, 3, 4, 6, 8, 8, 0, 0][code]
            values.append(range(end, end := end + width))
        yield rowid, types, values


def flip(db, tree, part, chance):
    data = bytearray(db.read_bytes())
    [(page,)] = sql(db, f"SELECT rootpage FROM sqlite_master WHERE name = '{tree}'")
    rowid, types, values = chance.choice(list(fields(data, page)))
    places = {"key": [rowid, *values[:3]], "value": values, "type": [types]}[part]
    # The eighth bit of a rowid or a type would change its length, and with that the page's layout.
    chosen = chance.choice([place for place in places if place] or [types])
    data[chance.choice(chosen)] ^= 1 << chance.randrange(7 if chosen in (rowid, types) else 8)
    db.write_bytes(data)
    return chosen is not types


def lost_in(store, truth):
    """What is not as it was has to be refused, and never read wrongly."""
    lost = set(truth)
    for name, right in truth.items():
        with suppress(DamageError, NotFoundError):
            assert contents(store, name) == right
            lost.remove(name)
    return lost


@pytest.mark.parametrize("seed", range(TRIES))
@pytest.mark.parametrize("part", ["key", "value", "type"])
@pytest.mark.parametrize("tree", TABLES + INDEXES)
def test_after_a_repair_all_is_as_it_was_or_reported(
    sound, db, store, tree, part, seed, record_property
):
    path, truth = sound
    shutil.copy(path, db)
    is_readable = flip(db, tree, part, random.Random(f"{tree} {part} {seed}"))
    reported = [verdict for verdict in store.verify(repair=True) if not verdict.sound]
    lost = lost_in(store, truth)
    record_property("outcome", "reported" if reported else "as it was")
    if is_readable:
        words = " ".join(f"{verdict.world!r} {verdict.problem}" for verdict in reported)
        assert all(repr(name) in words or repr(PARENTS.get(name, name)) in words for name in lost)
        assert tree in MAY_BE_LOST or not reported
    assert reported or not lost
    assert [verdict for verdict in store.verify(repair=True) if not verdict.sound] == reported
    store.remove(*(truth if is_readable else truth.keys() - lost | PARENTS.keys()))
    assert store.names() == []
    assert not is_readable or (store.surveys(), store.verify()) == ([], [])


@pytest.mark.parametrize("seed", range(TRIES))
@pytest.mark.parametrize("tree", TABLES + INDEXES)
def test_removal_needs_no_repair_and_takes_nothing_else(sound, db, store, tree, seed):
    path, truth = sound
    shutil.copy(path, db)
    chance = random.Random(f"{tree} {seed}")
    is_readable = flip(db, tree, "key", chance)
    doomed = chance.choice(["other", "fork"]), chance.choice(SURVEYS)
    store.remove(*doomed)
    reported = [verdict for verdict in store.verify(repair=True) if not verdict.sound]
    lost = lost_in(store, {name: right for name, right in truth.items() if name not in doomed})
    assert not set(doomed) & set(store.names())
    assert reported or not lost
    assert tree in MAY_BE_LOST or not is_readable or not reported
