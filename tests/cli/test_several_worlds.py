"""Loading several dumps, and comparing one world with another."""

from pathlib import Path

import pytest


@pytest.fixture
def dumps(life):
    for name in "a", "b":
        life(f"new {name} --db old.db")
        life(f"dump {name} -o {name}.jsonl --db old.db")


def test_load_takes_several_dumps(life, dumps):
    assert [info["name"] for info in life.json_lines("load a.jsonl b.jsonl")] == ["a", "b"]


@pytest.mark.parametrize("name", ["again", "gun v1.2", "B3/S23", "folder"])
def test_a_second_word_that_is_no_file_is_the_new_name(life, dumps, name):
    Path("folder").mkdir()
    assert life.json(f"load a.jsonl '{name}'")["name"] == name


@pytest.mark.parametrize("rest", ["c.jsonl", "b.json", "b.JSNL", "./c", "b.jsonl c"])
def test_a_missing_dump_is_named_and_nothing_is_loaded(life, store, dumps, rest):
    assert f"no file {rest.split()[-1]}," in life(f"load a.jsonl {rest}", code=1).stderr
    assert store.names() == []


def test_a_load_that_fails_says_which_worlds_it_had_loaded(life, store, dumps):
    Path("bad.jsonl").write_text("{}")
    said = life("load a.jsonl bad.jsonl b.jsonl", code=1).stderr
    assert "Stopped at bad.jsonl. Loaded: 'a'." in said
    assert store.names() == ["a"]


def test_cells_of_two_worlds_are_only_in_one_and_not_born_or_dead(life, lines):
    life("new a --text oo./.../...")
    life("new b --text o../.../ooo")
    shown = lines("diff a b")
    assert shown[0] == "a@0 to b@0: 3 only in b, 1 only in a"
    assert shown[-1] == "++ only in b  -- only in a  ██ unchanged"
    assert life.json("diff a b").keys() == {"born", "died"}


def test_a_diff_of_worlds_of_different_sizes_says_so(life):
    life("new a")
    life("new b --edges open")
    assert "'a' is 16x12, and 'b' is endless" in life("diff a b").stderr


def test_rm_takes_several_worlds_and_removes_none_if_it_must_refuse_one(life, store):
    for line in "new a", "fork a b", "fork b c", "new d", "new e":
        life(line)
    assert "'b', 'c'" in life("rm d a --yes", code=1).stderr
    assert "no world 'x'" in life("rm d x --yes", code=1).stderr
    assert "'a', 'b', 'c' and 'd'" in life("rm d a --forks", code=1).stderr
    assert store.names() == ["a", "b", "c", "d", "e"]
    assert [world["name"] for world in life.json_lines("rm d c d --yes")] == ["c", "d"]
    life("rm a --forks --yes")
    assert store.names() == ["e"]
    life("verify")
