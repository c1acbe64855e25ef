import json
import signal
import sys
from itertools import count
from types import SimpleNamespace

import pytest
import reference
from internals import evolving, sat
from reference import GLIDER, cells_of
from support import read_screen

from lifestore import parse_pattern

WORD = "o.o.o/ooo.o/o.o.o"
NONE = "--text ooo/ooo/ooo --rule B3/S23:P3,3"


def cells_in(answer):
    return set(map(tuple, answer["cells"]))


@pytest.fixture
def hard(life):
    life("new hard --size 30x30 --random 0.5 --seed 1")
    life("evolve --steps 6")
    return "hard --steps 6"


def test_typed_cells_are_on_the_open_plane_and_nothing_is_stored(life, db):
    answer = life.json(f"predecessor --text {WORD} --steps 2")
    assert (answer["result"], answer["steps"], answer["world"]) == ("found", 2, None)
    assert reference.history(cells_in(answer), 2)[-1] == cells_of(WORD)
    assert not db.exists()


def test_a_generation_keeps_the_size_edges_and_rule_of_its_world(life):
    life("new w --size 7x6 --edges dead --rule B36/S23 --random 0.5 --seed 1")
    life("evolve --steps 3")
    found = cells_in(life.json("predecessor w@1"))
    assert reference.step(found, (7, 6), "dead", birth=(3, 6)) == life.cells("w@1")


def test_a_pipe_gets_a_picture_and_its_place(life):
    heading, picture = life("predecessor --pattern glider").stdout.split("\n", 1)
    left, top = map(int, heading.rpartition(" from ")[2].split(","))
    assert reference.step({(x + left, y + top) for x, y in cells_of(picture)}) == GLIDER


def test_a_pipe_gets_scattered_cells_as_rle(life):
    life("new --stamp glider --stamp 'glider at=50000,50000'")
    rle = life("predecessor").stdout.split("\n", 1)[1]
    assert set(parse_pattern(rle).place().step()) == life.cells()


def test_a_terminal_gets_a_drawing(screen):
    heading, *drawing = screen("predecessor --pattern glider")
    assert heading == f"A predecessor, 1 step back: population {''.join(drawing).count('██')}"


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23:T9,7", "B3/S23:P9,7"])
def test_a_new_world_leads_to_the_given_cells(life, store, rule):
    life(f"new given --text {WORD} --rule {rule}" + ("" if ":" in rule else " --edges open"))
    answer = life.json("predecessor --steps 2 --as hi")
    world = store.world()
    assert (answer["world"], world.name, world.generation) == ("hi", "hi", 2)
    assert set(world[0].cells) == cells_in(answer)
    assert world[2].grid == store["given"][0].grid
    life("verify")


def test_a_proof_exits_with_1_and_makes_no_world(life, store):
    assert "Garden of Eden" in life(f"predecessor {NONE} --as no", code=1).stdout
    answer = json.loads(life(f"predecessor {NONE} --as no --json", code=1).stdout)
    assert (answer["result"], answer["cells"], answer["world"]) == ("none", None, None)
    assert store.names() == []


def test_giving_up_exits_with_2_and_makes_no_world(life, store, hard):
    result = life(f"predecessor {hard} --seconds 0.1 --as no --json", code=2)
    answer = json.loads(result.stdout)
    assert (answer["result"], answer["cells"], answer["world"]) == ("unknown", None, None)
    assert "--seconds" in result.stderr
    assert store.names() == ["hard"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("missing", "no world 'missing'"),
        ("hard --steps 6 --as hard", "exists already"),
        ("hard --steps 6 --as a@b", "cannot hold '@'"),
        ("hard --steps 1000", "too much to search"),
        ("hard --steps 0", "--steps"),
        ("hard --seconds nan", "above 0"),
        ("hard --pattern glider", "not both"),
    ],
)
def test_a_failure_exits_with_2_before_any_search(life, hard, options, cause):
    result = life(f"predecessor {options} --json", code=2)
    assert cause in result.stderr
    assert result.stdout == ""


def test_a_world_that_could_not_be_evolved_is_not_kept(life, store, monkeypatch):
    def fail(_evolution):
        raise MemoryError

    life("new first")
    monkeypatch.setattr(evolving.Evolution, "run", fail)
    life("predecessor --pattern glider --as half", code=2)
    assert (store.names(), store.world().name) == (["first"], "first")


def test_a_long_search_shows_progress_and_ends_on_ctrl_c(start, store, hard):
    process, screen = start(f"predecessor {hard} --as no")
    assert "of 60" in read_screen(screen, until=b"of 60")
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in read_screen(screen)
    assert process.wait() == 130
    assert store.names() == ["hard"]


@pytest.mark.parametrize(
    ("rule", "is_proved", "words"),
    [("B3/S23:T12,12", True, "the smallest"), ("B3/S23", False, "within 3 cells")],
)
def test_it_says_smallest_only_where_that_is_proved(life, rule, is_proved, words):
    line = f"predecessor --pattern block --rule {rule} --smallest"
    found, said = life.json(line), life(line).stderr
    assert (found["population"], found["proved_smallest"]) == (3, is_proved)
    assert words in said
    assert ("smallest" in said) == is_proved


def test_the_smallest_of_several_steps_can_be_made_a_world(life):
    life("predecessor --pattern block --smallest --steps 2 --as small")
    assert (len(life.cells("small@0")), len(life.cells("small@2"))) == (3, 4)


def test_when_time_ends_it_gives_its_best_so_far(life, monkeypatch):
    life("new --pattern pulsar")
    # The clock moves on as it is read, so that time ends at the same point in every run.
    ticks = count()
    monkeypatch.setattr(sat, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    found = life.json("predecessor --smallest --seconds 80")
    assert (found["result"], found["proved_smallest"]) == ("found", False)
    assert found["population"] < life.json("predecessor --seconds 1e6")["population"]


def test_without_the_solver_it_says_what_to_install_and_the_rest_works(life, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat", None)
    life("new")
    life("evolve --steps 5")
    life("predecessor --help")
    assert "install lifestore[predecessor]" in life("predecessor", code=2).stderr
