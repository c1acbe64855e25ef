import pytest


@pytest.mark.parametrize(
    ("options", "arrows", "words"),
    [
        ("--edges cylinder", "▽▽", "The sides wrap, and the top and bottom are dead."),
        ("--edges klein", "▶▽▽◀", "The top joins the bottom with a twist, and the sides wrap."),
        ("--rule B3/S23:K6,6*+1", "▶▽△▶", "The left joins the right with a twist and a shift of 1"),
        ("--rule B3/S23:T6+2,6", "▶▽▽▶", "The top joins the bottom with a shift of 2"),
        ("--edges cross", "▶▽△◀", "each with a twist."),
        ("--edges sphere", "▶▼▽▷", "The top joins the left side"),
    ],
)
def test_a_drawing_says_how_the_edges_join(life, screen, options, arrows, words):
    for line in f"new --size 6x6 {options}", "evolve", "show", "diff":
        shown = " ".join(screen(line, columns=120))
        assert "".join(glyph for glyph in shown if glyph in "▶◀▷▼▽△") == arrows
        assert words in shown
    assert words in " ".join(life("info").stdout.split())
    assert ", on a " in life("replay").stdout
