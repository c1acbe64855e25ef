"""A page of one world against another, in real browsers."""

import re

import numpy as np
import pytest

SOUP = "new soup --size 40x30 --random 0.4 --seed 1"


@pytest.fixture
def edited_gun(life):
    """The world `hit` gets three cells far from the gun, in an edit that takes generation 151."""
    life("new gun --pattern gosper-gun")
    life("evolve --steps 600")
    life("fork gun@150 hit")
    life("edit hit --pattern blinker --at 5,25")
    life("evolve hit --to 600")


def test_against_shows_what_lives_in_only_one_world(life, page):
    life(SOUP)
    life("evolve --steps 20")
    life("fork soup@5 other --pattern glider --at 9,9")
    life("evolve other --to 20")
    page.open("soup --against other")
    page.press("End")
    ours, theirs = life.cells("soup"), life.cells("other")
    assert (page.cells("born"), page.cells("died")) == (theirs - ours, ours - theirs)
    assert page.text("#key").splitlines() == [
        f"{len(ours - theirs)} only in soup",
        f"{len(ours & theirs)} in both",
        f"{len(theirs - ours)} only in other",
    ]
    assert "forked from soup at 5" in page.text("header")

    def colour(selector, style):
        return page.wait_for(selector, f"each => getComputedStyle{style}")

    for name, key, line in (".ours", "#died", "#chart path"), (".theirs", "#born", "path + path"):
        swatches = {colour(each, "(each, '::before').backgroundColor") for each in (name, key)}
        assert swatches == {colour(f"#chart :is({line})", "(each).stroke")}


def test_a_comparison_names_the_true_first_difference_whatever_the_page_holds(life, page):
    life("new gun --pattern gosper-gun")
    life("evolve --steps 400")
    life("fork gun twin")
    life("fork gun@150 hit")
    life("edit hit --step --pattern block --at 30,14")
    life("evolve hit --to 400")
    for options, generation, says in [
        ("hit --from 300", 300, "They already differ. The first difference was at generation 151"),
        ("hit --from 140 --step 25", 165, "First difference at generation 151"),
        ("hit --from 151 --region 0,0,3x9", 151, "151, which this frame does not show"),
        ("hit --to 20", 0, "They first differ at generation 151, after this page ends"),
        ("twin --to 20", 0, "They never differ, from generation 0 to 400"),
    ]:
        page.open(f"gun --against {options}")
        page.go_to(generation)
        assert says in page.text("#notes")


def test_worlds_with_different_edges_part_without_an_edit(life, store, page):
    life("new small --size 9x9 --pattern glider --at 0,0")
    life("evolve --steps 40")
    life("new large --size 20x12 --edges dead --pattern glider --at 0,0")
    life("evolve --steps 40")
    first = next(n for n in range(41) if store["small"][n].cells != store["large"][n].cells)
    page.open("small --against large")
    assert re.search(r"small\s9x9, wrap.*\s+large\s20x12, dead", page.text("header"))
    page.click(f"[title='First difference at generation {first}']")
    assert page.generation == f"{first}"
    page.open("small --against large --from 35")
    assert page.text("#notes").endswith(f"The first difference was at generation {first}")


def test_long_names_are_cut_to_where_they_differ(life, page):
    names = [f"experiment-with-the-gun-{word}-on-the-first-of-may" for word in ("eaten", "hit")]
    life(f"new {names[0]} --pattern block")
    life(f"new {names[1]} --pattern blinker")
    page.open(f"{names[0]} --against {names[1]}")
    assert page.text("#died").endswith("only in …he-gun-eaten-o…")
    assert page.text("#born").endswith("only in …he-gun-hit-on-…")


def test_an_edit_is_ringed_alone_and_said_to_put_its_world_behind(edited_gun, page):
    page.open("gun --against hit")
    page.go_to(151)
    assert page.text("#notes").endswith("The edit took a generation, so hit is a step behind")
    ring = page.pixels("ring", "#overlay") + page.box("#board")[:2]
    cell = page.pixel_of((7, 25))[0] - page.pixel_of((6, 25))[0]
    assert ring.mean(axis=0) == pytest.approx(page.pixel_of((6, 25)), abs=cell)
    assert np.ptp(ring, axis=0) == pytest.approx([3 * cell + 14, cell + 14], abs=cell)


def test_fit_stays_on_the_main_part_of_both_worlds(edited_gun, page):
    page.open("gun --against hit")
    page.go_to(152)
    near_the_edit = page.width
    page.press("End")
    assert page.width <= near_the_edit + 10
    assert re.fullmatch(
        r"1\d gliders out of view in each world|Out of view: (1\d gliders in \w+(, )?){2}",
        page.text("#unseen"),
    )


def test_a_ship_is_followed_in_its_own_world(life, store, edited_gun, page):
    def gliders(name, number):
        found = store[name][number].grid.objects()
        return [each for each in found if each.name == "Glider"]

    page.open("gun --against hit --from 300")
    for name, other in ("gun", "hit"), ("hit", "gun"):
        page.press("Home", "f", "e", "+")
        chosen = gliders(name, 300)[4]
        own_cells = set(chosen.cells) - set(store[other][300].cells)
        page.drag(page.pixel_of(min(own_cells)))
        page.press("End")
        assert page.text("#followed") == f"Following a glider in {name}"
        assert page.centre == pytest.approx(np.add((chosen.x, chosen.y), 1.5 + 300 / 4), abs=1)


def test_the_label_of_the_first_difference_comes_before_that_of_a_tag(life, edited_gun, page):
    life("tag gun@150 before")
    page.open("gun --against hit")
    shown = """marks => [...marks.querySelectorAll("span")]
        .filter(label => label.style.visibility === "visible").map(label => label.textContent)"""
    page.wait_for("#marks span[style]")
    assert page.wait_for("#marks", shown) == ["first difference"]


def test_a_comparison_that_starts_after_the_healing_says_so_and_has_no_mark(life, page):
    life("new block --pattern block")
    life("evolve --steps 40")
    life("fork block@5 other --set 9,9")
    life("evolve other --to 40")
    page.open("block --against other --from 20")
    assert page.text("#notes") == "They are equal again. The first difference was at generation 5"
    assert page.text("#marks") == "equal again"
    assert not page.is_visible("#marks button")
