import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import by_apgcode, names
from reference import GLIDER, cells_of
from support import modules_after, python

from lifestore import Grid, InputError, NotFoundError, Pattern, builtin_names, builtin_pattern


def grid_of(picture, **options):
    return Grid(None, cells_of(picture), **options)


def counts(grid, **options):
    return {tally.name or tally.apgcode: tally.count for tally in grid.census(**options).objects}


@pytest.mark.parametrize(
    ("name", "apgcode", "period", "speed", "heat", "volatility"),
    [
        ("block", "xs4_33", 1, None, 0, 0),
        ("blinker", "xp2_7", 2, None, 4, 0.8),
        ("pentadecathlon", "xp15_4r4z4r4", 15, None, 22.4, 1),
        ("glider", "xq4_153", 4, "c/4 diagonal", 4, None),
        ("lwss", "xq4_6frc", 4, "c/2 orthogonal", 11, None),
        ("copperhead", "xq10_o5995ozes88sezw33", 10, "c/10 orthogonal", 26.8, None),
    ],
)
def test_an_object_is_identified(name, apgcode, period, speed, heat, volatility):
    found = builtin_pattern(name).place().identify()
    assert (found.apgcode, found.period, found.speed) == (apgcode, period, speed)
    assert (found.heat, found.volatility) == (pytest.approx(heat), pytest.approx(volatility))


COMMONEST = [code for code, named in by_apgcode().items() if named.one_in]
OTHERS = [code for code in by_apgcode() if code not in COMMONEST]


@pytest.mark.parametrize("apgcode", COMMONEST + [c for c in OTHERS if c[0] == "x"][::25])
def test_every_named_object_is_made_by_its_name_and_has_its_code(apgcode):
    name = by_apgcode()[apgcode].name
    found = builtin_pattern(name.upper()).place().identify()
    assert (found.apgcode, found.name) == (apgcode, name)


def test_every_name_gives_cells_and_every_built_in_has_a_name():
    assert all(builtin_pattern(named.name).population for _, named in names())
    assert builtin_pattern("line of three").place() == builtin_pattern("xp2_7").place()
    assert all(builtin_pattern(name).place().identify(2000).name for name in builtin_names())


@pytest.mark.parametrize(
    ("picture", "steps", "name"),
    [
        ("ooooooo", 20, "Honey farm"),
        ("ooo/.o.", 11, "Traffic light"),
        ("o../ooo/o.o/..o", 0, "Herschel"),
        (".oo./.o../.ooo", 0, None),
    ],
)
def test_groups_and_starts_are_named_when_they_are_the_whole_pattern(picture, steps, name):
    grid = grid_of(picture).step(steps)
    assert Pattern.of(grid).rotated(90).place().identify().name == name
    assert grid.with_cells([(90, 90), (90, 91), (91, 90), (91, 91)]).identify().name is None


def test_a_small_command_reads_no_names(life):
    program = (
        "lifestore.Store().create().evolve(5)\nfrom lifestore.analysis.objects import named_objects"
    )
    assert (
        python(f"import lifestore\n{program}\nprint(named_objects.names.cache_info().misses)")
        == "0\n"
    )


@pytest.mark.parametrize(
    ("gap", "zeros"), [(2, "w"), (3, "x"), (4, "y0"), (39, "yz"), (40, "yz0"), (83, "yzyzy1")]
)
def test_runs_of_empty_columns_are_shortened_and_read_back(gap, zeros):
    grid = builtin_pattern(f"xs8_33{zeros}33").place()
    assert grid == grid_of(f"oo{'.' * gap}oo/oo{'.' * gap}oo")
    # Turned upright, a long gap takes fewer characters.
    assert builtin_pattern(grid.identify().apgcode).place().identify() == grid.identify()
    assert gap > 3 or grid.identify().apgcode == f"xs8_33{zeros}33"


def test_a_large_object_has_a_code_with_no_picture_which_makes_no_pattern():
    block = cells_of("oo/oo")
    assert Grid(None, block | {(x + 300, y + 300) for x, y in block}).identify().apgcode == "ov_s8"
    for code in "ov_s8", "xs4_3!", "yl46_1_5_74055a5f5e513fd2e62fb8d6117d3f03":
        with pytest.raises(InputError, match="does not hold a picture"):
            builtin_pattern(code)
    with pytest.raises(NotFoundError, match="Did you mean 'mango'"):
        builtin_pattern("mangoo")


def test_a_gun_has_a_code_for_how_it_grows():
    found = builtin_pattern("gosper-gun").place().identify()
    assert found.apgcode == "yl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03"


def test_names_belong_to_conways_rule():
    found = Grid(None, GLIDER, rule="B36/S23").identify()
    assert (found.apgcode, found.name) == ("xq4_153", None)


@pytest.mark.parametrize(
    ("picture", "objects"),
    [
        ("oo.oo/oo.oo", {"Block": 2}),
        ("ooo/.o.", {"Blinker": 4}),
        ("ooooooo", {"Beehive": 4}),
        ("oo../oo../..oo/..oo", {"Beacon": 1}),
        ("oo../o..o/..oo", {"Aircraft carrier": 1}),
        ("o..o/oooo/..../oooo/o..o", {"Table on table": 1}),
        ("oo../o..o/..oo/..../..oo/..oo", {"Aircraft carrier": 1, "Block": 1}),
        ("oooooooooo", {"Pentadecathlon": 1}),
        (".o./..o/ooo/.../.../.o./..o/ooo", {"Glider": 2}),
    ],
)
def test_ash_is_split_into_the_least_parts_that_stand_alone(picture, objects):
    assert counts(grid_of(picture)) == objects


def test_a_census_is_put_in_words_commonest_first():
    census = builtin_pattern("r-pentomino").place().census()
    assert str(census) == "8 blocks, 6 gliders, 4 beehives, 4 blinkers, a boat, a loaf and a ship"
    assert census.lifespan == 1103


@pytest.mark.parametrize(
    ("cells", "words"), [(4, "a 4"), (8, "an 8"), (11, "an 11"), (18, "an 18"), (110, "a 110")]
)
def test_the_article_before_a_number_goes_by_its_sound(cells, words):
    row = Grid(None, [(x, 0) for x in range(cells)], rule="B/S12H")
    assert str(row.census()) == f"{words}-cell still life"


def test_catagolues_soup_of_a_seed_has_its_census():
    soup = Pattern.soup("lifestore0").place()
    assert soup.to_numpy((0, 0, 16, 1)).tolist() == [
        [0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 1]
    ]
    expected = {
        "Block": 8,
        "Beehive": 7,
        "Blinker": 5,
        "Glider": 3,
        "Loaf": 3,
        "Boat": 1,
        "Ship": 1,
    }
    assert counts(soup) == expected


@settings(max_examples=30)
@given(
    st.sampled_from(["glider", "pulsar", "lwss", "eater", "beacon"]),
    st.integers(0, 22),
    st.integers(0, 19),
)
def test_an_object_across_a_wrapping_seam_is_itself(name, dx, dy):
    free = builtin_pattern(name).place()
    grid = Grid("23x20", {((x + dx) % 23, (y + dy) % 20) for x, y in free})
    assert grid.identify() == free.identify()
    assert grid.census().objects == free.census().objects


@pytest.mark.parametrize("size", ["5x5", "16x12", "1001x1000"])
def test_a_glider_is_a_glider_in_any_wrapping_world(size):
    assert Grid(size, GLIDER).identify(limit=300).name == "Glider"
    assert counts(Grid(size, GLIDER), limit=300) == {"Glider": 1}


def test_a_glider_between_dead_edges_is_a_glider_that_leaves_a_block():
    grid = Grid("9x9", GLIDER, edges="dead")
    assert (grid.identify().name, grid.identify().lifespan) == ("Glider", grid.fate().lifespan)
    assert counts(grid) == {"Block": 1}


def test_a_cluster_that_cannot_be_identified_is_listed_as_such():
    ring = Grid("12x20", {(x, 0) for x in range(12)}, rule="B/S2")
    assert (ring.identify().kind, ring.identify().apgcode) == ("still life", None)
    assert counts(ring) == {"unidentified cluster": 1}
    young = builtin_pattern("r-pentomino").place().census(limit=200)
    assert young.lifespan is None
    assert "unidentified cluster" in str(young)


@settings(max_examples=4)
@given(st.integers(0, 999))
def test_the_objects_of_a_wrapping_soup_hold_all_its_cells(seed):
    fate = Pattern.random("90x70", seed=seed).place().fate()
    objects = fate.grid.census().objects
    assert all(tally.apgcode for tally in objects)
    cells = sum(t.count * t.example.step(n).population for t in objects for n in range(60))
    assert cells == sum(fate.grid.step(n).population for n in range(60))


def test_a_small_object_is_identified_with_no_compiled_code():
    assert "llvmlite" not in modules_after("lifestore.builtin_pattern('pulsar').place().identify()")
