import re

ASH = "8 blocks, 6 gliders, 4 beehives, 4 blinkers, a boat, a loaf and a ship"


def test_the_first_experiment_ends_with_its_answer(life, settled):
    assert f"settled at generation 1,103: {ASH}." in settled.stderr
    assert life.json("info")["lifespan"] == 1103
    for line in "info", "list", "log", "stats":
        assert "settled at generation 1,103" in life(line).stdout


def test_a_census_of_a_world_writes_nothing_and_counts_in_its_generations(life, settled, db):
    before = db.read_bytes()
    census = life.json("census r@500")
    assert census["lifespan"] == 1103
    assert census["objects"][0] == {"apgcode": "xs4_33", "name": "Block", "count": 8}
    assert db.read_bytes() == before


def test_a_census_that_has_not_settled_says_so(life):
    result = life("census -p acorn --steps 300")
    assert "has not settled yet, so this counts generation 300" in result.stderr
    assert "unidentified cluster" in result.stdout


def test_on_a_terminal_each_object_has_a_picture_a_count_and_its_rarity(lines):
    shown = lines("census -p b-heptomino")
    assert re.search("3 \N{MULTIPLICATION SIGN} Block +██ *\n1 in 3.2, xs4_33", "\n".join(shown))
