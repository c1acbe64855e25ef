"""A survey reads plain starts together, and others one by one. These hold the first way to that."""

from itertools import count
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as np_st
from internals import Listed, Starts, by_options, own_starts

from lifestore import Grid, InputError

cells = np_st.arrays(bool, np_st.array_shapes(min_dims=2, max_dims=2, max_side=4))
counts = st.sampled_from(["", "", "", "", "1", "2", "3", "10", "70"])
items = st.lists(st.builds(str.__add__, counts, st.sampled_from("boo$")), max_size=8).map("".join)
headers = st.sampled_from(
    [
        *[""] * 6,
        "x = 3, y = 3 ",
        "x=0,y=0\n",
        "x = 99, y = 2, rule = B3/S23 ",
        "x = 4, y = 4, rule = B36/S23\n",
        "x = 5, y = 6, rule = B3/S23:T90,90 ",
        "x = 90, y = 90, rule = B3/S23:P90,90 ",
        "x = 3, y = 3, rule = nonsense ",
    ]
)
rle = st.builds("{}{}{}".format, headers, items, st.sampled_from([*["!"] * 9, "", "2!", "0o!"]))


@st.composite
def pictures(draw):
    alive = draw(st.sampled_from("oO*"))
    text = "/".join("".join(row) for row in np.where(draw(cells), alive, "."))
    return text + draw(st.sampled_from([*[""] * 9, "/", ".", "o"]))


@st.composite
def grids(draw):
    edges = draw(st.sampled_from(["open", "open", "wrap", "dead"]))
    rule = draw(st.sampled_from(["B3/S23", "B3/S23", "B36/S23"]))
    return Grid.from_numpy(draw(cells), edges=edges, rule=rule)


arrays = st.builds(np.multiply, cells, st.sampled_from([True, 1, 1, 1.0, 2]))
kinds = [rle, rle, pictures(), grids(), arrays]
lists = st.one_of(st.lists(kind, min_size=2, max_size=6) for kind in [*kinds, st.one_of(kinds)])
options = st.sampled_from(
    [
        (None, None, None),
        (None, "open", "B3/S23"),
        ("90x90", None, None),
        ("301x200", "dead", "B3/S23"),
        ("7x6", "wrap", "B3/S23"),
    ]
)


def texts_or_error(starts, asked):
    try:
        return list(own_starts.OwnStarts(starts, by_options(*asked), None).texts)
    except InputError as error:
        return str(error)


def as_lists(arrays):
    return [(list(numbers), cells.shape, cells.tobytes()) for numbers, cells in arrays]


@settings(max_examples=250)
@given(lists, options)
@example(["o!", "$".join(["190o"] * 700) + "!"], (None, None, None))
@example(["o!", "o9000bo!"], (None, None, None))
def test_starts_that_are_read_together_give_what_each_gives_by_itself(starts, asked):
    texts = texts_or_error(starts, asked)
    with patch.object(own_starts, "as_plain", return_value=None):
        assert texts == texts_or_error(starts, asked)
    if isinstance(texts, list):
        world = own_starts.OwnStarts(starts, by_options(*asked), 1).world
        batch = Listed("", texts=texts), world, None, range(5, 5 + len(texts))
        assert as_lists(Listed.arrays(*batch)) == as_lists(Starts.arrays(*batch))


def test_no_start_is_taken_from_a_list_past_those_that_are_asked_for(store):
    numbers = count(1)
    store.survey("s", 300, starts=(f"{n % 3 + 1}o!" for n in numbers))
    assert next(numbers) == 301


def test_an_array_that_is_filled_again_and_again_gives_each_of_its_states(store):
    def lines():
        array = np.zeros((1, 5), int)
        for x in range(4):
            array[0, x] = 1
            yield array

    survey = store.survey("s", starts=lines(), size="9x9")
    assert [survey.grid(row).population for row in survey] == [1, 2, 3, 4]


def test_the_first_of_two_bad_starts_is_the_one_reported(store):
    with pytest.raises(InputError, match=r"number 1\. The pattern is 9x1"):
        store.survey("s", starts=["o!", "9o!", "no such thing"], size="4x4")


def test_a_grid_on_a_shifted_torus_is_not_taken_for_one_on_a_plain_torus(store):
    plain, shifted = (Grid("9x9", [(1, 1)], edges=edges) for edges in ("wrap", "T9+3,9"))
    with pytest.raises(InputError, match=r"number 2\. It is not for the first start's edges"):
        store.survey("s", starts=[plain, plain, shifted])
