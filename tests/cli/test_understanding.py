import re

import pytest
from PIL import Image

ASH = "8 blocks, 6 gliders, 4 beehives, 4 blinkers, a boat, a loaf and a ship"


@pytest.fixture
def settled(life):
    life("new r --pattern r-pentomino")
    return life("evolve --until-repeat")


def test_the_first_experiment_ends_with_its_answer(life, settled):
    assert f"settled at generation 1,103: {ASH}." in settled.stderr
    assert life.json("info")["lifespan"] == 1103
    for line in "info", "list", "log", "stats":
        assert "settled at generation 1,103" in life(line).stdout


def test_identify_prints_every_key_and_needs_no_store(life, db):
    assert life.json("identify --text .o./..o/ooo") == {
        "kind": "spaceship",
        "period": 4,
        "dx": 1,
        "dy": 1,
        "lifespan": 0,
        "apgcode": "xq4_153",
        "name": "Glider",
        "heat": 4,
        "volatility": None,
    }
    assert "c/4 diagonal" in life("identify -p xq4_153").stdout
    assert life.json("identify -p acorn --steps 100")["kind"] == "unknown"
    assert life.json("identify --text .o./..o/ooo --rule B2/S --steps 50")["name"] is None
    assert not db.exists()


def test_a_census_of_a_world_writes_nothing_and_counts_in_its_generations(life, settled, db):
    before = db.read_bytes()
    census = life.json("census r@500")
    assert census["lifespan"] == 1103
    assert census["objects"][0] == {"apgcode": "xs4_33", "name": "Block", "count": 8}
    assert db.read_bytes() == before


def test_a_region_is_looked_at_by_itself(life):
    life("new --size 30x20 --pattern beacon --at 1,1")
    life("edit --pattern 'long boat' --at 20,10")
    assert life.json("identify --region 15,5,15x15")["name"] == "Long boat"
    assert life.json("census --region 0,0,9x9")["objects"][0]["name"] == "Beacon"


def test_a_census_that_has_not_settled_says_so(life):
    result = life("census -p acorn --steps 300")
    assert "has not settled yet, so this counts generation 300" in result.stderr
    assert "unidentified cluster" in result.stdout


def test_a_soup_is_made_from_its_seed_on_the_open_plane(life):
    assert life.json("new --soup lifestore0")["edges"] == "open"
    assert sum(found["count"] for found in life.json("census")["objects"]) == 28


@pytest.mark.parametrize(
    "line", ["identify r -p block", "census --rule B2/S", "new --soup a -p tub"]
)
def test_options_that_do_not_go_together_are_refused(life, line):
    life(line, code=2)


def test_a_named_object_can_be_previewed(life):
    assert "mango: still life: xs8_69ic" in life("patterns Mango").stdout


def test_on_a_terminal_each_object_has_a_picture_a_count_and_its_rarity(lines):
    shown = lines("census -p b-heptomino")
    assert re.search("3 \N{MULTIPLICATION SIGN} Block +██ *\n1 in 3.2, xs4_33", "\n".join(shown))


@pytest.mark.parametrize("command", ["show", "diff"])
def test_drawings_show_the_ash_and_say_what_is_out_of_view(life, lines, settled, command):
    life("evolve --steps 10000000000")
    shown = lines(command, columns=120, rows=60)
    assert shown[-1] == "6 gliders are out of view."
    assert re.search("╭─{109}╮", " ".join(shown))


@pytest.mark.parametrize("line", ["show -o a.png", "diff -o a.png", "replay --from 9990 -o a.gif"])
def test_pictures_show_the_ash_and_say_what_is_out_of_view(life, settled, line):
    life("evolve --steps 8464")
    assert "6 gliders are out of view." in life(line).stderr
    with Image.open(line[-5:]) as image:
        assert image.width == (109 + 2 * 2) * 7


def test_text_and_json_still_hold_every_cell(life, settled):
    assert life("show").stdout.count("*") == len(life.cells()) == 116
