"""What the view of a page follows, and how the page fits a screen, in real browsers."""

import re
from itertools import combinations, pairwise

import numpy as np
import pytest
from PIL import ImageColor

SOUP = "new soup --size 40x30 --random 0.4 --seed 1"
GUN = "new gun --pattern gosper-gun"
PHONE = {"width": 320, "height": 568}
# By then the page has heard of a new size or theme.
TWO_PICTURES_LATER = """() => new Promise(requestAnimationFrame)
    .then(() => new Promise(requestAnimationFrame))"""


def corners_during_play(page):
    """The view in each picture of a whole play. However busy the machine, they are 1/60 s apart."""
    script = f"""async (play) => {{
        const nextPicture = requestAnimationFrame.bind(window);
        let now = performance.now();
        performance.now = () => now;
        window.requestAnimationFrame = (draw) => nextPicture(() => draw(now));
        const seen = [];
        play.click();
        do {{
            seen.push(({page.CORNERS})());
            await new Promise((resolve) => nextPicture(() => setTimeout(resolve)));
            now += 1000 / 60;
        }} while (play.title === "Pause");
        (function keepTime() {{
            now += 1000 / 60;
            nextPicture(keepTime);
        }})();
        return seen;
    }}"""
    return np.array(page.wait_for("#play", script))


def test_the_view_stays_with_a_gun_while_its_gliders_leave(life, page):
    life(GUN)
    life("evolve --steps 600")
    page.open("--fps 900")
    assert "This is Conway's Game of Life" in page.text("#about")
    assert page.text("#key") == "36 alive"
    assert len(page.pixels()) > 36 * 10**2
    seen = corners_during_play(page)
    assert page.generation == "600"
    assert np.ptp(seen, axis=0).max() <= 6
    assert re.fullmatch(r"1\d gliders out of view", page.text("#unseen"))


def test_the_view_glides_out_with_a_reaction_and_lets_its_gliders_go(life, page):
    life("new --pattern r-pentomino")
    life("evolve --steps 1000")
    page.open("--to 200 --fps 200")
    widths = [right - left for left, _, right, _ in corners_during_play(page)]
    assert widths[-1] > 2 * widths[0]
    assert max(abs(later / earlier - 1) for earlier, later in pairwise(widths)) < 0.15
    page.open("--step 100")
    page.press("End")
    assert page.text("#unseen") == "6 gliders out of view"


def test_a_click_beside_a_ship_changes_nothing_and_fit_follows_again(life, page):
    life("new --pattern glider")
    life("evolve --steps 400")
    page.open("--fps 2000")
    whole_glider = len(page.pixels())
    x, y = page.point("#board", 0.1)
    page.drag((x, y), (x + 1, y))
    page.touch([(x + 40, y), (x + 43, y + 2)])
    assert page.is_pressed("#fit")
    page.press("End")
    assert len(page.pixels()) == whole_glider

    page.click("[title='Zoom out']")
    page.press("Home")
    assert (len(page.pixels()), page.text("#unseen")) == (0, "A glider out of view")
    page.click("#fit")
    page.play_to(400)
    assert (len(page.pixels()), page.text("#unseen")) == (whole_glider, "")


def test_a_ship_that_is_coming_is_part_of_the_main_part(life, page):
    life("new --pattern glider --at 0,0")
    life("edit --pattern block --at 60,80")
    life("evolve --steps 1000")
    page.open("--from 1 --step 1000")
    assert page.text("#unseen") == ""
    page.press("End")
    assert page.text("#unseen") == "A glider out of view"


def test_what_is_out_of_view_is_named_pointed_to_and_one_tap_away(life, page):
    life("new --pattern r-pentomino")
    life("evolve --steps 20000")
    page.open("--from 19999")
    home, middle = page.corners, np.array(page.picture().size) / 2
    assert page.text("#unseen") == "6 gliders out of view"

    def quarters(pixels):
        return set(map(tuple, np.sign(pixels - middle).tolist()))

    north_west_north_east_and_south_east = {(-1, -1), (1, -1), (1, 1)}
    assert quarters(page.pixels("accent", "#overlay")) == north_west_north_east_and_south_east
    page.tap("#unseen")
    page.wait_for("#everything[aria-pressed=true]")
    assert page.text("#unseen") == ""
    rings, cells = page.pixels("accent", "#overlay"), page.pixels()
    assert quarters(rings) == north_west_north_east_and_south_east
    far_cells = cells[np.abs(cells - middle).max(axis=1) > 20]
    assert np.abs(far_cells[:, None] - rings).max(axis=2).min(axis=1).max() < 10
    page.press("f", "f")
    assert page.corners == home

    arrows = page.pixels("accent", "#overlay")
    south_east = arrows[arrows.sum(axis=1).argmax()] + page.box("#board")[:2]
    page.touch([south_east.tolist()])
    assert page.text("#followed") == "Following a glider"
    assert page.centre.min() > 4000
    assert len(page.pixels()) > 0


def test_zooming_in_goes_to_live_cells(life, page):
    life("new --pattern block")
    life("edit --pattern block --at 90,60")
    page.open("--from 1")
    for _ in range(4):
        page.press("+")
        assert len(page.pixels()) > 0
    assert page.text("#unseen") == "4 cells out of view"


def test_it_zooms_and_pans_by_keys_mouse_and_touch(life, page):
    life(SOUP)
    life("edit --clear 0,0,40x5")
    page.open("--from 1")
    home = page.outline
    page.press("-", "-")
    left, top, across, down = page.outline
    assert across == pytest.approx(home[2] / 4, abs=1)

    x, y = page.point("#board")
    page.press("a")
    page.drag((x, y), (x - 70, y + 20))
    page.touch([(x + 50, y), (x + 40, y - 30)])
    assert page.outline == pytest.approx((left, top - 10, across, down), abs=1)

    wheel = f"new WheelEvent('wheel', {{deltaY: -300, clientX: {x}, clientY: {y}}})"
    page.wait_for("#board", f"board => board.dispatchEvent({wheel})")
    assert page.outline[2] == pytest.approx(2 * across, abs=2)
    assert page.cells() == life.cells()
    page.press("f")
    assert page.outline == home


def test_a_pinch_zooms_and_keeps_what_is_followed(request, life, page):
    if "webkit" in request.node.name:
        pytest.skip("WebKit's driver plays a touch as a press of the mouse, so it cannot pinch.")
    life("new --pattern glider")
    life("evolve --steps 4")
    page.open()
    page.press("c")
    before, (x, y) = page.width, page.point("#board", 0.3)
    page.touch([(x - 80, y), (x - 20, y)], [(x + 80, y), (x + 20, y)])
    assert page.width == pytest.approx(4 * before, abs=5)
    assert page.centre == pytest.approx([0.5, 0.5], abs=2)
    assert page.is_pressed("#follow")


def test_the_cell_under_a_still_mouse_is_named_as_the_view_moves(life, page):
    life("new --pattern glider --at 0,0")
    life("evolve --steps 400")
    page.open()
    page.hover("#board")
    assert page.text("#pointed") == "Cell 1,1"
    page.press("End")
    assert page.text("#pointed") == "Cell 101,101"


def test_the_cells_of_a_mark_are_ringed_and_in_view_below_its_note(life, tab, page):
    life(GUN)
    life("evolve --steps 29")
    life("edit --pattern block --at=-300,-200")
    life("evolve --steps 60")
    life("fork gun@60 hit --set 500,400")
    life("evolve --to 90")
    tab.set_viewport_size(PHONE)
    for options, note, cell in [
        ("gun", "Edited at generation 30: stamped the built-in block, 4 set", (-299, -199)),
        ("hit --from 40", "hit was forked from gun at generation 60: 1 set, 0 cleared", (500, 400)),
        ("gun --against hit --from 40", "First difference at generation 60", (500, 400)),
    ]:
        page.open(options)
        page.tap("#marks button")
        page.wait_for("#notes:not(:empty)")
        assert page.text("#notes").startswith(note)
        assert page.centre[0] == pytest.approx(cell[0], abs=2)
        ring = page.pixels("ring", "#overlay")
        cells = np.concatenate([page.pixels(), page.pixels("born")])
        assert (ring.min(axis=0) < cells.min(axis=0)).all()
        assert (ring.max(axis=0) > cells.max(axis=0)).all()
        assert np.ptp(ring, axis=0).max() < 40
        assert page.box("#board")[1] + ring[:, 1].min() > page.box("#notes")[3]
    page.press("ArrowRight")
    assert len(page.pixels("ring", "#overlay")) == 0


def test_a_mark_in_a_corner_comes_out_from_under_its_note(life, tab, page):
    life("new --size 30x30")
    life("edit --set 2,0")
    tab.set_viewport_size(PHONE)
    page.open()
    page.press("t")
    assert page.box("#board")[1] + page.pixels()[:, 1].min() > page.box("#notes")[3]


def test_a_note_can_be_dismissed_until_it_has_something_else_to_say(life, page):
    life("new --size 30x30")
    life("edit --set 2,0")
    life("edit --set 9,9 --set 9,8")
    page.open()
    for dismiss in (lambda: page.tap("#notes")), (lambda: page.press("Escape")):
        page.go_to(1)
        assert "1 set" in page.text("#notes")
        dismiss()
        page.wait_for("#notes.dismissed")
        page.press("+")
        assert not page.is_visible("#notes")
        page.press("t")
        assert page.is_visible("#notes")
        assert "2 set" in page.text("#notes")


def test_the_count_of_what_is_out_of_view_can_be_dismissed(life, page):
    life(GUN)
    life("evolve --steps 400")
    page.open("--from 300")
    page.tap("#dismiss")
    page.wait_for("#view-notes.dismissed")
    page.press("End")
    assert not page.is_visible("#unseen")
    page.press("c")
    assert page.is_visible("#followed")


def test_any_screen_says_what_game_this_is(life, tab, page):
    life("new w --size 9x9 --edges klein")
    life("fork w other --set 1,1")
    for options in "w", "w --against other":
        page.open(options)
        for width, height in (320, 568), (844, 340):
            tab.set_viewport_size({"width": width, "height": height})
            assert page.is_visible("#about")
            assert re.search("Conway's Game of Life.* with a twist", page.text("#about"))


def test_on_a_phone_held_either_way_all_is_on_the_screen(life, tab, page):
    life(f"new {'long' * 40} --size 40x30")
    life("evolve --steps 100")
    life(f"fork {'long' * 40} other --set 1,1")
    page.open(f"--against {'long' * 40} --step 25")
    parts = "nav button, input, #timeline, #marks button, #step, #peak, #key > *, #population"
    for size, share in (
        ((320, 568), 0.15),
        ((390, 720), 0.35),
        ((844, 390), 0.65),
        ((667, 320), 0.55),
    ):
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        page.wait_for("body", TWO_PICTURES_LATER)
        assert page.wait_for("html", "html => [html.scrollWidth, html.scrollHeight]") == list(size)
        assert page.wait_for("footer", "footer => footer.scrollHeight - footer.clientHeight") == 0
        boxes = tab.locator(parts).evaluate_all("all => all.map(e => e.getBoundingClientRect())")
        assert all(0 <= box["left"] < box["right"] <= size[0] for box in boxes)
        assert all(0 <= box["top"] < box["bottom"] <= size[1] for box in boxes)
        sides = "all => all.flatMap(each => [each.offsetWidth, each.offsetHeight])"
        assert min(tab.locator("nav button").evaluate_all(sides)) >= 44
        left, top, right, bottom = page.box("#board")
        assert (right - left) * (bottom - top) > share * size[0] * size[1]


def test_the_help_shows_each_button_and_lets_no_tap_through(life, tab, page):
    life(SOUP)
    life("evolve --steps 9")
    tab.set_viewport_size(PHONE)
    page.open()
    under = page.point("[title='Last frame']")
    page.tap("[title=Help]")
    page.wait_for("#help[open]")
    pictures = "all => all.map(each => each.innerHTML)"
    on_buttons = tab.locator("nav button svg").evaluate_all(pictures)
    assert tab.locator("#help li svg:visible").evaluate_all(pictures) == on_buttons
    assert len(set(on_buttons)) == tab.locator("nav button").count()
    assert "Follow the ship nearest the centre" in page.text("#help")
    page.touch([under])
    assert page.generation == "0"


def contrast(*colours):
    """The ratio that WCAG defines."""
    levels = np.array([ImageColor.getrgb(colour) for colour in colours]) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(linear @ [0.2126, 0.7152, 0.0722] + 0.05)
    return lighter / darker


def test_cells_stand_out_and_differ_in_lightness_in_both_themes(life, tab, page):
    life(SOUP)
    page.open()
    read = "(page, name) => getComputedStyle(page).getPropertyValue('--' + name)"
    for theme in "light", "dark":
        tab.emulate_media(color_scheme=theme)
        names = "paper", "panel", "ring", "followed", "alive", "born", "died"
        paper, panel, *marks = (tab.locator("html").evaluate(read, name) for name in names)
        inks = marks[-3:]
        assert min(contrast(mark, ground) for mark in marks for ground in (paper, panel)) >= 3
        assert min(contrast(*pair) for pair in combinations(inks, 2)) >= 1.5
    page.wait_for("body", TWO_PICTURES_LATER)
    assert ImageColor.getrgb(paper) in {rgb for _, rgb in page.picture().convert("RGB").getcolors()}
