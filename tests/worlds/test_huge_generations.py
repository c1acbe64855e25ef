"""Generations with too many cells, or cells too far away, to be taken one by one."""

import io
import json
import random
import sqlite3
from contextlib import closing

import pytest
from internals import limits, machine_code, save_a_jump_at_every_chance, thinning
from support import dumped, sql

from lifestore import (
    DamageError,
    InputError,
    LimitError,
    builtin_pattern,
    parse_pattern,
    render,
)

GUN = builtin_pattern("gosper-gun")
GUN_AT_THE_END = 166_666_666_666_666_713


def blocks(level):
    """A square of side 2**level, with a block and a blinker in every 8x8 cells."""
    nodes = [f"{n} {n - 3} {n - 3} {n - 3} {n - 3}" for n in range(4, level + 1)]
    return parse_pattern("\n".join(["[M2]", "**$**$$$$...***$", *nodes]))


@pytest.fixture
def gun(store):
    world = store.create("gun", GUN)
    world.evolve(10**18 - 30, jump=True)
    return world


def test_a_jump_to_the_last_generation_is_history_like_any_other(store, gun):
    assert gun.evolve(30).population == GUN_AT_THE_END
    assert gun.info().bytes < 100_000
    inside, early = gun[30 * 10**15 + 7], gun[307]
    assert inside.population == early.population + 5 * (10**15 - 10)
    assert inside.grid.cropped("0,0,60x60") == early.grid.cropped("0,0,60x60")
    assert inside.population - gun[inside.number - 1].population == inside.births - inside.deaths
    change = gun.diff()
    assert (change.born.population, change.died.population) == (
        gun.latest.births,
        gun.latest.deaths,
    )
    assert store.load(io.BytesIO(dumped(gun)), "again").latest.grid == gun.latest.grid
    assert all(verdict.sound for verdict in store.verify())


def test_a_slow_jump_is_saved_on_the_way_though_it_is_too_large_to_check_for_an_ending(
    store, monkeypatch
):
    world = store.create("gun", GUN)
    world.evolve(2**40, jump=True)
    save_a_jump_at_every_chance(monkeypatch)
    assert world.evolve(2**40, jump=True).population == GUN.place().step(2**41).population
    stored = sql(store.path, "SELECT generation FROM snapshots")
    assert any(2**40 < generation < 2**41 for (generation,) in stored)


def test_a_huge_generation_is_forked_edited_and_tagged(store, gun):
    far_away = (-(10**18), 10**18)
    fork = gun.fork("fork", 30 * 10**12, alive=[far_away], clear=["0,0,36x9"])
    fork.tag("stopped")
    assert far_away in fork["stopped"].grid
    fork.evolve(3000, jump=True)
    assert fork.latest.grid.cropped("0,0,700x700").is_empty
    fork.edit(restore=10**9)
    assert fork.latest.grid == gun[10**9].grid
    assert store.load(io.BytesIO(dumped(fork)), "again").latest.grid == fork.latest.grid
    assert all(verdict.sound for verdict in store.verify())


def through_doubles(dump):
    """As from `jq -S`, in a version that reads every number as a double."""

    def number(digits):
        return int(digits) if int(digits) <= 2**53 else float(digits)

    lines = (json.loads(line, parse_int=number) for line in dump.splitlines())
    return io.BytesIO("\n".join(json.dumps(line, sort_keys=True) for line in lines).encode())


def test_a_dump_survives_doubles_up_to_their_last_exact_generation_and_is_then_refused(store):
    world = store.create("gun", GUN)
    world.evolve(to=2**53, jump=True)
    world.tag("last")
    assert store.load(through_doubles(dumped(world)), "again")["last"].grid == world.latest.grid
    world.evolve(1)
    with pytest.raises(InputError, match=r"altered: line \d+ fails its checksum"):
        store.load(through_doubles(dumped(world)), "rounded")
    assert "rounded" not in store


def test_figures_past_64_bits_are_stored_exactly(store):
    world, squares = store.create("blocks", blocks(50)), 4**47
    world.evolve(1)
    world.edit(clear=[(0, -(2**50), 2**50, 2**51)])
    expected = [(7 * squares, 7 * squares, 0), (7 * squares, 2 * squares, 2 * squares)]
    expected.append((7 * squares // 2, 0, 7 * squares // 2))
    lines = dumped(world).splitlines()
    # A tool that reads every number as a double must not be able to round one.
    assert all(json.loads(line).get("population", 0) <= 2**53 for line in lines)
    for each in store["blocks"], store.load(io.BytesIO(b"\n".join(lines)), "loaded"):
        assert [row[1:4] for row in each.stats()] == expected
        assert [(g.population, g.births, g.deaths) for g in each] == expected
        assert each.info().population == each.log()[-1].details["population"] == expected[-1][0]
    assert all(verdict.sound for verdict in store.verify())


@pytest.mark.parametrize(
    "damage",
    [
        "large_figures = replace(large_figures, '1', '2')",
        "large_figures = NULL",
        "population = population - 1",
    ],
)
def test_a_damaged_large_figure_is_an_error_and_is_repaired(store, tamper, damage):
    store.create("blocks", blocks(50))
    tamper(f"UPDATE snapshots SET {damage}")
    with pytest.raises(DamageError, match="checksum"):
        store["blocks"][0]
    assert store.verify(repair=True)[0].sound
    assert store["blocks"][0].births == 7 * 4**47


def test_a_flipped_bit_in_a_stored_tree_never_gives_other_cells(store, tamper):
    grid = GUN.place().step(2**40)
    store.create("gun", grid)
    with closing(sqlite3.connect(store.path)) as connection:
        [(stored,)] = connection.execute("SELECT cells FROM snapshots")
    errors = 0
    for bit in random.Random(1).sample(range(8 * len(stored)), 20):
        damaged = (int.from_bytes(stored) ^ 1 << bit).to_bytes(len(stored))
        tamper("UPDATE snapshots SET cells = ?", damaged)
        try:
            assert store["gun"][0].grid == grid
        except DamageError:
            errors += 1
    assert errors > 15


def test_ships_escape_for_any_number_of_steps(store):
    world = store.create("r", "r-pentomino")
    info = world.evolve(10**18)
    assert (info.population, info.lifespan) == (116, 1103)
    assert world.latest.grid == world[0].grid.step(10**18)
    assert len(world.latest.cells) == 116
    assert store.verify()[0].sound


@pytest.mark.parametrize("every", [1, 7, 100])
@pytest.mark.parametrize("limit", [("MAX_TILES", 6), ("MAX_TILE_POSITION", 64)], ids=str)
def test_a_recording_that_outgrows_tiles_goes_on(store, monkeypatch, limit, every):
    numbers = range(0, 501, 25)
    expected = [(grid.cells, grid.population) for grid in map(GUN.place().step, numbers)]
    monkeypatch.setattr(limits, *limit)
    world = store.create("gun", GUN)
    world.evolve(500, every=every)
    assert store.verify()[0].sound
    grids = [store["gun"][number].grid for number in numbers]
    monkeypatch.undo()
    assert [(grid.cells, grid.population) for grid in grids] == expected


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("THINNING_BYTES", 2_000_000, "has written"),
        ("SECONDS_STORED_WHOLE", 0.01, "has over 10,000,000 steps"),
    ],
)
def test_with_no_option_a_run_thins_out_enough_to_get_to_its_end_and_says_why(
    store, monkeypatch, caplog, limit, value, reason
):
    monkeypatch.setattr(thinning, limit, value)
    world = store.create("gun", GUN)
    assert world.evolve(30 * 10**12).population == 36 + 5 * 10**12
    assert "stores one generation in 1,000,000,000,000." in caplog.text
    assert f"This run {reason}" in caplog.text
    assert world.info().bytes < 8_000_000


def test_a_run_that_gets_too_varied_keeps_its_history_so_far(store, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TREE_NODES", 400)
    world = store.create("gun", GUN)
    with pytest.raises(LimitError, match="too varied"):
        world.evolve(10**17, jump=True)
    assert world.generation >= 1024
    assert store.verify()[0].sound


def test_without_compiled_code_a_tree_is_read_but_not_stepped(store, gun, monkeypatch):
    expected = render(gun.latest, "mc")
    monkeypatch.setattr(machine_code, "can_run", lambda *_names: False)
    assert render(store["gun"].latest, "mc") == expected
    with pytest.raises(LimitError, match="HashLife needs compiled code"):
        store["gun"].evolve()
    assert gun.generation == 10**18 - 30


def test_a_macrocell_file_that_is_cut_off_anywhere_makes_no_world(store, gun):
    text = render(gun.latest, "mc")
    tenth_line = len("".join(text.splitlines(keepends=True)[:10]))
    for length in range(tenth_line, len(text) - 1, 97):
        with pytest.raises(InputError, match=r"cut off|earlier nodes"):
            store.create("cut", parse_pattern(text[:length]))
    assert store.names() == ["gun"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["4 1 2 0 0", "**$"], "earlier nodes"),
        ([f"{level} 0 0 0 {level - 3}" for level in range(4, 63)], r"limit of 2 x 10\^18"),
    ],
    ids=["refers forward", "too far"],
)
def test_a_macrocell_file_that_cannot_be_right_makes_no_world(store, lines, cause):
    with pytest.raises(InputError, match=cause):
        store.create("bad", "\n".join(["[M2]", "**$**$", *lines]))
    assert store.names() == []
