import math
from itertools import compress, product

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import predecessor_search
from reference import GLIDER, cells_of
from support import RULES, as_map

from lifestore import Grid, InputError, LimitError, Pattern, Rule, parse_pattern

# Nicolay Beluchenko's Garden of Eden of 45 cells, from 2009.
GARDEN = parse_pattern(
    "3b2o3bo$2bo2bobobo$bobo2bo3bo$obobo2bobo$o2bobo2bo$bo2b3o2bo$2bo2bobo2bo$bobo2bobobo$"
    "o3bo2bobo$bobobo2bo$2bo3b2o!"
).place()


def random_table(seed):
    return [False, *(np.random.default_rng(seed).random(511) < 0.4)]


NAMED_RULES = st.sampled_from(["B3/S23", "B2/S34H", "B13/S012V", "B3/S2-i34q"]).map(Rule.of)
ANY_RULE = NAMED_RULES | RULES | st.integers(0, 99).map(random_table).map(as_map).map(Rule.of)


def stepped(cells, steps, like):
    for _ in range(steps):
        cells = reference.step_by_table(cells, like.size, like.edges, like.rule.outcomes)
    return frozenset(cells)


@pytest.mark.parametrize("edges", ["wrap", "dead"])
@pytest.mark.parametrize("size", [(1, 1), (2, 2), (3, 3), (4, 2), (1, 9)])
@settings(max_examples=5)
@given(rule=ANY_RULE, steps=st.integers(1, 3), chance=st.randoms(use_true_random=True))
def test_a_small_world_has_a_predecessor_just_if_brute_force_finds_one(
    size, edges, rule, steps, chance
):
    blank = Grid(size, edges=edges, rule=rule)
    places = list(product(*map(range, size)))
    states = [frozenset(compress(places, bits)) for bits in product((0, 1), repeat=len(places))]
    after = {state: stepped(state, 1, blank) for state in states}
    reachable = set(states)
    for _ in range(steps):
        reachable = {after[state] for state in reachable}

    for has_one in True, False:
        targets = [state for state in states if (state in reachable) == has_one]
        for target in chance.sample(targets, min(len(targets), 3)):
            found = blank.with_cells(target).predecessor(steps)
            assert (found is not None) == has_one
            assert found is None or stepped(set(found), steps, blank) == target


@pytest.mark.parametrize(("size", "edges"), [(None, "open"), ((30, 9), "wrap"), ((30, 9), "dead")])
@settings(max_examples=8)
@given(rule=NAMED_RULES, steps=st.integers(1, 2), seed=st.integers(0, 999))
def test_whatever_was_stepped_to_has_a_predecessor(size, edges, rule, steps, seed):
    chance = np.random.default_rng(seed)
    corners = chance.integers(0, 30, (3, 1, 2))
    clumps = (corners + chance.integers(0, 3, (3, 6, 2))) % (30, 9)
    blank = Grid(size, edges=edges, rule=rule)
    target = stepped(set(map(tuple, clumps.reshape(-1, 2).tolist())), steps, blank)
    found = blank.with_cells(target).predecessor(steps)
    assert stepped(set(found), steps, blank) == target


def test_a_rule_that_only_moves_cells_gives_the_one_predecessor_that_there_is():
    south_east = as_map([block >> 8 for block in range(512)])
    found = Grid(cells=GLIDER, rule=south_east).predecessor(4)
    assert set(found) == {(x - 4, y - 4) for x, y in GLIDER}


def test_a_search_that_fails_close_to_the_cells_takes_more_room():
    # Under this rule a cell is the sum of those to its west and east, so the gap has to be filled.
    west_xor_east = as_map([(block >> 5 ^ block >> 3) & 1 for block in range(512)])
    found = Grid(cells=[(0, 0), (12, 0)], rule=west_xor_east).predecessor()
    assert set(found) == {(x, 0) for x in range(1, 12, 2)}


def test_cells_with_only_endless_predecessors_are_not_said_to_have_none(monkeypatch):
    monkeypatch.setattr(predecessor_search, "MAX_UNKNOWN_CELLS", 100)
    west_xor_east = as_map([(block >> 5 ^ block >> 3) & 1 for block in range(512)])
    with pytest.raises(LimitError, match=r"gave up at the limit .* proved nothing"):
        Grid(cells=[(0, 0)], rule=west_xor_east).predecessor()


@pytest.mark.parametrize("size", [None, (1000, 1000)])
def test_a_garden_of_eden_has_none_whatever_else_is_in_its_world(size):
    gliders = [(x + 500, y + 500) for x, y in GLIDER]
    assert Grid(size, [*GARDEN, *gliders]).predecessor() is None


def test_empty_space_comes_from_empty_space():
    assert Grid().predecessor(10**18) == Grid()


@pytest.mark.parametrize("size", [None, (10**11, 10**11)])
def test_scattered_cells_cost_no_more_for_the_space_between_them(size):
    cells = [(x + n * 10**8, y + n * 10**8) for n in range(300) for x, y in GLIDER]
    grid = Grid(size, cells)
    assert reference.step(set(grid.predecessor()), size, grid.edges) == set(cells)


def test_cells_past_the_reach_of_tiles_keep_their_place():
    cells = {(x - 10**15, y + 10**15) for x, y in GLIDER}
    assert reference.step(set(Grid(cells=cells).predecessor())) == cells


def test_the_same_question_gets_the_same_answer():
    grid = Grid(cells=cells_of("o.o.o/ooo.o/o.o.o"))
    assert grid.predecessor(2) == grid.predecessor(2, seconds=math.inf)


def test_an_answer_that_does_not_step_to_the_cells_is_never_given(monkeypatch):
    monkeypatch.setattr(predecessor_search.Solver, "solve", lambda *_: set())
    with pytest.raises(AssertionError, match="does not step to"):
        Grid(cells=GLIDER).predecessor()


def test_running_out_of_time_is_an_error_and_not_a_proof():
    with pytest.raises(LimitError, match=r"gave up after 0\.05 s.*`seconds=`"):
        Pattern.random("40x40", seed=1).place().step(3).predecessor(3, seconds=0.05)


@pytest.mark.parametrize(
    ("side", "steps", "limit"),
    [(120, 1, "10,000 unknown"), (500, 1, "100,000"), (5, 10**9, "100,000")],
)
def test_too_large_a_search_is_refused(side, steps, limit):
    with pytest.raises(LimitError, match=f"too much to search.*{limit}"):
        Pattern.random((side, side), seed=1).place().predecessor(steps)


@pytest.mark.parametrize(
    ("steps", "seconds"), [(0, 1), (1.5, 1), (1, 0), (1, math.nan), (1, "1"), (1, True)]
)
def test_bad_steps_and_seconds_are_refused(steps, seconds):
    with pytest.raises(InputError, match="must be a"):
        Grid(cells=GLIDER).predecessor(steps, seconds)


@pytest.mark.parametrize(
    ("size", "surface"),
    [((3, 3), "Tw,h"), ((9, 1), "Pw,h"), ((3, 3), "Kw*,h"), ((4, 2), "cylinder")],
)
@settings(max_examples=4)
@given(rule=ANY_RULE, steps=st.integers(1, 2), chance=st.randoms(use_true_random=True))
def test_the_smallest_is_as_small_as_brute_force_finds(size, surface, rule, steps, chance):
    edges = surface.replace("w", str(size[0])).replace("h", str(size[1]))
    blank, places = Grid(size, edges=edges, rule=rule), list(product(*map(range, size)))
    states = [frozenset(compress(places, bits)) for bits in product((0, 1), repeat=len(places))]
    after = {s: frozenset(reference.step_on(surface, s, size, rule.outcomes)) for s in states}
    fewest = {}
    for state in sorted(states, key=len):
        fewest.setdefault(after[state] if steps == 1 else after[after[state]], len(state))
    for target in chance.sample(list(fewest), min(len(fewest), 3)):
        found = blank.with_cells(target).predecessor(steps, smallest=True)
        assert (found.population, set(found.step(steps))) == (fewest[target], target)


def test_each_of_many_objects_is_made_smallest():
    blocks = [(20 * n + x, y) for n in range(30) for x in (0, 1) for y in (0, 1)]
    assert Grid(None, blocks).predecessor(smallest=True).population == 3 * 30
