"""A bit flips or a sector is zeroed, in any kind of page, in a store of any release.

By default each test tries a few cases. With LIFE_FLIPS=20 it tries every case 20 times, and today's
store has tables of several pages. `--junitxml` records how each repair ended.
"""

import os
import random
import re
import sqlite3
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import pytest
from internals import application
from sqlite_pages import pages_by_kind
from support import CHECKOUT, python, sql
from typer.testing import CliRunner

from lifestore import LifeError, Pattern, Store

APP = application()
TRIES = int(os.environ.get("LIFE_FLIPS", "0"))
RELEASED = {
    release: (CHECKOUT / "tests" / "releases" / release / "worlds.db").read_bytes()
    for release in ("1.0.0", "2.0.0", "3.0.0", "4.0.0")
}
SECTORS = {"512 zeros": 512, "4096 zeros": 4096}


# The sound stores


def fill(store):
    steps, soups, extras = (70, 300, 110) if TRIES else (3, 4, 0)
    store.create("large", Pattern.random("280x280", seed=2))  # Its cells overflow a page.
    for seed, name in enumerate(["soup", "other"]):
        world = store.create(name, Pattern.random("16x16", seed=seed))
        world.evolve(3)
        world.edit(alive=[(3, 9), (4, 9), (5, 9)])
        world.evolve(steps)
        world.tag(f"early-{name}", 2)
    dots = store.create("dots", "o", size="500x8")
    for number in range(extras):
        dots.edit(alive=[(3 * number, 5)])
        dots.tag(f"edit-{number}-".ljust(60, "x"))
    fork = store["soup"].fork("fork", 4)
    fork.evolve(3)
    fork.tag("late", 6)
    store.create("cycle", "ooo", size="5x5").evolve(20)
    store.survey("soups", soups, size="8x8", density=[0.3, 0.5], steps=40)
    store.survey("list", starts=["ooo", "oo/oo", "oo/o."], steps=40)
    store.use("other")


class Sound(NamedTuple):
    data: bytes
    truth: dict
    childless: list
    is_migrated: bool


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    @cache
    def of(release):
        path = tmp_path_factory.mktemp("sound") / "worlds.db"
        if release in RELEASED:
            path.write_bytes(RELEASED[release])
        else:
            with Store(path) as store:
                fill(store)
        data = path.read_bytes()
        with Store(path) as store:
            truth = {fact: look_up(store, fact) for fact in facts_of(store)}
            forks = [store[name].info().forked_from for name in store.names()]
            childless = sorted(set(store.names()) - {fork[0] for fork in forks if fork})
        return Sound(data, truth, childless, is_migrated=path.read_bytes() != data)

    return of


# What a store holds


class Fact(NamedTuple):
    kind: str
    owner: str
    detail: object = None


def facts_of(store):
    yield Fact("current", store.world().name)
    for survey in store.surveys():
        yield Fact("survey", survey.name)
    for name in store.names():
        world = store[name]
        yield from (Fact(kind, name) for kind in ("latest", "log", "tags"))
        info = world.info()
        inherited = store[info.forked_from[0]].info().tags if info.forked_from else {}
        own = info.tags.items() - inherited.items()
        yield from (Fact("tag", name, label) for label, _ in sorted(own))
        # Some worlds have far too many generations to read them all.
        ends = [entry.generation for entry in world.log()]
        chosen = {*range(min(ends[-1], 40 if TRIES else 2)), *ends[:8], ends[-1]}
        yield from (Fact("generation", name, number) for number in sorted(chosen))


def look_up(store, fact):
    kind, name, detail = fact
    match kind:
        case "current":
            return store.world().name
        case "survey":
            survey = store.survey(name)
            return list(survey), survey.wanted, survey.objects
        case "latest":
            return store[name].info().generation
        case "log":
            return [without_names(entry) for entry in store[name].log()]
        case "tags":
            return store[name].info().tags
        case "tag":
            return store[name].number(detail)
        case "generation":
            [generation] = store[name].replay(detail, detail)
            return generation.grid, list(store[name].stats(detail, detail))


def without_names(entry):
    """A tag is a fact of its own, and a parent may come back under another name."""
    names = ("tags", "source") if entry.kind == "forked" else ("tags",)
    details = {key: value for key, value in entry.details.items() if key not in names}
    return entry.kind, entry.generation, entry.time, details


def is_part(kind, found, right):
    match kind:
        case "current":
            return True
        case "survey":
            return all(soup in right[0] for soup in found[0])
        case "latest":
            return found <= right
        case "log":
            # A command that made several events may be cut between them.
            *before, (kind, generation, time, _) = found
            whole = right[len(before)]
            is_cut = (kind, time) == (whole[0], whole[2]) and generation <= whole[1]
            return before == right[: len(before)] and is_cut
        case "tags":
            return found.items() <= right.items()
    return False


def lost_in(store, truth, may_be_cut):
    """The facts that are refused or cut short. None may be false."""
    lost = set(truth)
    for fact, right in truth.items():
        with suppress(LifeError):
            found = look_up(store, fact)
            if found == right:
                lost.remove(fact)
            else:
                # No reader can tell a tag that has vanished from one that never was.
                assert may_be_cut or fact.kind == "tags", f"{fact} is read wrongly"
                assert is_part(fact.kind, found, right), f"{fact} is false"
    return lost


def assert_nothing_is_invented(store, whole):
    """A world that lost its name has to be the start of one that there was."""
    logs = {fact.owner: log for fact, log in whole.items() if fact.kind == "log"}
    for name in set(store.names()) - logs.keys():
        assert re.fullmatch(r"recovered-\d+", name)
        found = look_up(store, Fact("log", name))
        assert any(is_part("log", found, log) for log in logs.values())
    assert all(Fact("survey", survey.name) in whole for survey in store.surveys())


# The damage


class Case(NamedTuple):
    release: str
    damage: str
    page: str
    seed: int

    def __str__(self):
        return "-".join(map(str, self)).replace(" ", "_")


def kinds_of_page(release):
    if release in RELEASED:
        return sorted(pages_by_kind(RELEASED[release]))
    kinds = kinds_of_page("4.0.0")  # Today's store is not made yet, but it has the same tables.
    return sorted({*kinds, "overflow", *(kind.replace("leaf", "interior") for kind in kinds)})


def cases(sample):
    every = [
        Case(release, damage, page, seed)
        for release in ("today", *RELEASED)
        for page in kinds_of_page(release)
        for damage in ("bit", *SECTORS)
        for seed in range(TRIES or 1)
    ]
    if not TRIES:
        in_small_stores = [case for case in every if "interior" not in case.page]
        every = random.Random(sample).sample(in_small_stores, sample)
    return pytest.mark.parametrize("case", every, ids=str)


def damaged(data, case):
    pages = pages_by_kind(data).get(case.page) or pytest.skip("The store has no such page.")
    chance, data = random.Random(str(case)), bytearray(data)
    at = chance.choice(chance.choice(list(chance.choice(pages).values())))
    if size := SECTORS.get(case.damage):
        start = at - at % size
        data[start : start + size] = bytes(size)
    else:
        data[at] ^= 1 << chance.randrange(8)
    return bytes(data)


def knowable(truth, case):
    """Before 3.0.0 some rows had no checksum, so one that is altered looks as good as any."""
    if case.release not in ("1.0.0", "2.0.0") or case.damage != "bit":
        return truth
    unguarded = {"current_world leaf": ("current",), "tags leaf": ("tag", "tags")}
    kinds = ("survey",) if case.page.startswith("survey") else unguarded.get(case.page, ())
    return {fact: right for fact, right in truth.items() if fact.kind not in kinds}


# The repair

# The start of the name of each table whose rows a fact needs.
TABLES = {"current": "current|world", "survey": "survey", "tag": "tag|world|event"}
TABLES["tags"] = TABLES["tag"]


def is_reported(fact, problems):
    tables = TABLES.get(fact.kind, "world|event")
    return any(
        repr(fact.owner) in problem
        or (fact.kind == "tag" and repr(fact.detail) in problem)
        or (re.search(r"\bmay\b", problem) and re.search(tables, problem))
        for problem in problems
    )


def kept_beside(db):
    """The bytes of the damaged files that were kept. No other file may be there."""
    others = [path for path in db.parent.iterdir() if path != db]
    assert all(path.name.startswith(db.name) and "damaged" in path.name for path in others), others
    return {path.read_bytes() for path in others}


def is_sound(store):
    return all(verdict.sound for verdict in store.verify())


def repair(db, truth, whole):
    """Says how a repair ended. `truth` is what must not go unreported, out of the `whole`."""
    before = db.read_bytes()
    try:
        with Store(db) as store:
            unsound = [verdict for verdict in store.verify(repair=True) if not verdict.sound]
    except LifeError as error:
        if db.read_bytes() != before:
            pytest.fail("The repair changed the store, and then failed.")
        unsound = [error]
    kept = kept_beside(db)
    assert kept <= {before}, "A kept file is not the damaged one."
    if unsound and db.read_bytes() == before:
        return "unchanged"

    with Store(db) as store:
        assert is_sound(store), unsound
        lost = lost_in(store, truth, may_be_cut=True)
        problems = [f"{verdict.world!r} {verdict.problem}" for verdict in unsound]
        # A list of tags is short because one of them is lost, and that one has to be reported.
        silent = {fact for fact in lost if fact.kind != "tags" and not is_reported(fact, problems)}
        assert not silent, problems
        assert kept or not (lost or unsound), "The damaged file was not kept."
        assert_nothing_is_invented(store, whole)
        store.create("afterwards", "ooo").evolve(1)
    assert kept_beside(db) == kept
    if lost:
        return "loss reported"
    return "all back, with a warning" if unsound else "all back"


def run(line):
    """The command may fail, but not with a traceback."""
    return CliRunner().invoke(APP, line.split(), catch_exceptions=False)


def test_every_kind_of_page_in_todays_store_has_its_cases(sound):
    kinds = pages_by_kind(sound("today").data).keys()
    assert "overflow" in kinds
    assert kinds <= set(kinds_of_page("today"))


@pytest.mark.parametrize("release", ["today", *RELEASED] if TRIES else ["today"])
def test_a_sound_store_is_all_there_after_a_repair(sound, db, release):
    good = sound(release)
    db.write_bytes(good.data)
    assert repair(db, good.truth, good.truth) == "all back"
    assert not kept_beside(db)


@cases(sample=6)
def test_reading_gives_the_truth_or_an_error_and_changes_nothing(sound, db, case):
    good = sound(case.release)
    db.write_bytes(before := damaged(good.data, case))
    run("list")
    if good.is_migrated:
        before = db.read_bytes()
    for line in "show", "log", "verify":
        run(line)
    with suppress(LifeError), Store(db) as store:
        lost_in(store, knowable(good.truth, case), may_be_cut=False)
    assert db.read_bytes() == before
    assert not kept_beside(db)


@cases(sample=9)
def test_a_repair_brings_all_back_or_reports_the_loss_or_changes_nothing(
    sound, db, case, record_property
):
    good = sound(case.release)
    db.write_bytes(damaged(good.data, case))
    record_property("outcome", repair(db, knowable(good.truth, case), good.truth))


WRITES = [
    lambda store, name: store.remove(name),
    lambda store, name: store.create(name, "ooo", replace=True),
    lambda store, name: store[name].evolve(1),
    lambda store, name: store[name].tag("fresh", 0),
]


@cases(sample=4)
def test_a_write_to_one_world_loses_nothing_else(sound, db, case, record_property):
    good, chance = sound(case.release), random.Random(f"write {case}")
    db.write_bytes(damaged(good.data, case))
    write, name = chance.choice(WRITES), chance.choice(good.childless)
    with suppress(LifeError), Store(db) as store:
        write(store, name)
    assert not kept_beside(db)
    others = {
        fact: right
        for fact, right in knowable(good.truth, case).items()
        if fact.owner != name and fact.kind != "current"
    }
    record_property("outcome", repair(db, others, good.truth))


# Killing

KILLED = 9
DIE_AT = f"""
import os, sys
from sqlalchemy import Engine, event
from lifestore.__main__ import main

counted, last = sys.argv[1], int(sys.argv[2])
folder, count = os.path.dirname(os.environ["LIFE_DB"]), 0

def step(kind):
    global count
    if kind == counted:
        count += 1
        os.write(1, b"<step>")
        if count == last:
            os._exit({KILLED})

@event.listens_for(Engine, "after_cursor_execute")
def executed(connection, cursor, statement, *_):
    if statement.startswith("BEGIN"):  # With no cache, unfinished work reaches the file.
        cursor.connection.execute("PRAGMA cache_size = 1")
    step("statement")

@sys.addaudithook
def audited(name, arguments):
    is_operation = name in ("open", "sqlite3.connect") or name.startswith(("os.", "shutil."))
    if is_operation and any(os.path.basename(folder) in str(each) for each in arguments):
        step("file")

sys.argv = ["life", "verify", "--repair"]
main()
"""


@pytest.fixture(scope="module")
def mendable(sound, tmp_path_factory):
    """A store that needs a salvage and loses nothing by it, and how many steps that takes."""

    @cache
    def of(release, counted):
        data = bytearray(sound(release).data)
        header = pages_by_kind(data)["snapshots_by_digest leaf"][0]["header"]
        data[header.start : header.start + 512] = bytes(512)
        path = tmp_path_factory.mktemp("counting") / "worlds.db"
        path.write_bytes(data)
        return bytes(data), python(DIE_AT, counted, "0", LIFE_DB=str(path)).count("<step>")

    return of


@pytest.mark.parametrize("seed", range(TRIES or 1))
@pytest.mark.parametrize("counted", ["file", "statement"] if TRIES else ["file"])
@pytest.mark.parametrize("release", ["today", *RELEASED] if TRIES else ["today"])
def test_a_killed_repair_leaves_the_old_store_or_the_new_one(
    sound, mendable, db, release, counted, seed, record_property
):
    truth = sound(release).truth
    before, steps = mendable(release, counted)
    db.write_bytes(before)
    # The store is replaced near the end, so half of the kills come there.
    first = 1 if seed % 2 else max(1, steps - 8)
    last = random.Random(f"{release} {counted} {seed}").randint(first, steps)
    python(DIE_AT, counted, str(last), code=KILLED)

    with suppress(sqlite3.DatabaseError):
        sql(db, "PRAGMA schema_version")  # Any reader rolls back an unfinished transaction.
    is_old = db.read_bytes() == before
    record_property("outcome", "the old store" if is_old else "the new store")
    with Store(db) as store:
        if not is_old:
            assert before in {path.read_bytes() for path in db.parent.glob(f"{db.name}*damaged*")}
            assert is_sound(store)
        assert all(verdict.sound for verdict in store.verify(repair=True))
        assert not lost_in(store, truth, may_be_cut=False)
    assert kept_beside(db) == {before}
