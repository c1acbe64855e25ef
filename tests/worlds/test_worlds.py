import pytest
import reference
from internals import limits
from reference import GLIDER, cells_of
from support import cells_by_generation

from lifestore import Grid, InputError, LimitError, NotFoundError, Pattern, Store, builtin_pattern


@pytest.fixture
def glider(store):
    return store.create("glider", Grid("8x8", GLIDER))


def grids_of(world):
    return [generation.grid for generation in world]


def test_looking_back_leaves_the_latest_generation_where_it_is(glider):
    glider.evolve(4)
    assert set(glider[3].grid) == {(1, 1), (2, 2), (3, 2), (1, 3), (2, 3)}
    assert glider.generation == 4


def test_a_history_continues_where_it_stopped_even_after_reopening(store, glider):
    glider.evolve(2)
    with Store() as reopened:
        reopened["glider"].evolve(3)
    assert cells_by_generation(glider) == reference.history(GLIDER, 5, (8, 8), "wrap")


def test_a_replay_includes_both_ends(glider):
    glider.evolve(9)
    assert [generation.number for generation in glider.replay(2, 8, step=3)] == [2, 5, 8]


def test_a_generation_not_reached_yet_is_not_found(glider):
    with pytest.raises(NotFoundError, match="has not reached generation 1: its latest is 0"):
        glider[1]


def test_an_edit_adds_one_generation_that_is_not_stepped(glider):
    glider.edit(alive=[(7, 7)], dead=[(1, 0)])
    assert set(glider[1].grid) == GLIDER - {(1, 0)} | {(7, 7)}
    assert [(g.edited, g.births, g.deaths) for g in glider] == [(False, 5, 0), (True, 1, 1)]


def test_an_edit_restores_then_stamps_then_clears(glider):
    glider.evolve(5)
    glider.edit(dead=[(5, 5)], pattern=builtin_pattern("block"), at=(5, 5), restore=0)
    assert set(glider.latest.grid) == GLIDER | {(6, 5), (5, 6), (6, 6)}


@pytest.mark.parametrize(
    "edit", [{}, {"alive": [(8, 0)]}, {"alive": [(1, 1)], "dead": [(1, 1)]}, {"at": (0, 0)}]
)
def test_a_bad_edit_changes_nothing(glider, edit):
    with pytest.raises(InputError):
        glider.edit(**edit)
    assert glider.generation == 0


def test_a_fork_shares_the_past_and_has_its_own_future(glider):
    glider.evolve(10)
    fork = glider.fork("fork", 4)
    fork.edit(dead=fork.latest.cells)
    assert grids_of(fork) == [*grids_of(glider)[:5], Grid("8x8")]
    assert glider.generation == 10


def test_an_edited_fork_keeps_the_same_clock(glider):
    glider.evolve(10)
    fork = glider.fork("fork", 4, alive=[(7, 7)])
    assert (fork.generation, fork[4].edited, fork[3].grid) == (4, True, glider[3].grid)
    assert glider[4].grid.diff(fork[4].grid).born.cells == [(7, 7)]


def test_a_fork_copies_nothing_however_long_the_history(store, db):
    world = store.create("soup", Pattern.random("256x256", seed=1))
    world.evolve(500)
    before = db.stat().st_size
    world.fork("fork")
    assert db.stat().st_size - before <= 16384


def test_forks_of_forks_go_to_any_depth(glider):
    world = glider
    for depth in range(30):
        world.evolve(1)
        world = world.fork(f"fork {depth}")
    assert cells_by_generation(world) == reference.history(GLIDER, 30, (8, 8), "wrap")


def test_one_command_is_one_entry_in_the_log_however_many_commits_it_took(store):
    world = store.create("far", Grid("1001x1000", GLIDER))
    world.evolve(40_000)
    world.edit(alive=[(0, 0)])
    assert [(entry.kind, entry.generation) for entry in world.log()] == [
        ("created", 0),
        ("evolved", 40_000),
        ("edited", 40_001),
    ]


@pytest.mark.parametrize("every", [2, 7, 64, 100, 10**6])
def test_storing_fewer_generations_changes_no_answer(store, every):
    soup = Pattern.random("70x90", seed=2)
    all_stored, few_stored = store.create("all", soup), store.create("few", soup)
    for steps in 3, 230:
        all_stored.evolve(steps)
        few_stored.evolve(steps, every=every)
    assert grids_of(few_stored) == grids_of(all_stored)
    assert list(few_stored.stats()) == list(all_stored.stats())
    assert few_stored.summary(parts=9) == all_stored.summary(parts=9)
    assert store["few"].diff(150) == all_stored.diff(150)
    assert store.verify("few")[0].snapshots == len({*range(0, 234, every), 3, 233})


def test_a_summary_has_the_extremes_and_when_they_first_came(store):
    world = store.create("diehard", builtin_pattern("diehard"))
    world.evolve(10**12)
    populations = [len(cells) for cells in reference.history(set(world[0].grid), 130)]
    summary = world.summary(parts=2)
    assert summary.minimum == (0, 130)
    assert summary.maximum == (max(populations), populations.index(max(populations)))
    assert summary.highs == [max(populations), 0]


def test_a_world_that_grows_past_the_limit_stops_with_its_history_kept(store, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TILES", 30)
    world = store.create("seeds", Grid("9999x9999", cells_of("oo/o."), rule="B1/S"))
    with pytest.raises(LimitError, match="limit of 30 tiles"):
        world.evolve(1000)
    assert 64 <= world.generation < 1000
    assert world.latest.grid == world[0].grid.step(world.generation)


@pytest.mark.parametrize("name", ["", " ", "12", "-3", "a@b", "a\nb", "\x1b[31m", "x" * 201])
def test_a_name_that_would_be_confusing_is_refused(store, db, name):
    with pytest.raises(InputError, match="A name"):
        store.create(name)
    assert not db.exists()


@pytest.mark.parametrize("name", ["my world", "生命", "[red]x", "'; DROP TABLE worlds; --", "%_"])
def test_a_name_is_only_ever_text(store, name):
    store.create(name)
    assert store.names() == [store[name].name] == [name]


def test_a_world_can_be_made_from_text_but_not_from_just_anything(store):
    assert store.create("typed", ".o./..o/ooo")[0].grid == Grid(None, GLIDER)
    with pytest.raises(InputError, match="an array or text, but got list"):
        store.create("listed", ["glider"])
    with pytest.raises(InputError, match="A name is text"):
        store.create(Grid("3x3"))


def test_a_taken_name_is_refused_everywhere(store, glider):
    store.create("other")
    for claim in store.create, glider.fork, lambda name: store.rename("glider", name):
        with pytest.raises(InputError, match="exists already"):
            claim("other")


def test_the_current_world_is_the_last_one_made_or_chosen(store, glider, monkeypatch):
    glider.fork("fork")
    assert store.world().name == "fork"
    store.use("glider")
    assert store.world().name == "glider"
    monkeypatch.setenv("LIFE_WORLD", "fork")
    assert store.world().name == "fork"


def test_a_renamed_world_keeps_its_forks(store, glider):
    fork = glider.fork("fork")
    store.rename("glider", "ship")
    assert fork.info().forked_from == ("ship", 0)


def test_a_world_with_forks_cannot_be_removed(store, glider):
    glider.fork("fork")
    with pytest.raises(InputError, match="history: 'fork'"):
        store.remove("glider")


def test_a_removed_world_is_not_mistaken_for_the_next_one(store, glider):
    store.remove("glider")
    store.create("glider")
    with pytest.raises(NotFoundError, match="removed"):
        glider.evolve()
