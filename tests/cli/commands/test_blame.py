import pytest
from PIL import Image


@pytest.fixture
def crash(life):
    life('new crash --stamp glider --stamp "glider at=9,3 flip=x"')
    life("evolve --to 40")


def test_json_lists_each_object_and_gives_one_its_parents(life, crash):
    glider = {"apgcode": "xq4_153", "name": "Glider", "width": 3, "height": 3, "dy": 1, "period": 4}
    glider |= {"since": 0, "until": 12}
    first = glider | {"x": 0, "y": 0, "dx": 1, "generation": 0}
    assert life.json_lines("blame crash@0") == [first, first | {"x": 9, "y": 3, "dx": -1}]
    assert life.json_lines("blame 0 --region 0,0,2x2") == [first]
    story = life.json("blame 6,8")
    assert (story["since"], story["until"], story["start"], story["edits"]) == (16, None, False, [])
    assert story["parents"][0] == first | {"x": 3, "y": 3, "generation": 12, "source": None}
    assert life.json("blame 6,8 crash --depth 2")["parents"][0]["parents"] == []


def test_a_guns_glider_is_told_to_come_from_the_gun(life):
    life("new g --pattern gosper-gun")
    life("evolve --to 600")
    told = " ".join(life("blame 90,77").stdout.split())
    assert (
        "315 at 19,5, from: - a Gosper glider gun (period 30) at 0,0, which has run since" in told
    )
    (gun,) = life.json("blame 90,77")["parents"]
    wanted = {"source": "gun", "period": 30, "name": "Gosper glider gun", "since": 0, "until": None}
    assert gun.items() >= (wanted | {"x": 0, "y": 0, "width": 36, "height": 9}).items()


def test_a_glider_in_a_closed_gun_is_told_what_it_will_meet(life):
    life('new g --stamp gosper-gun --stamp "oo../o.o./..o./..oo at=62,48"')
    life("evolve --to 600")
    told = " ".join(life("blame 46,33").stdout.split())
    assert "a glider heading south-east at 45,32. It was born in generation 495" in told
    assert "It lasts to the latest generation, and will meet an eater 1 at 62,48." in told


def test_a_story_says_which_edits_started_and_ended_a_gun(life):
    life("new g --pattern block")
    life("evolve --to 99")
    life('edit --stamp "gosper-gun at=10,10"')
    life("evolve --to 200")
    life("edit --clear 10,14")
    told = " ".join(life("blame 33,19 g@130").stdout.split())
    assert "which ran from the edit of generation 100 to generation 200 It lasts" in told


def test_a_long_list_of_parents_is_summed_up_by_kind(life):
    life("new --pattern r-pentomino")
    life("evolve --to 1200")
    youngest = max(life.json_lines("blame"), key=lambda each: each["since"])
    cell = f"{youngest['x'] + 1},{youngest['y'] + 1}"
    parents = life.json(f"blame {cell}")["parents"][6:]
    blinkers = sum(each["name"] == "Blinker" for each in parents)
    summary = (
        f"{len(parents)} more, back to generation {parents[-1]['generation']}: {blinkers} blinkers,"
    )
    assert summary in " ".join(life(f"blame {cell}").stdout.split())


def test_a_story_says_how_an_object_ends(life, crash):
    assert "generation 12, and then meets a glider heading south-west" in life("blame 1,0 0").stdout
    life("edit --set 8,8")
    assert "is ended by the edit of generation 41" in life("blame 6,8 crash@20").stdout
    assert "no object.\nThat came from:\n  - the edit of generation 41" in life("blame 8,8").stdout


def test_the_birth_is_written_as_a_replay(life, crash):
    replay = life("blame 6,8 -o birth.gif").stdout.split("To watch: life ")[1]
    life(f"{replay.strip()} -o same.gif")
    with Image.open("birth.gif") as written, Image.open("same.gif") as same:
        assert (written.size, written.n_frames) == (same.size, same.n_frames)


def test_a_terminal_gets_a_table_and_a_picture_by_age(screen, settled):
    shown = "\n".join(screen("blame"))
    assert "north-east     69" in shown
    assert "Born in: ██ 69 to 162" in shown
    assert "25 objects" in shown


@pytest.mark.parametrize(
    ("line", "code", "answer"),
    [
        ("-90,3", 1, "dead in generation 40. The nearest live one is 6,8 (Block)"),
        ("6,8 crash@99", 1, "has not reached"),
        ("--depth 2", 2, "Give a cell"),
        ("6,8 --region 0,0,9x9", 2, "do not go together"),
        ("6,8 7,8", 2, "one cell"),
        ("6.5,8", 2, "not a cell"),
        ("--dpeth", 2, "No such option"),
    ],
)
def test_what_cannot_be_answered_gets_a_reason(life, crash, line, code, answer):
    assert answer in life(f"blame {line}", code=code).stderr


def test_a_world_whose_name_starts_with_a_dash_is_named_after_two_dashes(life):
    life("new --pattern block -- -x")
    assert "-x, generation 0: 1 object." in life("blame -- -x").stdout


def test_a_small_terminal_holds_both_the_picture_and_the_table(life, screen):
    life('new --size 30x40 --stamp "block at=1,1" --stamp "tub at=20,35"')
    shown = screen("blame", rows=24)
    assert len(shown) < 24
    assert all(word in "".join(shown) for word in ("╭", "Block", "Tub"))


def test_a_table_that_fills_the_terminal_is_what_stays_on_it(screen, settled):
    assert sum("Glider" in line for line in screen("blame", rows=30)[-29:]) == 6
