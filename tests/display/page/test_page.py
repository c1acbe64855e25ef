"""The page of a replay, driven in real browsers. What it shows is read from its pixels.

The tests that are marked `in_every_browser` also run in Firefox and WebKit: see `conftest.py`.
"""

import io
import re
import shlex
from base64 import b64decode
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from internals import framed, page_limits
from PIL import Image, ImageColor
from playwright.sync_api import expect

# Those of the light theme.
ALIVE, BORN, DIED = (16, 31, 66), (21, 96, 196), (204, 106, 0)
SOUP = "new soup --size 40x30 --random 0.4 --seed 1"
PHONE = {"width": 320, "height": 568}

# Marionette leaves some sockets and files for the garbage collector to close.
FIREFOX = pytest.param("firefox", marks=pytest.mark.filterwarnings("ignore::ResourceWarning"))
in_every_browser = pytest.mark.parametrize("tab", ["chromium", FIREFOX, "webkit"], indirect=True)


@pytest.fixture
def replay(life, tab):
    def run(options=""):
        life(f"replay {options} -o run.html")
        tab.goto(Path("run.html").resolve().as_uri())
        wait_until_drawn(tab)

    return run


def wait_until_drawn(tab):
    tab.locator("body[aria-busy=false]").wait_for()


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        wait_until_drawn(tab)


def text(tab, name):
    wait_until_drawn(tab)
    return tab.locator(name).inner_text().strip()


def generation(tab):
    wait_until_drawn(tab)
    return tab.locator("#generation").input_value()


def click(tab, title):
    tab.locator(f"button[title='{title}']").click()
    wait_until_drawn(tab)


def canvas(tab):
    wait_until_drawn(tab)
    address = tab.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    return Image.open(io.BytesIO(b64decode(address.partition(",")[2])))


def outline(tab):
    """The left, top, width and height of the world, around which the canvas is clear."""
    left, top, right, bottom = canvas(tab).getbbox()
    return left + 1, top + 1, right - left - 2, bottom - top - 2


def drawn(tab, colour=ALIVE, size=(40, 30), corner=(0, 0)):
    """The cells whose middles have a colour."""
    left, top, width, height = outline(tab)
    middles = canvas(tab).resize(size, Image.NEAREST, (left, top, left + width, top + height))
    rows, columns = np.nonzero((np.array(middles) == (*colour, 255)).all(axis=2))
    return set(zip((columns + corner[0]).tolist(), (rows + corner[1]).tolist(), strict=True))


def live_pixels(tab):
    return int((np.array(canvas(tab)) == (*ALIVE, 255)).all(axis=2).sum())


def test_keys_buttons_and_the_timeline_show_the_stored_generations(life, tab, replay):
    life(SOUP)
    life("evolve --steps 600")
    replay()
    timeline = tab.get_by_role("slider")
    moves = [
        (0, lambda: None),
        (11, lambda: press(tab, "ArrowRight", "Shift+ArrowRight")),
        (600, lambda: press(tab, "End")),
        (599, tab.get_by_role("button", name="Step back").click),
        (0, tab.get_by_role("button", name="First frame").tap),
        (300, timeline.tap),
        (0, lambda: timeline.drag_to(tab.locator("canvas"), target_position={"x": 0, "y": 9})),
    ]
    for number, move in moves:
        move()
        cells = life.cells(f"--gen {number}")
        assert drawn(tab) == cells
        assert (generation(tab), text(tab, "#population")) == (f"{number}", f"{len(cells)}")


@in_every_browser
def test_a_generation_or_a_tag_can_be_typed(life, tab, replay):
    life(SOUP)
    life("evolve --steps 600")
    life("tag soup@50 draft")
    replay()
    for typed, number in ("437", 437), ("draft", 50), ("fast", 50), ("1,000", 600):
        press(tab, "g", *typed, "Enter")
        assert generation(tab) == f"{number}"
        assert drawn(tab) == life.cells(f"--gen {number}")
        assert ("has generations 0 to 600" in text(tab, "#notes")) == (typed in ("fast", "1,000"))
    press(tab, "g", "7", "Escape", "ArrowLeft")
    assert (generation(tab), text(tab, "#notes")) == ("599", "")


def test_a_generation_between_frames_is_asked_for_by_touch(life, tab, replay):
    life(SOUP)
    life("evolve --steps 60")
    replay("--from 5 --step 10")
    tab.get_by_label("Generation", exact=True).tap()
    press(tab, "3", "7")
    tab.locator("h1").tap()  # A phone's number pad may have no Enter.
    assert generation(tab) == "35"
    assert "but not 37" in text(tab, "#notes")


@in_every_browser
def test_it_plays_to_either_end_and_a_button_shows_which(life, tab, replay):
    life(SOUP)
    life("evolve --steps 20")
    replay("--fps 200")
    for title, number in ("Play", 20), ("Direction: forwards", 0), ("Direction: backwards", 20):
        click(tab, title)
        tab.locator(f"#timeline[aria-valuenow='{number}']").wait_for()
        assert generation(tab) == f"{number}"
        assert drawn(tab) == life.cells(f"--gen {number}")
    replay("--fps 0.01")
    for key, title in ("Space", "Pause"), ("Space", "Play"), ("r", "Direction: backwards"):
        press(tab, key)
        assert tab.locator(f"button[title='{title}']").is_visible()


@in_every_browser
def test_it_opens_on_the_pattern_and_zooms_in_on_live_cells(life, tab, replay):
    life("new --pattern gosper-gun")
    life("evolve --steps 600")
    replay()
    assert "This is Conway's Game of Life" in text(tab, "#about")
    assert text(tab, "#key") == "36 alive"
    opening = live_pixels(tab)
    assert opening > 36 * 10**2
    press(tab, "End", "Home")
    assert live_pixels(tab) == opening
    for _ in range(4):
        click(tab, "Zoom in")
        assert live_pixels(tab) > 0
    assert "out of view" in text(tab, "#unseen")


def test_it_follows_a_ship_until_the_viewer_looks_elsewhere(life, tab, replay):
    life("new --pattern glider")
    life("evolve --steps 400")
    replay()
    whole_glider = live_pixels(tab)
    for keys, is_seen in (["End"], True), (["a", "Home"], False), (["c", "End"], True):
        press(tab, *keys)
        assert live_pixels(tab) == whole_glider * is_seen
        assert text(tab, "#unseen") == ("" if is_seen else "5 out of view")
        expect(tab.locator("#follow")).to_have_attribute("aria-pressed", str(is_seen).lower())


def test_fit_goes_between_the_ash_and_all_the_ships(life, tab, replay):
    life("new --pattern r-pentomino")
    life("evolve --steps 20000")
    replay("--from 19999")
    six_gliders = "30 out of view"
    assert text(tab, "#unseen") == six_gliders
    for title, unseen in ("Fit everything", ""), ("Fit what lives", six_gliders):
        click(tab, title)
        assert text(tab, "#unseen") == unseen


def test_it_zooms_and_pans_by_keys_mouse_and_touch(life, tab, replay):
    life(SOUP)
    life("edit --clear 0,0,40x5")
    replay("--from 1")
    home = outline(tab)
    press(tab, "-", "-")
    left, top, width, height = outline(tab)
    assert width == home[2] / 4

    press(tab, "a")
    tab.mouse.move(300, 200)
    tab.mouse.down()
    tab.mouse.move(230, 220)
    tab.mouse.up()
    assert outline(tab) == (left + 80 - 70, top + 20, width, height)

    touch = tab.context.new_cdp_session(tab)
    for kind, places in ("Start", (330, 370)), ("Move", (310, 390)), ("End", ()):
        fingers = [{"x": x, "y": 250} for x in places]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert outline(tab)[2] == pytest.approx(2 * width, abs=1)
    assert drawn(tab) == life.cells()

    tab.locator("canvas").dispatch_event("wheel", {"deltaY": 300, "clientX": 350, "clientY": 250})
    assert outline(tab)[2] < 2 * width - 1
    press(tab, "f", "f")
    assert outline(tab) == home


@in_every_browser
def test_births_and_deaths_are_shown_on_request_and_say_since_when(life, tab, replay):
    life(SOUP)
    life("evolve --steps 20")
    replay("--from 5 --step 10")
    assert drawn(tab, BORN) == set()
    for key, earlier, later in ("b", 4, 5), ("End", 5, 15):
        press(tab, key)
        before, after = life.cells(f"--gen {earlier}"), life.cells(f"--gen {later}")
        assert (drawn(tab, BORN), drawn(tab, DIED)) == (after - before, before - after)
        assert drawn(tab) == before & after
    assert "since generation 5" in text(tab, "#since")


@pytest.mark.parametrize("stored", ["", "--every 100", "--jump"])
def test_the_peak_counts_the_generations_between_frames(life, tab, replay, stored):
    life("new --pattern r-pentomino")
    life(f"evolve --steps 1103 {stored}")
    for step, says in (1, ""), (22, "22nd"), (111, "111th"):
        replay(f"--step {step}")
        assert text(tab, "#peak") == "Peak population 319"
        assert text(tab, "#step") == (says and f"Every {says} generation shown")


def test_the_peak_is_of_the_range_the_region_and_both_worlds(life, tab, replay):
    life("new block --pattern block")
    life("evolve --steps 1000")
    life("new r --pattern r-pentomino")
    life("evolve --steps 1000")
    for part in "--from 100 --to 700", "--region 0,0,30x30":
        peak = max(row["population"] for row in life.json_lines(f"stats r {part}"))
        replay(f"block --against r --step 100 {part}")
        assert text(tab, "#peak") == f"Peak population {peak}"


def test_the_peak_of_a_settled_world_is_exact_however_long_it_runs(life, tab, replay):
    life("new --pattern r-pentomino")
    life(f"evolve --steps {10**10}")
    replay(f"--step {10**9}")
    assert text(tab, "#peak") == "Peak population 319"


def test_the_peak_of_a_jump_too_long_to_step_is_only_a_bound(life, tab, replay):
    life("new --pattern gosper-gun")
    life("evolve --steps 600000 --jump")
    for options in "--step 300000", "--step 300000 --region 0,0,36x9":
        replay(options)
        fullest = max(row["population"] for row in life.json_lines(f"stats {options}"))
        assert text(tab, "#peak") == f"Peak population at least {fullest:,}"


@in_every_browser
def test_against_shows_what_lives_in_only_one_world(life, tab, replay):
    life(SOUP)
    life("evolve --steps 20")
    life("fork soup@5 other --pattern glider --at 9,9")
    life("evolve other --to 20")
    replay("soup --against other")
    press(tab, "End")
    ours, theirs = life.cells("soup"), life.cells("other")
    assert (drawn(tab, BORN), drawn(tab, DIED)) == (theirs - ours, ours - theirs)
    assert text(tab, "#key").splitlines() == [
        f"{len(ours - theirs)} only in soup",
        f"{len(ours & theirs)} in both",
        f"{len(theirs - ours)} only in other",
    ]


def test_a_comparison_describes_both_and_marks_the_first_difference(life, store, tab, replay):
    life("new small --size 9x9 --pattern glider --at 0,0")
    life("evolve --steps 40")
    life("new large --size 20x12 --edges dead --pattern glider --at 0,0")
    life("evolve --steps 40")
    first = next(n for n in range(41) if store["small"][n].cells != store["large"][n].cells)
    tab.set_viewport_size(PHONE)
    replay("small --against large")
    assert re.search(r"small\s9x9, wrap.*\s+large\s20x12, dead", text(tab, "header"))
    click(tab, f"First difference at generation {first}")
    assert generation(tab) == f"{first}"

    swatch = "each => getComputedStyle(each, '::before').backgroundColor"
    for places, colour in (".ours, #died", DIED), (".theirs, #born", BORN):
        assert {each.evaluate(swatch) for each in tab.locator(places).all()} == {f"rgb{colour}"}
    lines = [
        each.evaluate("p => getComputedStyle(p).stroke")
        for each in tab.locator("#chart path").all()
    ]
    assert lines == [f"rgb{DIED}", f"rgb{BORN}"]

    for options in "--to 5", "--region 0,4,2x2":
        replay(f"small --against large {options}")
        assert tab.locator("#marks button").count() == 0


def contrast(*colours):
    """The ratio that WCAG defines."""
    levels = np.array([ImageColor.getrgb(colour) for colour in colours]) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(linear @ [0.2126, 0.7152, 0.0722] + 0.05)
    return lighter / darker


def test_cells_stand_out_and_differ_in_lightness_in_both_themes(life, tab, replay):
    life(SOUP)
    replay()
    read = "(page, name) => getComputedStyle(page).getPropertyValue('--' + name)"
    for theme in "light", "dark":
        tab.emulate_media(color_scheme=theme)
        names = "paper", "panel", "alive", "born", "died"
        paper, panel, *inks = (tab.locator("html").evaluate(read, name) for name in names)
        assert min(contrast(ink, ground) for ink in inks for ground in (paper, panel)) >= 3
        assert min(contrast(*pair) for pair in combinations(inks, 2)) >= 1.5


@in_every_browser
def test_marks_that_crowd_each_other_offer_a_choice(life, tab, replay):
    life("new w --pattern blinker")
    life("evolve --steps 600")
    for number in 100, 103, 105:
        life(f"tag w@{number} t{number}")
    replay()
    for place, number in enumerate((100, 103, 105), 1):
        click(tab, "Tagged “t105” at generation 105")
        tab.locator(f"#choices :nth-child({place})").click()
        assert generation(tab) == f"{number}"


def test_edits_and_tags_are_marked_and_names_stay_text(life, store, tab, replay):
    name = "</script></title><img src=x onerror=alert(1)> $script <!-- &amp; é"
    life(f"new {shlex.quote(name)} --pattern glider")
    life("evolve --steps 3")
    life("edit --set 20,20")
    life("evolve --steps 6")
    store.world(name).tag(name, 7)
    replay()
    assert tab.title() == text(tab, "h1") == name
    press(tab, "t")
    assert text(tab, "#notes") == "Edited at generation 4"
    tab.get_by_role("button", name="Tagged").click()
    assert text(tab, "#notes") == f"Tagged “{name}” at generation 7"
    assert tab.locator("img").count() == 0


@in_every_browser
def test_far_cells_and_late_generations_are_exact(life, tab, replay):
    far, late = -(10**11) + 5, 10**18 - 1
    life(f"new --pattern blinker --at={far},{far}")
    life("edit --pattern block --at 0,0")
    life(f"evolve --to {late} --jump")
    replay(f"--from {late - 2} --region={far - 3},{far - 3},9x9")
    press(tab, "End")
    assert generation(tab) == f"{late:,}"
    blinker = {cell for cell in life.cells() if cell[0] < 0}
    assert drawn(tab, size=(9, 9), corner=(far - 3, far - 3)) == blinker


def test_it_fits_a_phone_and_follows_its_theme(life, tab, replay):
    life(f"new {'long' * 40} --size 40x30")
    life("evolve --steps 9")
    life("tag end")
    tab.set_viewport_size(PHONE)
    tab.emulate_media(color_scheme="dark")
    replay()
    assert tab.locator("html").evaluate("h => [h.scrollWidth, h.scrollHeight]") == [320, 568]
    assert max(canvas(tab).convert("RGB").getpixel((160, 75))) < 64
    targets = tab.locator("button:visible, input, #timeline")
    sides = targets.evaluate_all("all => all.flatMap(t => [t.offsetWidth, t.offsetHeight])")
    assert min(sides) >= 44


@in_every_browser
def test_the_help_has_a_button_that_closes_it(life, tab, replay):
    life(SOUP)
    replay()
    click(tab, "Help")
    assert "Fit what lives" in text(tab, "#help")
    tab.locator("#help button").click()
    assert not tab.locator("#help").is_visible()


def test_on_a_phone_no_tap_goes_through_the_help(life, tab, replay):
    life(SOUP)
    life("evolve --steps 9")
    tab.set_viewport_size(PHONE)
    replay()
    under = tab.get_by_role("button", name="Last frame").bounding_box()
    click(tab, "Help")
    tab.touchscreen.tap(under["x"] + 22, under["y"] + 22)
    assert generation(tab) == "0"


def test_a_page_of_one_frame_has_no_controls_for_time(life, tab, replay):
    life(f"{SOUP} --rule highlife")
    replay()
    controls = tab.locator(":is(button, input:enabled, #timeline):visible")
    names = controls.evaluate_all("all => all.map(each => each.title || each.innerText)")
    assert names == ["Births and deaths", "Zoom out", "Zoom in", "Fit everything", "Help"]
    assert "a variant of Conway's" in text(tab, "#about")


@pytest.mark.parametrize("lacking", ["DecompressionStream", "ResizeObserver"])
def test_a_browser_that_is_too_old_is_told_so(life, chromium, tab, replay, lacking):
    life(SOUP)
    replay()
    assert tab.get_by_text("cannot be shown here").count() == 0
    with chromium.new_page(offline=True) as old:
        old.add_init_script(f"delete window.{lacking}")
        old.goto(tab.url)
        old.get_by_text("cannot be shown here").wait_for()


def test_it_runs_in_the_frame_that_a_notebook_shows(life, tab):
    life("new --pattern glider")
    life("evolve --steps 4")
    life("replay -o run.html")
    tab.set_content(framed(Path("run.html").read_text("utf-8")))
    frame = tab.frame_locator("iframe")
    wait_until_drawn(frame)
    frame.get_by_role("button", name="Last frame").press("Enter")
    assert generation(frame) == "4"
    frame.locator("#generation").fill("2")
    frame.get_by_role("button", name="Help").click()
    frame.get_by_role("button", name="Close").click()
    assert generation(frame) == "2"


@pytest.mark.parametrize(
    ("world", "most"),
    [
        ("--size 256x256 --random 0.5 --seed 1", 5_000_000),
        ("--size 1000000x1000000 --pattern acorn", 500_000),
    ],
)
def test_the_size_of_a_page_follows_what_lives(life, world, most):
    life(f"new {world}")
    life("evolve --steps 1000")
    life("replay -o run.html")
    assert Path("run.html").stat().st_size <= most


def test_too_many_frames_are_refused_with_a_step_that_fits(life):
    life("new --pattern blinker")
    life("evolve --steps 999999 --jump")
    message = life("replay -o run.html", code=1).stderr
    assert all(part in message for part in ("100,000", "--step 10", "--region"))
    assert not Path("run.html").exists()


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_POPULATION"])
def test_too_many_cells_are_refused_and_a_region_helps(life, monkeypatch, limit):
    monkeypatch.setattr(page_limits, limit, 300)  # The real limits take too long to reach.
    life(SOUP)
    life("evolve --steps 10")
    assert "--region" in life("replay -o run.html", code=1).stderr
    life("replay -o run.html --region 0,0,4x4")
