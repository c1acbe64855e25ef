"""Every call and command on each surface and under B0: right by the reference, or refused."""

import io
from functools import cache
from itertools import compress, pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import space_and_rule
from reference import GLIDER
from support import as_map, cells_by_generation, dumped

import lifestore
from lifestore import Grid, InputError, LimitError, Pattern, Rule, Stamp, render, save, save_replay

JOINED = ["Tw+3,h", "Tw,h-2", "Kw*,h", "Kw,h*", "Kw*+1,h", "Kw,h*+1", "Cw,h", "Sw"]
SURFACES = ["cylinder", *JOINED]
# Under the first, a full world dies. Under the second it stays, and Golly shows it inverted.
FLASHING, ANTILIFE = "B013568/S01", "B0123478/S01234678"


class Case(NamedTuple):
    surface: str
    rule: str = "B3/S23"

    def __str__(self):
        return f"{self.rule}:{self.surface}"

    def blank(self, width, height):
        height = width if self.surface == "Sw" else height
        edges = self.surface.replace("w", str(width)).replace("h", str(height))
        return Grid((width, height), edges=edges, rule=self.rule)

    def soup(self, width=10, height=8, seed=1):
        blank = self.blank(width, height)
        return blank | Pattern.random(blank.size, 0.4, seed).place()

    def history(self, grid, steps):
        return _history(self.surface, grid, steps)


@cache
def _history(surface, grid, steps):
    generations, table = [set(grid)], grid.rule.outcomes.tolist()
    for _ in range(steps):
        generations.append(reference.step_on(surface, generations[-1], grid.size, table))
    return generations


B0_CASES = [Case("Tw,h", FLASHING), Case("Tw,h", ANTILIFE), Case("Kw,h*", FLASHING)]
CASES = [*map(Case, SURFACES), *B0_CASES]
every_case = pytest.mark.parametrize("case", CASES, ids=str)
# For slower tests, one of each kind.
KINDS = [*map(Case, ["cylinder", "Tw,h-2", "Kw*+1,h", "Cw,h", "Sw"]), *B0_CASES[:2]]
every_kind = pytest.mark.parametrize("case", KINDS, ids=str)


# Stepping


@pytest.mark.parametrize("surface", ["Tw,h", *SURFACES])
@settings(max_examples=4)
@given(
    sides=st.sampled_from([(1, 1), (2, 3), (7, 6), (64, 2), (65, 3), (2, 64), (4, 130)]),
    kind=st.sampled_from(["counts", "table"]),
    seed=st.integers(0, 999),
)
def test_any_rule_and_surface_step_as_the_reference_does(either_path, surface, sides, kind, seed):
    chance = np.random.default_rng(seed)
    has_b0 = surface != "cylinder" and seed % 2 == 0
    if kind == "table":
        rule = as_map([has_b0, *(chance.random(511) < 0.4)])
    else:
        rule = Rule([*[0] * has_b0, *chance.integers(1, 9, 3)], chance.integers(0, 9, 4))
    case = Case(surface, str(rule))
    grid = case.soup(*(sorted(sides) if surface == "Sw" else sides), seed)
    assert set(grid.step(5)) == case.history(grid, 5)[-1]


@every_kind
def test_a_large_world_that_is_mostly_asleep_steps_as_a_plain_array_does(either_path, case):
    grid = case.blank(200, 194) | Pattern.random("200x20", 0.3, seed=3).place()
    width, height = grid.size
    places = product(range(-1, height + 1), range(-1, width + 1))
    sources = [reference.cell_at(x, y, grid.size, case.surface) or (0, height) for y, x in places]
    x, y = np.array(sources).T.reshape(2, height + 2, width + 2)
    cells = grid.to_numpy().astype(int)
    for _ in range(70):
        bordered = np.pad(cells, [(0, 1), (0, 0)])[y, x]
        nine = (bordered[n // 3 :, n % 3 :][:height, :width] << 8 - n for n in range(9))
        cells = grid.rule.outcomes[sum(nine)].astype(int)
    assert np.array_equal(grid.step(70).to_numpy(), cells)


@every_kind
def test_boards_and_games_step_as_the_reference_does(either_path, case):
    grid = case.soup()
    edges, later = grid.surface or grid.edges, case.history(grid, 5)[-1]
    boards = lifestore.step([grid.to_numpy()] * 9, 5, edges, case.rule)
    assert set(Grid.from_numpy(boards[-1])) == later
    game = lifestore.create_game(render(grid), edges=edges, rule=case.rule)
    game.evolve(5)
    assert set(game.grid) == later


def test_a_glider_comes_back_mirrored_from_a_trip_round_a_klein_bottle():
    glider = Grid("8x8", GLIDER, edges="klein")
    assert set(glider.step(32)) == {(7 - x, y) for x, y in GLIDER}
    found = glider.identify()
    assert (found.name, found.period, found.world_period) == ("Glider", 4, 64)


def test_an_empty_world_under_b0_has_not_died_out(either_path, store, life):
    world = store.create("w", size="4x3", rule=FLASHING)
    assert world.info().fate == "no repeat yet"
    found = world.identify()
    assert (found.kind, found.period, found.heat) == ("oscillator", 2, 12)
    assert world.identify(period=6).period == 2
    assert world[0].grid.step(1001).population == 12
    assert world.evolve(1000, jump=True).fate == "period 2 from generation 0"
    assert [each.population for each in world[997:]] == [12, 0, 12, 0]
    assert not any(" die" in life(line).stdout for line in ("identify", "log", "list", "info"))
    assert Grid("4x3", rule=ANTILIFE).fate().grid.population == 12


# History


@every_kind
def test_every_generation_is_as_the_reference_has_it_however_it_is_stored(store, case):
    world = store.create("w", grid := case.soup())
    world.evolve(10)
    world.evolve(10, every=7)
    world.evolve(70, jump=True)
    generations = case.history(grid, 90)
    assert [set(world[n].grid) for n in range(0, 91, 9)] == generations[::9]
    again = store.load(io.BytesIO(dumped(world)), "again")
    assert (again.latest.grid, again.surface) == (grid.step(90), grid.surface)
    assert [verdict.sound for verdict in store.verify()] == [True, True]


@every_kind
def test_a_cycle_is_the_first_repeat_of_the_reference(store, case):
    world = store.create("w", grid := case.soup(6, 4))
    generations = case.history(grid, 150)
    start, period = reference.first_repeat(generations)
    assert (grid.fate().lifespan, world.fate().period) == (start, period)
    assert world.identify().lifespan == start
    assert world.evolve(10**12).cycle == (start, period)
    assert set(world.latest.grid) == generations[start + (10**12 - start) % period]


@every_kind
def test_questions_about_a_corner_see_what_comes_over_the_edges(store, case):
    # Life starts in other tiles than the corner's, so a light cone of a torus would miss it.
    blank = case.blank(*((66, 66) if case.surface == "Sw" else (200, 4)))
    soup = Pattern.random(blank.size, 0.4, seed=2).place()
    world = store.create("w", grid := blank | soup - soup.cropped((0, 0, 64, 4)))
    world.evolve(8, jump=True)
    generations, corner = case.history(grid, 8), set(product(range(9), range(3)))
    inside = [cells & corner for cells in generations]

    figures = list(world.stats(1, region="0,0,9x3"))
    assert [(each.population, each.births) for each in figures] == [
        (len(now), len(now - before)) for before, now in pairwise(inside)
    ]
    assert world.summary(region="0,0,9x3").maximum.population == max(map(len, inside))
    heat = world.heatmap(region="0,0,9x3")
    assert all(heat[y, x] == sum((x, y) in cells for cells in inside) for x, y in corner)
    for x, y in (0, 0), (3, 0), (0, 2), (blank.size.width - 1, blank.size.height - 1):
        found = world.why((x, y), 8)
        around = {
            (i, j): reference.cell_at(x + i - 1, y + j - 1, blank.size, case.surface)
            for i, j in product(range(3), repeat=2)
        }
        assert set(found.block) == {at for at, cell in around.items() if cell in generations[7]}
        states = [(x, y) in cells for cells in generations]
        assert found.since == min(n for n in range(9) if set(states[n:]) == {found.alive})


@every_kind
def test_edits_and_forks_keep_the_surface(store, case):
    world = store.create("w", grid := case.soup())
    fork = world.fork("f", clear=["0,0,4x4"], stamps=["block at=1,1"], pattern="o!", at=(0, 0))
    block = set(product((1, 2), repeat=2))
    changed = (grid - grid.cropped("0,0,4x4")).with_cells({(0, 0), *block})
    fork.evolve(5)
    world.evolve(5)
    ours, theirs = case.history(grid, 5), case.history(changed, 5)
    assert cells_by_generation(fork) == theirs
    damage = [len(a ^ b) for a, b in zip(ours, theirs, strict=True)]
    assert [each.cells for each in world.damage(fork)] == damage
    assert world.diverge(fork).peak.cells == max(damage)
    assert set(world.diff(5).born) == ours[5] - ours[4]
    world.edit(toggle=[(0, 0)], step=True)
    assert set(world.latest.grid) == case.history(grid, 6)[6] ^ {(0, 0)}


@every_case
def test_a_small_world_has_a_predecessor_just_if_brute_force_finds_one(case):
    blank = case.blank(*((3, 3) if case.surface == "Sw" else (4, 2)))
    places, table = list(product(*map(range, blank.size))), blank.rule.outcomes.tolist()
    states = [frozenset(compress(places, bits)) for bits in product((0, 1), repeat=len(places))]
    after = {s: frozenset(reference.step_on(case.surface, s, blank.size, table)) for s in states}
    reachable = set(states)
    for steps in 1, 2:
        reachable = {after[state] for state in reachable}
        for target in [*sorted(reachable, key=sorted)[:3], *states[::100]]:
            found = blank.with_cells(target).predecessor(steps)
            assert (found is not None) == (target in reachable)
            assert found is None or case.history(found, steps)[-1] == target


@pytest.mark.parametrize("surface", SURFACES)
def test_a_predecessor_is_found_for_cells_on_both_sides_of_a_join(surface):
    case = Case(surface)
    target = (
        case.blank(40, 30).with_cells([(5, 0), (6, 0), (7, 0), (0, 9), (0, 10), (0, 11)]).step()
    )
    assert case.history(target.predecessor(), 1)[-1] == set(target)


# Files


@every_case
@pytest.mark.parametrize("format", ["rle", "mc", "json", "png"])
def test_a_file_comes_back_with_the_same_cells_surface_and_rule(caplog, case, format):
    save(grid := case.soup(), f"x.{format}")
    pattern = lifestore.read_pattern(f"x.{format}")
    assert pattern.place() == grid
    assert pattern.population == grid.population
    assert not caplog.records
    assert not pattern.origin.comments


@every_kind
def test_a_replay_holds_the_generations_of_the_reference(store, case):
    world = store.create("w", grid := case.soup())
    world.evolve(3)
    for ending in "npy", "gif", "png", "html":
        save_replay(world, f"x.{ending}")
    assert [set(Grid.from_numpy(frame)) for frame in np.load("x.npy")] == case.history(grid, 3)
    assert space_and_rule(grid) in Path("x.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("typed", "edges", "written"),
    [
        ("t30+7,20", "wrap", "T30+7,20"),
        ("T30,20-45", "wrap", "T30,20-5"),
        ("T30+30,20", "wrap", "T30,20"),
        ("K30,20", "klein", "K30,20*"),
        ("K30*-5,20", "klein", "K30*+1,20"),
        ("K31*+1,20", "klein", "K31*,20"),
        ("C12", "cross", "C12,12"),
        ("S30", "sphere", "S30"),
        ("P5,4", "dead", "P5,4"),
    ],
)
def test_a_suffix_is_written_back_as_golly_spells_it(life, typed, edges, written):
    made = life.json(f"new --rule B36/S23:{typed}")
    assert (made["edges"], made["surface"]) == (edges, written)
    assert life.json("show")["surface"] == life.json("list")[0]["surface"] == written
    assert f"rule = B36/S23:{written}\n" in life("show --format rle").stdout


@pytest.mark.parametrize(
    ("edges", "surface"),
    [("klein", "K16*,12"), ("cross", "C16,12"), ("sphere", "S16"), ("cylinder", None)],
)
def test_a_surface_may_be_chosen_by_its_name(life, edges, surface):
    made = life.json(f"new --edges {edges}")
    assert (made["edges"], made["surface"]) == (edges, surface)


def test_a_title_about_a_surface_is_no_setting():
    assert lifestore.parse_pattern("Surface tension\n.o..\n.o..").origin.name == "Surface tension"


def test_options_override_the_surface_of_a_file():
    pattern = lifestore.parse_pattern("x = 1, y = 1, rule = B3/S23:T30,20+7\no!")
    assert pattern.place("40x40").surface == "T40,40+7"
    assert pattern.place(edges="wrap").surface == "T30,20"
    assert pattern.place(rule="B3/S23:S9").surface == "S9"


@pytest.mark.parametrize(
    ("heading", "rule", "is_inverted"),
    [
        ("", FLASHING, False),
        ("#CXRLE Gen=4\n", FLASHING, False),
        ("#CXRLE Pos=-1,-1 Gen=7\n", FLASHING, True),
        ("", ANTILIFE, True),
        ("#CXRLE Gen=7\n", ANTILIFE, True),
        ("", "B02/S6H", True),
        ("", "B02/S4V", True),
        ("#CXRLE Gen=7\n", "B3/S238", False),
    ],
)
@pytest.mark.parametrize("suffix", ["", ":T3,2"])
def test_gollys_files_hold_the_cells_that_it_shows(heading, rule, is_inverted, suffix):
    pattern = lifestore.parse_pattern(f"{heading}x = 3, y = 2, rule = {rule}{suffix}\n2o!")
    assert render(pattern.place("3x2")).split() == (
        ["..*", "***"] if is_inverted else ["**.", "..."]
    )


def test_a_file_is_written_as_golly_would_show_it_with_a_notice(life):
    life(f"new --text oo./... --rule {ANTILIFE}")
    written = life("show --format rle")
    assert written.stdout.endswith(":T3,2\n2bo$3o!\n")
    assert "inverted" in written.stderr
    life("new --edges cylinder")
    assert "no finite cylinder" in life("show --format rle").stderr
    life("new --rule B3/S23:T8+1,8")
    assert "drops this world's edges" in life("show --format text").stderr


# Commands


@pytest.mark.parametrize("case", [Case("Kw,h*+1"), Case("cylinder"), B0_CASES[1]], ids=str)
def test_every_command_that_only_steps_runs(life, case):
    save(grid := case.soup(), "start.rle")
    life("new w --file start.rle")
    life("evolve --steps 6")
    life("show -o end.rle")
    assert life.cells() == case.history(grid, 6)[6]
    for line in [
        *("info", "list", "log", "stats", "heatmap", "why 0,0", "identify --steps 50"),
        *("replay", "replay --columns 3", "diff w end.rle --exit-code", "verify"),
        *("fork w@2 f --toggle 0,0", "diverge w f", "edit w --set 1,1", "dump w -o w.jsonl"),
        "load w.jsonl again",
    ]:
        life(line)
    assert life.json("info again")["surface"] == grid.surface


# Refusals


@every_kind
def test_whatever_needs_plain_edges_and_quiet_space_is_refused_by_name(store, life, case):
    world = store.create("w", grid := case.soup())
    names = "cylinder|shifted torus|Klein bottle|cross-surface|sphere"
    cause = "under the B0 rule" if case in B0_CASES else f"on a ({names})"
    calls = [
        *(grid.census, grid.objects, world.census, world.blame),
        lambda: world.trace(grid.cells[0]),
        lambda: world.find("block"),
        lambda: world.find_all("block"),
        lambda: store.survey("s", edits=grid),
        lambda: store.survey("s", starts=[grid]),
        lambda: store.survey("s", 1, edges=grid.surface or grid.edges, rule=case.rule),
    ]
    if case.surface != "Tw,h":
        calls.append(lambda: world.edit(stamps=["block at=9,0"]))
    if case in B0_CASES:
        calls += [
            lambda: world.identify(region="0,0,4x4"),
            lambda: world.census(region="0,0,4x4"),
            lambda: world.edit(stamps=[Stamp("glider", phase=1)]),
            lambda: render(grid, "apgcode"),
        ]
    for call in calls:
        with pytest.raises(InputError, match=f"does not work {cause}"):
            call()
    for line in "census", "blame", "blame 0,0", "survey s --edits w":
        assert "does not work" in life(line, code=1).stderr
    assert "does not work" in life("find block", code=2).stderr
    assert (world.generation, store.surveys()) == (0, [])


def test_a_region_of_a_surface_can_be_studied_alone(store):
    world = store.create("w", "glider", size="9x9", edges="cross", at=(0, 0))
    assert str(world.census(region="0,0,5x5")) == "a glider"


def test_a_stamp_may_cross_the_edge_of_a_plain_torus_under_b0(store):
    world = store.create("w", size="6x6", rule=FLASHING, stamps=["block at=5,5"])
    assert set(world[0].grid) == set(product((0, 5), repeat=2))


def test_a_pattern_amid_endless_life_is_no_stamp(store):
    with pytest.raises(InputError, match="All around"):
        store.create(size="9x9", stamps=[f"x = 2, y = 1, rule = {ANTILIFE}\n2o!"])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--edges sphere --size 20x10", "must be square"),
        ("--rule B3/S23:S20,10", "must be square"),
        ("--rule B3/S23:T0,68", "a side of 0 is endless"),
        ("--rule B3/S23:K9*,0", "a side of 0 is endless"),
        ("--rule B3/S23:T9+1,9+1", "only one pair"),
        ("--rule B3/S23:K9*,9*", "one twist"),
        ("--rule B3/S23:K8*,8+1", "only the edges that are twisted"),
        ("--rule B3/S23:T9*,9", "only a Klein bottle"),
        ("--rule B3/S23:C9+1,9", "only a torus or a Klein bottle"),
        ("--rule B3/S23:X9", "no known kind"),
        ("--rule B3/S23:S9 --edges klein", "both as klein and as sphere"),
        ("--rule B03/S23 --pattern glider", "Give --size"),
        ("--rule B03/S23 --edges dead", "Give --edges wrap"),
        ("--rule B03/S23 --edges cylinder", "edges are all joined"),
        ("--rule W31", "An odd one"),
    ],
)
def test_a_world_that_cannot_be_is_refused_with_the_reason(life, options, reason):
    assert reason in " ".join(life(f"new {options}", code=1).stderr.replace("`", "").split())


@pytest.mark.parametrize("options", [{"edges": "klein"}, {"rule": FLASHING}])
def test_a_world_that_is_stepped_whole_has_a_limit(options):
    assert Grid((16_384, 1), **options).size.width == 16_384
    with pytest.raises(LimitError, match="limit of 16,384 a side"):
        Grid((1, 16_385), **options)


TURNED = {
    "rotated": (lambda pattern: pattern.rotated(90), lambda cells: np.rot90(cells, -1)),
    "upside down": (lambda pattern: pattern.rotated(180), lambda cells: np.rot90(cells, 2)),
    "flipped in x": (lambda pattern: pattern.flipped("x"), np.fliplr),
    "flipped in y": (lambda pattern: pattern.flipped("y"), np.flipud),
}
CANNOT_TURN = {
    "cylinder": {"rotated"},
    "sphere": {"rotated", "flipped in x", "flipped in y"},
    "K8*+1,8": {"upside down", "flipped in x"},
    "K8,8*+1": {"rotated", "upside down", "flipped in y"},
}


@pytest.mark.parametrize("how", TURNED)
@pytest.mark.parametrize("edges", ["T8+3,8", "T8,8-3", "K8*,8", "K8,8*", "cross", *CANNOT_TURN])
def test_a_turned_world_runs_as_it_did_or_is_refused_if_its_edges_cannot_turn(edges, how):
    turn_pattern, turn_array = TURNED[how]
    grid = Pattern.random("8x8", seed=1).place(edges=edges)
    turned = turn_pattern(Pattern.of(grid))
    if how in CANNOT_TURN.get(edges, ()):
        with pytest.raises(InputError, match="cannot be turned or flipped that way"):
            turned.place()
        assert turned.place(edges="wrap").population == grid.population
    else:
        assert np.array_equal(turned.place().step(2), turn_array(grid.step(2).to_numpy()))


@pytest.mark.parametrize("surface", [*SURFACES, "Tw,h", "Pw,h"])
def test_the_neighbours_of_each_cell_lie_across_the_worlds_own_edges(surface):
    grid = Case(surface).blank(6, 4)
    for x, y in product(*map(range, grid.size)):
        around = lifestore.Location(x, y).neighbours()
        expected = [reference.cell_at(*place, grid.size, surface) for place in around]
        assert grid.neighbours((x, y)) == [cell for cell in expected if cell]
