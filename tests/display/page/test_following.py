"""Following one ship on a page, in real browsers."""

import numpy as np
import pytest

GUN = "new gun --pattern gosper-gun"


def gliders_of(generation):
    return [each for each in generation.grid.objects() if each.name == "Glider"]


def middle_of(placed):
    return np.array([placed.x + placed.width / 2, placed.y + placed.height / 2])


@pytest.mark.parametrize("step", [1, 25])
def test_follow_keeps_the_zoom_and_travels_with_one_glider_of_a_stream(life, store, page, step):
    life(GUN)
    life("evolve --steps 400")
    start = middle_of(gliders_of(store["gun"][100])[-2])
    page.open(f"--from 100 --step {step} --fps {1200 / step}")
    page.press("-")
    page.drag(page.pixel_of(start.astype(int).tolist()), page.point("#board"))
    page.press("+", "+")
    zoomed = page.width
    page.click("#follow")
    for move, number in (lambda: page.play_to(300 // step), 400), (lambda: page.go_to(200), 200):
        move()
        assert page.centre == pytest.approx(start + (number - 100) / 4, abs=1.5)
        assert page.width == pytest.approx(zoomed, abs=1)
    page.press("-")
    assert page.text("#followed") == "Following a glider"
    page.press("a")
    assert not page.is_pressed("#follow")


def test_a_click_or_a_tap_follows_a_ship_and_marks_it(life, store, page):
    life(GUN)
    life("evolve --steps 200")
    page.open("--from 200")
    uses = page.drag, lambda pixel: page.touch([pixel])
    for use, glider in zip(uses, gliders_of(store["gun"][200])[2:], strict=False):
        page.press("e")
        assert len(page.pixels("followed", "#overlay")) == 0
        use(page.pixel_of(glider.cells[0]))
        page.wait_for("#followed:not(:empty)")
        assert page.centre == pytest.approx(middle_of(glider), abs=1)
        ring = page.pixels("followed", "#overlay")
        assert ring.mean(axis=0) == pytest.approx(np.array(page.picture().size) / 2, abs=10)


def test_a_ship_that_is_missing_is_said_to_be_and_no_other_is_taken(life, store, page):
    life(GUN)
    life("evolve --steps 300")
    glider = gliders_of(store["gun"][300])[3]
    page.open("--fps 2000")
    page.press("End", "e")
    page.drag(page.pixel_of(glider.cells[0]))
    page.go_to(60)
    assert page.text("#followed") == "Following a glider, which is not in this frame"
    assert len(page.pixels("followed", "#overlay")) == 0
    page.play_to(300)
    assert page.text("#followed") == "Following a glider"
    assert page.centre == pytest.approx(middle_of(glider), abs=1)


@pytest.mark.parametrize("step", [1, 7])
def test_a_ship_is_kept_across_edits_whether_or_not_they_took_a_step(life, store, page, step):
    life("new w --stamp 'glider at=0,0'")
    life("evolve --steps 9")
    for edit in "--set 0,9", "--step --set 0,9", "--set 0,7":
        life(f"edit {edit}")
    life("evolve --to 42")
    page.open(f"--step {step}")
    for taken_up, then in (0, 42), (42, 7):
        page.go_to(taken_up)
        page.press("f", "c")
        page.go_to(then)
        assert page.text("#followed") == "Following a glider"
        assert page.centre == pytest.approx(middle_of(*gliders_of(store["w"][then])), abs=1)


def test_the_view_waits_where_a_ship_was_destroyed(life, page):
    life("new --stamp 'glider at=0,0' --stamp 'eater at=20,21' --stamp 'glider at=-9,-9'")
    life("evolve --steps 200")
    page.open("--fps 400")
    page.drag(page.pixel_of((2, 2)))
    page.go_to(60)
    before = page.centre
    page.go_to(96)  # The second glider is now where the first was at 60.
    assert page.text("#followed") == "Following a glider, which is not in this frame"
    assert (page.centre == before).all()


@pytest.mark.parametrize(
    "edges", ["T30,30", "T30+7,26", "T30,26-5", "K30*,26", "K30*+1,26", "K30,26*", "C30,30", "S30"]
)
def test_a_track_goes_over_every_join_with_its_own_ship(life, store, page, edges):
    """A twin world has the followed glider alone, for as long as the two do not meet."""
    own = "--stamp 'glider at=24,24'" if edges == "T30,30" else "--stamp 'glider at=14,20'"
    life(f"new alone --rule B3/S23:{edges} {own}")
    life("evolve --steps 1e18")
    life(f"new two --rule B3/S23:{edges} {own} --stamp 'glider at=2,8'")
    life("evolve --steps 60")
    alone = store["alone"]
    for options, numbers in ("two", [7, 19, 20, 41, 60]), (f"alone --step {10**17 + 1}", [1, 4, 9]):
        page.open(options)
        page.drag(page.pixel_of(alone[0].cells[0]))
        page.press("+")
        for frame in numbers:
            number = frame if options == "two" else frame * (10**17 + 1)
            page.go_to(number)
            assert page.text("#followed") == "Following a glider"
            assert np.abs(np.add(alone[number].cells, 0.5) - page.centre).max(axis=1).min() <= 1.5


def test_a_ship_can_be_taken_up_while_it_lies_across_a_twisted_edge(life, store, page):
    life("new w --rule B3/S23:K30*,26 --stamp 'glider at=4,20'")
    life("evolve --steps 60")
    cells = store["w"][18].cells
    assert {0, 25} <= {y for _, y in cells}
    for cell in cells[0], cells[-1]:
        page.open("--from 18")
        page.drag(page.pixel_of(cell))
        page.press("End")
        assert page.text("#followed") == "Following a glider"


def test_a_ship_of_a_long_period_is_followed(life, store, page):
    life("new w --stamp 'loafer at=0,0' --stamp 'pulsar at=30,0'")
    life("evolve --steps 700")
    page.open()
    page.drag(page.pixel_of(store["w"][0].cells[0]))
    page.press("End")
    loafer = next(each for each in store["w"][700].grid.objects() if each.heading)
    assert page.text("#followed") == "Following a loafer"
    assert page.centre == pytest.approx(middle_of(loafer), abs=1.5)


def test_follow_says_so_if_no_ship_is_in_view(life, page):
    life("new --pattern pulsar")
    life("evolve --steps 3")
    page.open()
    page.click("#follow")
    assert page.text("#notes") == "No spaceship that this page knows is in view."
    assert not page.is_pressed("#follow")
