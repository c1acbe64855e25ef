"""The page of a replay, driven in a real browser. What it shows is read from its pixels."""

import io
import os
import shlex
import shutil
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from lifestore.display.page import limits
from lifestore.display.page.document import framed

BROWSERS = "chromium", "chromium-browser", "google-chrome"
# Those of the light theme.
ALIVE, BORN, DIED = (24, 52, 104), (20, 160, 90), (244, 160, 150)
SOUP = "new soup --size 40x30 --random 0.4 --seed 1"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("The replay page is not tested in a browser: there is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def tab(browser):
    """A tab on a touch screen, in which any error or any use of the network fails the test."""
    size = {"width": 700, "height": 600}
    tab, faults = browser.new_page(viewport=size, has_touch=True, offline=True), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: message.type == "error" and faults.append(message))
    tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    yield tab
    tab.close()
    assert faults == []


@pytest.fixture
def replay(life, tab):
    def run(options=""):
        life(f"replay {options} -o run.html")
        tab.goto(Path("run.html").resolve().as_uri())
        wait_until_drawn(tab)

    return run


def wait_until_drawn(tab):
    expect(tab.locator("body")).to_have_attribute("aria-busy", "false", timeout=60_000)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        wait_until_drawn(tab)


def text(tab, name):
    wait_until_drawn(tab)
    return tab.locator(name).inner_text()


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
        assert (text(tab, "#generation"), text(tab, "#population")) == (
            f"{number}",
            f"{len(cells)}",
        )


def test_it_plays_to_either_end_and_pauses(life, tab, replay):
    life(SOUP)
    life("evolve --steps 20")
    replay("--fps 200")
    for key, number in ("Space", 20), ("r", 0):
        tab.keyboard.press(key)
        expect(tab.locator("#generation")).to_have_text(str(number), timeout=60_000)
        assert drawn(tab) == life.cells(f"--gen {number}")
    replay("--fps 0.01")
    for before, after in ("Play", "Pause"), ("Pause", "Play"):
        tab.get_by_role("button", name=before).click()
        expect(tab.get_by_role("button", name=after)).to_be_visible(timeout=60_000)


def test_it_zooms_and_pans_by_keys_mouse_and_touch(life, tab, replay):
    life(SOUP)
    replay()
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
    press(tab, "f")
    assert outline(tab) == home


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
    assert "since generation 5" in text(tab, "#key")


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


def test_against_shows_what_lives_in_only_one_world(life, tab, replay):
    life(SOUP)
    life("evolve --steps 20")
    life("fork soup@5 other --pattern glider --at 9,9")
    life("evolve other --to 20")
    replay("soup --against other")
    press(tab, "End")
    ours, theirs = life.cells("soup"), life.cells("other")
    assert (drawn(tab, BORN), drawn(tab, DIED)) == (theirs - ours, ours - theirs)
    assert f"{len(theirs - ours)} only in other" in text(tab, "#key")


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


def test_far_cells_and_late_generations_are_exact(life, tab, replay):
    far, late = -(10**11) + 5, 10**18 - 1
    life(f"new --pattern blinker --at={far},{far}")
    life("edit --pattern block --at 0,0")
    life(f"evolve --to {late} --jump")
    replay(f"--from {late - 2} --region={far - 3},{far - 3},9x9")
    press(tab, "End")
    assert text(tab, "#generation") == f"{late:,}"
    blinker = {cell for cell in life.cells() if cell[0] < 0}
    assert drawn(tab, size=(9, 9), corner=(far - 3, far - 3)) == blinker


def test_it_fits_a_phone_and_follows_its_theme(life, tab, replay):
    life(f"new {'long' * 40} --size 40x30")
    tab.set_viewport_size({"width": 320, "height": 568})
    tab.emulate_media(color_scheme="dark")
    replay()
    assert tab.locator("html").evaluate("html => html.scrollWidth") == 320
    assert max(canvas(tab).convert("RGB").getpixel((160, 150))) < 64


def test_it_runs_in_the_frame_that_a_notebook_shows(life, tab):
    life("new --pattern glider")
    life("evolve --steps 4")
    life("replay -o run.html")
    tab.set_content(framed(Path("run.html").read_text("utf-8")))
    frame = tab.frame_locator("iframe")
    wait_until_drawn(frame)
    frame.get_by_role("button", name="Last frame").press("Enter")
    assert text(frame, "#generation") == "4"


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
    monkeypatch.setattr(limits, limit, 300)  # The real limits take too long to reach.
    life(SOUP)
    life("evolve --steps 10")
    assert "--region" in life("replay -o run.html", code=1).stderr
    life("replay -o run.html --region 0,0,4x4")
