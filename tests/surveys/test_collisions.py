import hashlib
import pickle
from base64 import b64encode
from itertools import combinations, product

import numpy as np
import pytest
from internals import Meetings, collisions
from reference import GLIDER, cells_of, history, step
from support import moved

from lifestore import Grid, InputError, LimitError

BLOCK, BLINKER = cells_of("oo/oo"), cells_of("ooo")
LWSS = cells_of(".o..o/o..../o...o/oooo.")
# Life, but for one crowded block that has no symmetry and that no glider or block has.
LOPSIDED_BLOCK = 0b111_101_100


def grids(*parts, rule="B3/S23"):
    return [Grid(None, cells, rule=rule) for cells in parts]


def lopsided_life():
    outcomes = Grid().rule.outcomes.copy()
    outcomes[LOPSIDED_BLOCK] = True
    return "MAP" + b64encode(np.packbits(outcomes)).decode().rstrip("=")


def at_the_corner(cells):
    return moved(cells, -min(x for x, _ in cells), -min(y for _, y in cells))


def turns(cells):
    for across, down in product((1, -1), repeat=2):
        yield {(across * x, down * y) for x, y in cells}
        yield {(across * y, down * x) for x, y in cells}


def shape(cells):
    return min(tuple(sorted(at_the_corner(turned))) for turned in turns(cells))


def taken_apart(cells, parts):
    """Some phase and orientation of each part, which together are exactly the cells."""
    if not cells or not parts:
        return None if cells or parts else []
    x, y = min(cells)
    for part in parts:
        others = list(parts)
        others.remove(part)
        for form in (form for phase in history(part, 3) for form in turns(phase)):
            placed = moved(form, x - min(form)[0], y - min(form)[1])
            if placed <= cells and (rest := taken_apart(cells - placed, others)) is not None:
                return [placed, *rest]
    return None


def wound_back(part, periods):
    """Every part here has a period that divides 4."""
    (x, y), (later_x, later_y) = min(part), min(history(part, 4)[-1])
    return moved(part, (x - later_x) * periods, (y - later_y) * periods)


def comes_from_afar(cells, parts):
    earlier = [wound_back(part, 15) for part in taken_apart(cells, parts)]
    return history(set().union(*earlier), 60)[-1] == cells


def first_interaction(parts, limit):
    """The last generation that is still made of the parts, if there is one within the limit."""
    for _ in range(limit):
        whole, parts = set().union(*parts), [step(part) for part in parts]
        if step(whole) != set().union(*parts):
            return whole
    return None


def live_cells(board):
    return {(x, y) for y, x in np.argwhere(board).tolist()}


@pytest.mark.parametrize(
    ("parts", "count"), [((GLIDER, GLIDER), 71), ((GLIDER, BLOCK), 6), ((BLOCK, GLIDER), 6)]
)
def test_the_well_known_collisions_are_all_there_once(parts, count):
    assert len(list(collisions(*grids(*parts)))) == count


@pytest.mark.parametrize("parts", [(GLIDER, GLIDER), (BLINKER, LWSS)])
def test_a_collision_comes_from_afar_and_is_about_to_happen(parts):
    for grid in collisions(*grids(*parts)):
        assert comes_from_afar(set(grid), parts)
        assert first_interaction(taken_apart(set(grid), parts), 5)


def test_the_collisions_are_those_found_by_firing_along_every_lane():
    fired = [
        first_interaction([moved(GLIDER, lane - 16, -16), phase], 100)
        for lane in range(-10, 11)
        for phase in history(BLINKER, 1)
    ]
    listed = [
        first_interaction(taken_apart(set(grid), [GLIDER, BLINKER]), 5)
        for grid in collisions(*grids(GLIDER, BLINKER))
    ]
    assert sorted(map(shape, listed)) == sorted({shape(cells) for cells in fired if cells})


def test_a_rule_without_symmetry_tells_mirror_images_apart():
    found = list(collisions(*grids(GLIDER, BLOCK, rule=lopsided_life())))
    assert len(found) == 12
    assert {grid.rule for grid in found} == {Grid(rule=lopsided_life()).rule}


@pytest.mark.parametrize("parts", [[GLIDER] * 3, [LWSS, GLIDER, BLINKER]])
def test_a_meeting_comes_from_afar_and_every_ship_is_on_course_to_hit(parts):
    for cells in map(live_cells, Meetings.of(grids(*parts)).cells(range(25))):
        assert comes_from_afar(cells, parts)
        apart = taken_apart(cells, parts)
        hit = [p for pair in combinations(apart, 2) if first_interaction(pair, 150) for p in pair]
        assert all(part in hit for part in apart if wound_back(part, 1) != part)


def test_a_meeting_does_not_depend_on_its_batch():
    meetings = Meetings.of(grids(GLIDER, GLIDER, GLIDER))
    boards = meetings.cells(range(300))
    assert boards.shape == (300, meetings.size.height, meetings.size.width)
    assert len({board.tobytes() for board in boards}) > 290
    copy = pickle.loads(pickle.dumps(meetings))
    for start, stop in (0, 0), (7, 8), (290, 300), (20, 120):
        assert np.array_equal(copy.cells(range(start, stop)), boards[start:stop])


def test_meetings_are_the_same_in_every_release():
    gliders = Meetings.of(grids(GLIDER, GLIDER, GLIDER))
    picture = """
        ......oo..
        ......o.o.
        ......o...
        oo........
        .oo.......
        o.......o.
        .......oo.
        .......o.o
    """
    assert live_cells(gliders.cells(range(1, 2))[0]) == moved(cells_of(picture), 15, 16)
    mixed = Meetings.of(grids(LWSS, GLIDER, BLINKER)).cells(range(10**12, 10**12 + 500))
    assert hashlib.sha256(mixed.tobytes()).hexdigest()[:16] == "6947939ab58022fb"


@pytest.mark.parametrize("meet", [collisions, lambda a, b: Meetings.of([a, b, a])])
@pytest.mark.parametrize(
    ("parts", "error", "words"),
    [
        (grids(GLIDER, cells_of("oo/o.")), InputError, "Part 2 .* not come back to its own shape"),
        (grids(set(), GLIDER), InputError, "Part 1 .* has no cells"),
        (grids(BLOCK, BLINKER), InputError, "none of them is a spaceship"),
        (grids(GLIDER, GLIDER, rule=lopsided_life()), InputError, "can never meet"),
        (grids(GLIDER) + grids(BLOCK, rule="B36/S23"), InputError, "Part 2 .* under B36/S23"),
        (grids(GLIDER, BLOCK | moved(BLOCK, 70, 0)), LimitError, "Part 2 .* limit of 64 a side"),
    ],
)
def test_parts_that_cannot_collide_are_refused_at_once(meet, parts, error, words):
    with pytest.raises(error, match=words):
        meet(*parts)


def test_too_much_to_meet_is_refused():
    with pytest.raises(LimitError, match="at most 8 parts"):
        Meetings.of(grids(*[GLIDER] * 9))
    fleet = LWSS | moved(step(LWSS), 57, 40)
    with pytest.raises(LimitError, match="the limit is 4,000,000"):
        Meetings.of(grids(fleet, fleet, fleet))
