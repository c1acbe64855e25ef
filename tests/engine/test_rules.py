"""Rules beyond B/S: with letters, hexagonal, von Neumann, and any table at all."""

import io
import pickle

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import cells_of
from support import as_map, dumped, grids

from lifestore import Grid, InputError, Pattern, Rule, parse_pattern, render


def table_of(lives):
    """From a function of a block's nine cells, in reading order."""
    return [lives(*(block >> 8 - n & 1 for n in range(9))) for block in range(512)]


@st.composite
def tables(draw):
    chance = np.random.default_rng(draw(st.integers(0, 10**6)))
    return [False, *(chance.random(511) < draw(st.sampled_from([0.2, 0.5])))]


def expected(grid, table, steps):
    cells = set(grid)
    for _ in range(steps):
        cells = reference.step_by_table(cells, grid.size, grid.edges, table)
    return cells


@settings(max_examples=80)
@given(tables(), st.data(), st.integers(1, 6))
def test_any_table_steps_as_the_reference_does_on_any_size_and_edge(
    either_path, table, data, steps
):
    grid = data.draw(grids(st.just(as_map(table))))
    assert set(grid.step(steps)) == expected(grid, table, steps)


@settings(max_examples=30)
@given(tables(), st.sampled_from([-3, 28, 61]), st.integers(1, 20))
def test_any_table_jumps_as_the_reference_does(hashed, table, place, steps):
    grid = Pattern.random("6x6", seed=steps).place(
        edges="open", rule=as_map(table), at=(place,) * 2
    )
    assert set(grid.step(steps)) == expected(grid, table, steps)


LIFE = table_of(lambda *cells: sum(cells) == 3 or (cells[4] and sum(cells) == 4))
DRIFT = as_map(table_of(lambda nw, n, ne, w, own, *rest: w))


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("tlife", "B3/S2-i34q"),
        ("b3_s4Q32ceakn", "B3/S2-i34q"),
        ("2-i34q/3", "B3/S2-i34q"),
        ("B2ceik/S", "B2-an/S"),
        ("B1-c/S2cekain", "B1e/S2"),
        ("B2cek/S3-cekai", "B2cek/S3jnqry"),
        # What Golly runs for a bare - and for a count that comes again.
        ("B2-3/S", "B23/S"),
        ("B3/S2-8-", "B3/S28"),
        ("B2-a2-c/S1", "B2-ac/S1"),
        ("B2a32c/S2", "B2ac3/S2"),
        ("B22-a/S2-a2", "B2-a/S2-a"),
        ("B22a/S2a2", "B2/S2a"),
        ("B2-a2a/S2a2-a", "B2/S"),
        ("B2-a2c/S2c2-a", "B2-a/S2c"),
        ("b2s43h", "B2/S34H"),
        ("S013/B2v", "B2/S013V"),
        ("B1e4e/S", "B1e4e/S"),
        (as_map(LIFE), "B3/S23"),
        (DRIFT, "MAPAP8A/w"),
        ("MAPAP8A/w==", "MAPAP8A/w"),
    ],
)
def test_equal_rules_are_equal_and_have_one_spelling(typed, canonical):
    rule = Rule.of(typed)
    assert (str(rule), hash(rule)) == (canonical, hash(Rule.of(canonical)))
    assert rule == Rule.of(canonical) == pickle.loads(pickle.dumps(rule))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("B3/S2q", "count 2 has no letter 'q'. Its letters are a, c, e, i, k, n"),
        ("B3x/S23", "count 3 has no letter 'x'"),
        ("B3/S8c", "count 8 has no letter 'c'. It takes none"),
        ("B3/S2a-c", "count 2 may have one -, which comes before all its letters"),
        ("B3/S2--a", "count 2 may have one -"),
        ("B2-3/SV", "with letters are not supported"),
        ("B2a/SH", "count 2 has no letter 'a'. Its letters are m, o, p"),
        ("B1o/SH", "count 1 has no letter 'o'. It takes none"),
        ("B2o/S2m34", "count 2 has no letter 'o'"),
        ("B3/S" + "2" * 200 + "3", "at most 200"),
        ("B7/S2H", "only 6"),
        ("B5/S2V", "only 4"),
        ("MAP" + "A" * 22, "hexagonal MAP"),
        ("MAPAAAA", "it has 4"),
        ("MAP*AAAAA", "no '\\*'"),
    ],
)
def test_a_wrong_rule_is_refused_by_its_cause(rule, cause):
    with pytest.raises(InputError, match=cause):
        Rule.of(rule)


@pytest.mark.parametrize(
    ("rule", "born", "not_born"),
    [
        ("B2i/S", ".o./.../.o.", "o../.../..o"),
        ("B2n/S", "..o/.../o..", "o.o/.../..."),
        ("B3y/S", "o.o/.../.o.", "oo./.../..o"),
        ("B4z/S", "oo./.../.oo", "oo./.../oo."),
        ("B6i/S", "o.o/o.o/o.o", ".oo/o.o/oo."),
        ("B1/SH", "o../.../...", "..o/.../..."),
        ("B1/SV", ".o./.../...", "o../.../..."),
    ],
)
def test_a_rule_tells_arrangements_apart(rule, born, not_born):
    results = [
        (1, 1) in Grid(None, cells_of(block), rule=rule).step() for block in (born, not_born)
    ]
    assert results == [True, False]


# Up to turns and flips, the live ones among six neighbours in a ring.
HEXAGONAL = {
    "2o": "110000",
    "2m": "101000",
    "2p": "100100",
    "3o": "111000",
    "3m": "110100",
    "3p": "101010",
    "4o": "111100",
    "4m": "111010",
    "4p": "110110",
}


@pytest.mark.parametrize("name", HEXAGONAL)
def test_a_hexagonal_letter_is_an_arrangement_round_the_ring(name):
    def has_arrangement(nw, n, ne, w, own, e, sw, s, se):
        ring = "".join(map(str, (n, e, se, s, w, nw)))
        return ring in HEXAGONAL[name] * 2 or ring[::-1] in HEXAGONAL[name] * 2

    assert Rule.of(f"B{name}/S{name}H") == Rule.of(as_map(table_of(has_arrangement)))


@pytest.mark.parametrize(
    ("typed", "same"),
    [("B2-o/S3-mpH", "B2mp/S3oH"), ("b2omps34h", "B2/S34H"), ("2m34/2oH", "B2o/S2m34H")],
)
def test_hexagonal_letters_combine_as_other_letters_do(typed, same):
    assert Rule.of(typed) == Rule.of(same)


def test_a_rule_with_hexagonal_letters_is_written_as_a_map_which_golly_runs():
    grid = parse_pattern("x = 2, y = 1, rule = B2o/S2m34H\n2o!").place()
    assert set(grid.step()) == {(0, -1), (1, 1)}
    assert "rule = MAP" in render(grid, "rle")
    assert parse_pattern(render(grid, "rle")).place() == grid


ODD_MAP = (
    "MAPARYXfiZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAQ"
)


@pytest.mark.parametrize("rule", ["B3/S2-i34q", "B2/S34H", "B2/S013V", "MAPAP8A/w", ODD_MAP])
def test_a_rule_survives_files_stores_and_dumps(store, rule):
    world = store.create("w", Pattern.random("20x20", seed=1), rule=rule)
    world.evolve(20)
    for format in "rle", "json":
        assert parse_pattern(render(world.latest, format)).place() == world.latest.grid
    padded = rule + "==" * rule.startswith("MAP")
    for text in (
        "x = 1, y = 1, rule = {}\no!",
        "#Life 1.05\n#R {}\n*",
        "!Rule: {}\nO",
        "rule={}\no.",
    ):
        assert str(parse_pattern(text.format(padded)).place().rule) == rule
    assert store.load(io.BytesIO(dumped(world)), "again").latest.grid == world.latest.grid


def test_objects_have_codes_only_under_a_rule_with_all_the_symmetries(life):
    glider = life.json("identify --pattern glider --rule tlife")
    assert (glider["apgcode"], glider["name"]) == ("xq4_153", None)
    drifting = life.json(f"identify --text oo --rule {DRIFT}")
    assert [drifting[key] for key in ("kind", "period", "dx", "apgcode")] == [
        "spaceship",
        1,
        1,
        None,
    ]
    assert life.json(f"census --text oo....oo....o/............o --rule {DRIFT}")["objects"] == [
        {"apgcode": None, "name": None, "count": count, "period": 1, "dx": 1, "dy": 0}
        for count in (2, 1)
    ]


def test_a_world_settles_and_is_searched_under_a_rule_with_a_direction(store):
    world = store.create("w", Grid(None, cells_of("o./oo"), rule=DRIFT))
    world.evolve(10**9)
    assert world.info().lifespan == 0
    assert world.latest.grid.bounds == (10**9, 0, 2, 2)
    assert world.find("oo/.o", 5) == [(5, 5, 0)]


def test_why_names_the_arrangement_and_counts_only_the_neighbourhood(life):
    life("new --pattern blinker --rule tlife")
    life("evolve")
    assert life.json("why 1,0") == {"alive": False, "neighbours": 2, "reason": "death", "since": 1}
    assert (
        "never survives with just these neighbours, which is written 2i" in life("why 1,0").stdout
    )
    life("new --text ooo/.../... --edges open --rule B2/SH")
    life("evolve")
    assert life.json("why 1,1") == {"alive": True, "neighbours": 2, "reason": "birth", "since": 1}


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("W22", ["...o...", "..ooo..", ".o...o.", "ooo.ooo"]),
        ("w30", ["...o...", "..ooo..", ".oo..o.", "oo.oooo"]),
    ],
)
def test_under_a_wolfram_rule_each_row_grows_the_one_below(rule, rows):
    cells = {(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "o"}
    assert set(Grid(cells=[(3, 0)], rule=rule).step(3)) == cells
