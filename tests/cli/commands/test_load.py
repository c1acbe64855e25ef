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
