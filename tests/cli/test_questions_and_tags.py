import numpy as np
import pytest
from PIL import Image


@pytest.fixture(autouse=True)
def guns(life):
    life("new gun --pattern gosper-gun")
    life("evolve --to 200")
    life("fork gun@40 broken --set 17,5")
    life("evolve broken --to 200")


def test_why_explains_a_cell_in_words_and_as_json(life):
    life("new b --text ooo --edges open")
    life("edit --set 9,9")
    life("evolve")
    assert "Edit: " in life("why 9,9 b@1").stdout
    assert "Underpopulation: " in life("why 9,9").stdout
    assert life.json("why 0,0 b@0")["reason"] == "start"
    found = life.json("why 1,-1")
    assert found == {"alive": True, "neighbours": 3, "reason": "birth", "since": 2}


def test_why_says_when_an_edit_left_a_cell_as_it_was(life):
    life("new b --text ooo --edges open")
    life("edit --set 9,9 --set 1,0 --clear 2,0")
    life("fork b twin --set 2,0")
    untouched = "An edit made this generation (1 set, 1 cleared), and left this cell as it was."
    for asked in "0,0 b", "1,0 b", "5,5 b", "0,0 twin":
        assert untouched in life(f"why {asked}").stdout
        assert life.json(f"why {asked}")["reason"] == "edit"
    # The last is as it was a generation before, but only because the fork put it back.
    for asked in "9,9 b", "2,0 b", "9,9 twin", "2,0 twin":
        assert "Edit: it is as an edit left it" in life(f"why {asked}").stdout
    life("edit twin --step --set 20,20")
    assert "Edit: " in life("why 20,20 twin").stdout
    assert "Survival: " in life("why 1,0 twin").stdout


def test_find_exits_as_grep_does(life):
    first, *later = life.json_lines("find glider gun --all")
    assert life.json_lines("find glider gun") == [first]
    assert later[-1]["generation"] == 200
    assert "nowhere" in life("find pulsar gun", code=1).stderr
    life("find glider nobody", code=2)
    life("diff gun@0 nobody@0 --exit-code", code=2)


def test_diverge_tells_and_charts_the_damage(life, lines):
    assert life.json("diverge gun broken")["first"] == 40
    rows = life("diverge gun broken --csv").stdout.splitlines()
    assert (rows[:2], len(rows)) == (["generation,cells,x,y,width,height", "0,0,,,,"], 202)
    assert "They first differ at generation 40." in lines("diverge gun broken")
    assert "are equal" in life("diverge gun broken --to 39").stdout


def test_a_replay_shows_how_another_world_differs(life):
    life("replay gun --against broken --from 40 --to 60 -o both.gif")
    life("replay gun --from 40 --to 60 -o one.gif")
    with Image.open("both.gif") as both, Image.open("one.gif") as one:
        both.seek(20), one.seek(20)
        assert len(both.convert("RGB").getcolors()) > len(one.convert("RGB").getcolors())


def test_a_heat_map_is_an_array_a_picture_or_a_drawing(life, lines):
    life("heatmap gun --region 0,0,40x12 -o heat.npy")
    counts = np.load("heat.npy")
    assert (counts.shape, counts.max()) == ((12, 40), 201)
    printed = life("heatmap gun --region 0,0,40x12").stdout
    assert (np.loadtxt(printed.splitlines()) == counts).all()
    life("heatmap gun --count changes -o heat.png")
    with Image.open("heat.png") as picture:
        assert len(picture.getcolors(10**6)) > 20
    assert any("██" in line for line in lines("heatmap gun"))
    life("heatmap gun -o heat.jpg", code=2)


def test_stats_of_a_region(life):
    rows = life("stats gun --region 0,4,2x2 --to 1 --csv").stdout.splitlines()
    assert [row.split(",")[1] for row in rows[1:]] == ["4", "4"]


def test_a_tag_works_wherever_a_generation_does(life):
    life("use gun")
    life("tag gun@30 lap")
    for place in "gun@lap", "lap", "@lap", "--gen lap":
        assert life.json(f"show {place}")["generation"] == 30
    assert life.json("info gun")["tags"] == {"lap": 30}
    assert "lap" in life("log gun").stdout
    life("tag gun lap --delete")
    assert "no tag 'lap'" in life("show gun@lap", code=1).stderr


def test_a_bare_word_is_a_world_before_it_is_a_tag(life):
    life("use gun")
    life("tag gun@30 other")
    life("new other --pattern block")
    life("use gun")
    assert life.json("show other")["generation"] == 0
    assert life.json("show @other")["generation"] == 30


@pytest.mark.parametrize("label", ["12", "1e6", "a@b", "''"])
def test_a_label_that_could_be_mistaken_is_refused(life, label):
    life(f"tag gun@3 {label}", code=1)
    assert life.json("info gun")["tags"] == {}


def test_tags_are_inherited_up_to_the_fork_and_travel_in_dumps(life):
    life("tag gun@39 early")
    life("tag gun@40 late")
    life("tag broken@41 nudge")
    life("dump broken -o broken.jsonl")
    life("load broken.jsonl copy")
    for name in "broken", "copy":
        assert life.json(f"info {name}")["tags"] == {"early": 39, "nudge": 41}
    assert "inherited" in life("tag broken early --delete", code=1).stderr
    assert "already" in life("tag gun@7 early", code=1).stderr


def test_a_damaged_tag_is_noticed_and_removed(life, tamper):
    life("tag gun@40 early")
    tamper("UPDATE tags SET generation = 39")
    assert "damaged" in life("show gun@early", code=1).stderr
    life("verify", code=1)
    life("verify --repair")
    assert life.json("info gun")["tags"] == {}


def test_the_list_shows_forks_under_their_parents(life):
    life("new cat --pattern block")
    rows = life("list").stdout.splitlines()
    below = rows[1 + next(n for n, row in enumerate(rows) if " gun " in row)]
    assert "└ broken @40" in below
