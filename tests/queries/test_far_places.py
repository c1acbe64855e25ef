"""Questions about cells that are very far away, and about histories too long to go through."""

import re
from pathlib import Path

import numpy as np
import pytest
from internals import give_up_on_growth_soon

import lifestore
from lifestore import Grid, LimitError, NotFoundError, Region, builtin_pattern

GLIDER = builtin_pattern("glider").place()


@pytest.fixture
def glider(store):
    world = store.create("glider", GLIDER)
    world.evolve(10**18)
    return world


@pytest.fixture
def gun(store):
    world = store.create("gun", "gosper-gun")
    world.evolve(30 * 10**15, jump=True)
    return world


# The glider moves by 1,1 in four steps, so each far place sees what a near one did, only later.
@pytest.mark.parametrize("far", [10**11 - 25, 10**12 + 1, 2**53 + 1, 2 * 10**17 + 13])
def test_a_ship_passes_a_far_place_as_it_does_a_near_one(glider, far):
    near, there, delay = Region(20, 20, 5, 5), Region(20 + far, 20 + far, 5, 5), 4 * far
    assert glider.why(there.corner).since == glider.why(near.corner).since + delay > delay
    expected = [(n + delay, x + far, y + far) for n, x, y in glider.find_all(GLIDER, region=near)]
    assert expected
    assert list(glider.find_all(GLIDER, region=there)) == expected
    for count in "alive", "changes":
        heat = glider.heatmap(region=there, count=count)
        assert heat.any()
        assert np.array_equal(heat, glider.heatmap(region=near, count=count))


def test_a_ship_that_arrives_just_after_a_range_is_not_counted(glider):
    corner = 2 * 10**17 + 3
    for last in range(8 * 10**17, 8 * 10**17 + 12, 3):
        region = Region(corner, corner, 2, 2)
        expected = glider.to_numpy(last - 12, last, region=region).sum(axis=0)
        assert np.array_equal(glider.heatmap(0, last, region=region), expected)


def test_a_small_pattern_is_identified_wherever_it_lies(life, store, glider):
    grid = glider.latest.grid
    store.create("copy", grid)
    assert grid.identify() == GLIDER.identify()
    assert glider.identify().name == store["copy"].identify().name == "Glider"
    assert str(grid.census()) == str(glider.census(region=grid.bounds)) == "a glider"
    assert life.json("identify copy")["name"] == "Glider"
    assert life.json(f"census glider --region {grid.bounds}")["objects"][0]["name"] == "Glider"
    assert [(each.name, each.region) for each in grid.objects()] == [("Glider", grid.bounds)]
    assert grid.fate().grid == store["copy"].fate().grid == grid


def answers_about_a_reaction(store, x, y):
    """With positions counted from its start. A fork of it has one cell more."""
    world = store.create(f"at{x}-{y}", builtin_pattern("r-pentomino").place(at=(x, y)))
    world.evolve(100, jump=True)
    other = world.fork(f"fork{x}-{y}", 5, alive=[(x + 3, y + 1)])
    other.evolve(to=100, jump=True)
    region = Region(x - 9, y - 5, 25, 25)
    damage = [(n, cells, box and (box.x - x, box.y - y)) for n, cells, box in world.damage(other)]
    return [
        list(world.stats()),
        list(world.stats(region=region)),
        world.heatmap(count="changes").tolist(),
        [(n, at_x - x, at_y - y) for n, at_x, at_y in world.find_all("block")],
        [(each.name, each.x - x, each.y - y, each.since) for each in world.blame()],
        world.why((x, y)),
        damage,
    ]


@pytest.mark.parametrize("place", [(0, 10**11 - 10), (-(10**18), 10**15 + 7)])
def test_a_reaction_gives_the_same_answers_wherever_it_lies(store, place):
    assert answers_about_a_reaction(store, *place) == answers_about_a_reaction(store, 0, 0)


def test_a_world_that_spans_the_plane_is_questioned_like_any_other(store):
    far = 11 * 10**17
    world = store.create("w", Grid(cells=[(x, y) for x in (-far, far) for y in range(3)]))
    world.evolve(3)
    other = world.fork("other", 2, dead=[(far, 0)])
    other.evolve(1)
    assert world.why((far, 1)).since == 0
    assert world.why((far + 1, 1)).since == 3
    assert [row.births for row in world.stats(1, region=(-far - 1, 0, 2 * far + 3, 3))] == [4] * 3
    assert [each.cells for each in world.damage(other)] == [0, 0, 1, 3]


def family(story, x, y):
    parents = story.parents and [family(each, x, y) for each in story.parents]
    return story.label, story.x - x, story.y - y, story.since, story.edits, story.start, parents


def stories(store, name, x, y):
    world = store.create(f"at{x}-{y}", builtin_pattern(name).place(at=(x, y)))
    world.evolve(20)
    world.edit(alive=[(x + 60 + dx, y - 30) for dx in range(3)])
    world.evolve(60)
    objects = [each for each in world.blame() if each.period][-1:]
    return [family(world.trace(each.cells[0]), x, y) for each in objects]


@pytest.mark.parametrize(
    ("name", "place"), [("r-pentomino", (0, 10**11 - 4)), ("gosper-gun", (-(10**12), 7))]
)
def test_a_birth_has_the_same_story_wherever_it_lies(store, name, place):
    assert stories(store, name, *place) == stories(store, name, 0, 0) != []


def test_blocks_at_both_ends_of_the_plane_are_explained_found_and_blamed(store):
    far = 11 * 10**17
    corners = [(-far, 0), (0, 0), (far, 0)]
    cells = [(x + dx, y + dy) for x, y in corners for dx in (0, 1) for dy in (0, 1)]
    world = store.create("w", Grid(cells=cells))
    world.evolve(100)
    explained = world.why((far, 0))
    assert (explained.reason, explained.neighbours, explained.since) == ("survival", 3, 0)
    assert world.find("block", 50) == [(50, x, y) for x, y in corners]
    assert [(each.x, each.y, each.since) for each in world.blame()] == [(*at, 0) for at in corners]
    assert world.trace((-far, 0)).parents == []


def test_a_world_that_settled_long_before_an_edit_is_blamed_whole(store):
    def births(name, age):
        world = store.create(name, "r-pentomino")
        world.evolve(age)
        world.edit(alive=[(300, y) for y in range(3)])
        world.evolve(500)
        return sorted((min(each.since, 2001), each.label) for each in world.blame())

    assert births("old", 10**12) == births("young", 2000)


def test_an_old_gun_is_searched_without_going_along_its_stream(store, gun):
    young = store.create("young", "gosper-gun")
    young.evolve(3000)

    def blocks(world):
        found = world.find_all("block", world.generation - 100)
        return [(world.generation - n, x, y) for n, x, y in found]

    assert blocks(gun) == blocks(young) != []


def test_a_list_of_all_the_ships_of_an_old_gun_is_refused_with_advice(gun):
    with pytest.raises(LimitError, match=r"too many places.*`region=`"):
        gun.find("glider", gun.generation)
    with pytest.raises(LimitError, match=r"too many objects.*`region=`"):
        gun.blame()


def test_two_old_guns_are_compared(gun):
    other = gun.fork("other", gun.generation - 4, alive=[(-50, 0)])
    other.evolve(4)
    found = gun.diverge(other)
    assert (found.first, found.rejoined) == (gun.generation - 4, gun.generation - 3)
    assert found.peak.bounds == (-50, 0, 1, 1)


def test_only_the_walk_asks_how_large_or_how_far_cells_are():
    asking = re.compile(
        r"\b(holds_tree|TileLimitError|MAX_TILES|is_small_and_far|tiles_can_reach"
        r"|origin_for|seen_from|put_back|TreeFrames)\b"
    )
    package = Path(lifestore.__file__).parent
    files = [
        file for part in ("queries", "display", "cli") for file in (package / part).rglob("*.py")
    ]
    assert {file.name for file in files if asking.search(file.read_text("utf-8"))} == {
        "walk.py",
        "cones.py",
    }


def test_a_replay_goes_on_past_the_reach_of_tiles(glider):
    first = 4 * 10**11 - 280
    replayed = list(glider.replay(first, first + 300))
    assert [each.number for each in replayed] == list(range(first, first + 301))
    moved = 10**11 + 5
    assert replayed[-1].grid == Grid(cells=[(x + moved, y + moved) for x, y in GLIDER])


def test_a_history_too_long_to_go_through_is_refused_with_advice(life, gun):
    assert "--from and --to" in life("find pulsar gun --region 0,0,20x20", code=2).stderr
    assert gun.find("glider", region="0,0,40x40")[0].generation < 100


def test_the_ships_of_an_old_gun_are_blamed_however_far_they_have_flown(store, gun):
    young = store.create("young", "gosper-gun")
    young.evolve(3000)

    def ages(world, far=0):
        found = world.blame(region=(100 + far, 80 + far, 40, 40))
        return [
            (each.x - far, each.y - far, each.generation - each.since - 4 * far) for each in found
        ]

    far = 15 * 10**14
    assert ages(gun) == ages(gun, far) == ages(young) != []
    x, y, age = ages(young)[0]
    story = gun.trace((x + far + 1, y + far + 1))
    assert (story.since, story.birthplace.corner) == (gun.generation - 4 * far - age, (19, 5))
    assert [(each.source, each.since) for each in story.parents] == [("gun", 0)]
    with pytest.raises(NotFoundError, match="is dead"):
        gun.trace((10**15, 0))


def test_a_far_ship_is_followed_across_an_edit_to_its_end(gun):
    far = 15 * 10**14
    ended, other, *_ = gun.blame(region=(far, far - 20, 40, 40))
    gun.edit(dead=ended.cells[:1])
    story = gun.trace(ended.cells[0], ended.generation)
    assert (story.since, story.until, story.is_ended_by_edit) == (
        ended.since,
        ended.generation,
        True,
    )
    assert gun.trace(other.cells[0]).since == other.since


def test_a_long_history_that_is_not_proved_to_grow_is_refused(store, monkeypatch):
    """The gun's gliders meet a block at last, so no proof holds from the start."""
    give_up_on_growth_soon(monkeypatch)
    start = builtin_pattern("gosper-gun").place()
    far = 10**13
    world = store.create(
        "w", start.with_cells([(far + x, far + y) for x in (14, 15) for y in (0, 1)])
    )
    world.evolve(10**12, jump=True)
    with pytest.raises(LimitError, match="younger"):
        world.blame(region=(10**9, 10**9 - 20, 20, 20))


@pytest.mark.parametrize("name", ["gosper-gun", "block-laying switch engine"])
def test_the_figures_of_a_world_that_grows_are_exact_at_any_distance(store, name):
    world = store.create("w", name)
    world.evolve(10**15, jump=True)
    for first, last in (0, 20_000), (10**15 - 500, 10**15):
        rows = list(world.stats(first, last))
        assert [row.generation for row in rows] == list(range(first, last + 1))
        for row in rows[:: len(rows) // 4 - 1]:
            shown = world[row.generation]
            assert row[1:4] == (shown.population, shown.births, shown.deaths)


def test_the_census_of_an_old_gun_counts_every_glider(gun):
    counts = {each.name: each.count for each in gun.census().objects}
    young = builtin_pattern("gosper-gun").place().census()
    # The gun makes one in each period, and those that are still near it count as part of it.
    (gliders,) = [each.count for each in young.objects if each.name == "Glider"]
    proved_in = builtin_pattern("gosper-gun").place().fate().generation
    assert counts == {
        "Glider": gliders + (gun.generation - proved_in) // 30,
        "Gosper glider gun": 1,
    }


def test_a_long_stream_is_not_counted_as_a_part_of_its_gun():
    old = builtin_pattern("gosper-gun").place().step(70_000)
    gliders = next(each.count for each in old.census().objects if each.name == "Glider")
    assert gliders == pytest.approx(old.fate().grid.population / 5, abs=15)
