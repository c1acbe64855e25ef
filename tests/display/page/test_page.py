"""Playing a page, and what it says, in real browsers. Its cells are read from its pixels."""

import re
import shlex
from pathlib import Path

import pytest
from internals import framed

SOUP = "new soup --size 40x30 --random 0.4 --seed 1"


def test_keys_buttons_and_the_timeline_show_the_stored_generations(life, page):
    life(SOUP)
    life("evolve --steps 600")
    page.open("--step 2")
    moves = [
        (0, lambda: None),
        (22, lambda: page.press("ArrowRight", "Shift+ArrowRight")),
        (600, lambda: page.press("End")),
        (598, lambda: page.click("[title='Step back']")),
        (0, lambda: page.tap("[title='First frame']")),
        (300, lambda: page.tap("#timeline")),
        (0, lambda: page.drag(page.point("#timeline"), page.point("#board", 0.01))),
        (600, lambda: page.touch([page.point("#timeline"), page.point("#board", 0.99)])),
    ]
    for number, move in moves:
        move()
        page.wait_for(f"#timeline[aria-valuenow='{number // 2}']")
        cells = life.cells(f"--gen {number}")
        assert page.cells() == cells
        assert (page.generation, page.text("#population")) == (f"{number}", f"{len(cells)}")


def test_a_generation_or_a_tag_can_be_typed(life, page):
    life(SOUP)
    life("evolve --steps 600")
    life("tag soup@50 draft")
    page.open()
    for typed, number in ("437", 437), ("draft", 50), ("fast", 50), ("1,000", 600):
        page.go_to(typed)
        assert page.generation == f"{number}"
        assert page.cells() == life.cells(f"--gen {number}")
        assert ("has generations 0 to 600" in page.text("#notes")) == (typed in ("fast", "1,000"))
    page.press("g", "7", "Escape", "ArrowLeft")
    assert (page.generation, page.text("#notes")) == ("599", "")


def test_asking_for_a_skipped_generation_says_which_the_page_has(life, page):
    life(SOUP)
    life("evolve --steps 60")
    page.open("--from 5 --step 25")
    page.tap("#generation")
    page.wait_for("#generation:focus")
    page.press("3", "7")
    page.tap("h1")  # A phone's number pad may have no Enter.
    assert page.generation == "30"
    assert "every 25th generation from 5 to 55, but not 37" in page.text("#notes")


def test_the_timeline_wins_over_the_field(life, page):
    life(SOUP)
    life("evolve --steps 20")
    page.open()
    for use in page.click, page.tap:
        for typed, number in ("", 10), ("7", 15):
            use("#generation")
            page.wait_for("#generation:focus")
            page.press(*typed)
            use("#timeline", number / 20)
            assert page.generation == f"{number}"
            assert page.cells() == life.cells(f"--gen {number}")


def test_it_plays_to_either_end_and_a_button_shows_which(life, page):
    life(SOUP)
    life("evolve --steps 20")
    page.open("--fps 200")
    for button, number in ("#play", 20), ("#reverse", 0), ("#reverse", 20):
        page.click(button)
        page.wait_for(f"#timeline[aria-valuenow='{number}']")
        assert page.generation == f"{number}"
        assert page.cells() == life.cells(f"--gen {number}")
        assert page.is_pressed("#reverse") == (number == 0)


def test_speeds_are_round_numbers(life, page):
    life(SOUP)
    life("evolve --steps 2")
    page.open("--fps 7")
    speeds = []
    for key in ["ArrowDown"] * 6 + ["ArrowUp"]:
        page.press(key)
        speeds.append(page.text("#speed").split()[0])
    assert speeds == ["5", "2", "1", "0.5", "0.25", "0.25", "0.5"]


def test_a_page_of_few_frames_plays_slowly_unless_told_otherwise(life, page):
    life(SOUP)
    life("evolve --steps 40")
    for options, fps in ("--to 3", 1), ("--to 15", 5), ("", 10), ("--to 3 --fps 10", 10):
        page.open(options)
        assert page.text("#speed") == f"{fps} fps"


def test_joins_that_are_not_plain_are_explained(life, page):
    life("new bottle --rule B3/S23:K9*,9")
    life("new torus --size 9x9")
    twist = "The top joins the bottom with a twist, and the sides wrap."
    for options, says in ("bottle", twist), ("torus --against bottle", f"bottle: {twist}"):
        page.open(options)
        assert page.text("#joins") == says
    page.open("torus")
    assert page.text("#joins") == ""


def test_keys_work_as_capitals_too(life, page):
    life("new soup --pattern glider")
    life("evolve --steps 9")
    life("tag soup@3 early")
    life("tag soup@6 late")
    page.open()
    page.press("B", "Shift+C", "t", "t", "Shift+T")
    assert page.is_pressed("#highlight")
    assert page.is_pressed("#follow")
    assert page.generation == "3"


def test_space_plays_after_the_help_is_closed(life, page):
    life(SOUP)
    life("evolve --steps 9")
    page.open("--fps 0.01")
    for close in (lambda: page.press("Escape")), (lambda: page.click("#help button")):
        page.click("[title=Help]")
        assert page.is_visible("#help")
        close()
        for title in "Pause", "Play":
            page.press("Space")
            assert not page.is_visible("#help")
            assert page.wait_for("#play", "button => button.title") == title


def test_births_and_deaths_are_shown_on_request_and_say_since_when(life, page):
    life(SOUP)
    life("evolve --steps 20")
    page.open("--from 5 --step 10")
    assert page.cells("born") == set()
    for key, earlier, later in ("b", 4, 5), ("End", 5, 15):
        page.press(key)
        before, after = life.cells(f"--gen {earlier}"), life.cells(f"--gen {later}")
        assert (page.cells("born"), page.cells("died")) == (after - before, before - after)
        assert page.cells() == before & after
    assert "since generation 5" in page.text("#since")


def test_the_peak_counts_the_generations_between_frames(life, page):
    for stored, step, says in ("", 1, ""), ("--every 100", 22, "22nd"), ("--jump", 111, "111th"):
        life("new --pattern r-pentomino")
        life(f"evolve --steps 1103 {stored}")
        page.open(f"--step {step}")
        assert page.text("#peak") == "Peak population 319"
        assert page.text("#step") == (says and f"Every {says} generation shown")
    life("evolve --to 1e10")
    page.open("--step 1e9")
    assert page.text("#peak") == "Peak population 319"


def test_the_peak_is_of_the_range_the_region_and_both_worlds(life, page):
    life("new block --pattern block")
    life("evolve --steps 1000")
    life("new r --pattern r-pentomino")
    life("evolve --steps 1000")
    for part in "--from 100 --to 700", "--region 0,0,30x30":
        peak = max(row["population"] for row in life.json_lines(f"stats r {part}"))
        page.open(f"block --against r --step 100 {part}")
        assert page.text("#peak") == f"Peak population {peak}"


def test_the_peak_of_a_jump_too_long_to_step_is_only_a_bound(life, page):
    life("new --pattern gosper-gun")
    life("evolve --steps 600000 --jump")
    for options in "--step 600000", "--step 600000 --region 0,0,36x9":
        page.open(options)
        fullest = max(row["population"] for row in life.json_lines(f"stats {options}"))
        assert page.text("#peak") == f"Peak population at least {fullest:,}"


def test_marks_that_crowd_each_other_offer_a_choice(life, page):
    life("new w --pattern blinker")
    life("evolve --steps 600")
    for number in 100, 103, 105:
        life(f"tag w@{number} t{number}")
    page.open()
    for place, number in enumerate((100, 103, 105), 1):
        page.click("[title='Tagged “t105” at generation 105']")
        page.click(f"#choices :nth-child({place})")
        assert page.generation == f"{number}"


def test_a_label_goes_to_its_own_mark_however_near_the_next_is(life, page):
    life("new w --pattern blinker")
    life("evolve --steps 600")
    life("tag w@300 a")
    life("tag w@325 b")
    page.open()
    for place, number in enumerate((300, 325), 1):
        page.click(f"#marks span:nth-of-type({place})")
        assert page.generation == f"{number}"
        assert not page.is_visible("#choice")


def test_names_and_tags_stay_text(life, store, page):
    name = "</script></title><img src=x onerror=alert(1)> $script <!-- &amp; é"
    life(f"new {shlex.quote(name)} --pattern glider")
    life("evolve --steps 9")
    store.world(name).tag(name, 7)
    page.open()
    assert page.wait_for("title", "title => title.text") == page.text("h1") == name
    page.press("t")
    assert page.text("#notes") == f"Tagged “{name}” at generation 7"
    assert page.wait_for("body", "() => document.images.length") == 0


def test_a_region_of_a_huge_generation_plays_with_exact_places_and_numbers(life, page):
    first, x, y = 10**18 - 9, 2 * 10**17 + 1, 2 * 10**17 - 17
    region = f"--region {x},{y},40x30"
    life("new --pattern gosper-gun")
    life("evolve --steps 1e18 --jump")
    page.open(f"--from {first} {region} --fps 200")
    page.play_to(9)
    assert page.generation == f"{10**18:,}"
    page.go_to(first + 2)
    assert page.generation == f"{first + 2:,}"
    gliders = life.cells(f"--gen {first + 2} {region}")
    assert len(gliders) >= 15
    assert page.cells(corner=(x, y)) == gliders
    page.hover("#board", 0.505, 0.505)
    assert page.text("#pointed") == f"Cell {x + 20},{y + 15}"


def test_a_lone_ship_plays_wherever_it_has_flown_to(life, page):
    life("new --pattern glider")
    life("evolve --steps 1e18 --jump")
    page.open(f"--from {10**18 - 400}")
    whole_glider = len(page.pixels())
    page.press("c", "End")
    assert len(page.pixels()) == whole_glider > 0
    page.hover("#board")
    pointed = [int(each) for each in re.findall(r"\d+", page.text("#pointed"))]
    assert all(abs(place - 10**18 // 4) <= 3 for place in pointed)
    assert page.text("#followed") == "Following a glider"


def test_a_page_of_one_frame_has_no_controls_for_time(life, page):
    life(f"{SOUP} --rule highlife")
    page.open()
    shown = """body => [...body.querySelectorAll("button, input:enabled, #timeline")]
        .filter(each => each.offsetWidth).map(each => each.title)"""
    names = ["Births and deaths", "Zoom out", "Zoom in", "Fit", "Show everything", "Help"]
    assert page.wait_for("body", shown) == names
    assert "a variant of Conway's" in page.text("#about")


@pytest.mark.parametrize("lacking", ["DecompressionStream", "ResizeObserver"])
def test_a_browser_that_is_too_old_is_told_so(life, chromium, tab, page, lacking):
    life(SOUP)
    page.open()
    assert tab.get_by_text("cannot be shown here").count() == 0
    with chromium.browser.new_page(offline=True) as old:
        old.add_init_script(f"delete window.{lacking}")
        old.goto(tab.url)
        old.get_by_text("cannot be shown here").wait_for()


def test_it_runs_in_the_frame_that_a_notebook_shows(life, tab, page):
    life("new --pattern glider")
    life("evolve --steps 4")
    life("replay -o run.html")
    tab.goto("about:blank")
    tab.set_content(framed(Path("run.html").read_text("utf-8")))
    frame = tab.frame_locator("iframe")
    frame.locator("body[aria-busy=false]").wait_for()
    frame.get_by_role("button", name="Last frame").press("Enter")
    frame.locator("#timeline[aria-valuenow='4']").wait_for()
    frame.locator("#generation").fill("2")
    frame.get_by_role("button", name="Help").click()
    frame.get_by_role("button", name="Close").click()
    frame.locator("#timeline[aria-valuenow='2']").wait_for()
