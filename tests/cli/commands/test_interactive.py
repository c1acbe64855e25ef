import pytest

BLINKER = "3", "4", "....", "ooo.", "...."


def session(life, *answers, options=""):
    return life(f"interactive {options}", stdin="".join(f"{answer}\n" for answer in answers))


def test_every_board_is_a_stored_world_with_dead_edges_unless_asked(life):
    assert "dead edges" in session(life, *BLINKER, "n", "b", "1", "2", "oo", "q").stderr
    session(life, *BLINKER, "q", options="--edges wrap")
    worlds = [(w["width"], w["height"], w["edges"], w["generation"]) for w in life.json("list")]
    assert worlds == [(4, 3, "dead", 1), (2, 1, "dead", 0), (4, 3, "wrap", 0)]


@pytest.mark.parametrize(
    ("position", "slip", "reason"),
    [
        (0, "three", "not a positive whole number"),
        (0, "0", "not a positive whole number"),
        (1, "-4", "not a positive whole number"),
        (1, "9999999999", "too large"),
        (1, "1e9", "too large"),
        (2, "...", "length is 3, but the board has 4 columns"),
        (3, "oxo.", "'x' is not a cell"),
        (5, "z", "not one of n, b and q"),
    ],
)
def test_a_slip_is_explained_and_asked_again(life, position, slip, reason):
    result = session(life, *BLINKER[:position], slip, *BLINKER[position:], "q")
    assert reason in result.stderr
    assert life.cells() == {(0, 1), (1, 1), (2, 1)}


@pytest.mark.parametrize("answered", range(6))
def test_the_end_of_input_ends_it_cleanly_with_no_half_made_world(life, answered):
    session(life, *BLINKER[:answered])
    assert len(life.json("list")) == (answered == 5)
