"""`life` is the same program on Linux, macOS and Windows. These run it as a real process."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support import LIFE, all_succeed, only_on_windows, python

from lifestore import InputError, Store, StoreError, parse_pattern, read_pattern, save


def printed(*words, stdin=b"", code=0):
    """The bytes of stdout and stderr, where Python's own choice would be a Windows code page."""
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*LIFE, *words], input=stdin, capture_output=True, env=variables)
    assert result.returncode == code, result.stderr
    return result.stdout, result.stderr


@pytest.mark.parametrize("text", ["2o$$2o!", "***"])
def test_a_typed_pattern_is_not_expanded_as_variables_or_wildcards(store, text):
    Path("some file").touch()
    printed("new", "typed", "--text", text)
    assert store["typed"][0].grid == store.create("meant", parse_pattern(text))[0].grid


def test_pipes_carry_utf_8_with_bare_line_feeds():
    said = printed("new", "生命")[1]
    shown = printed("replay")[0]
    assert said.startswith("Made '生命'".encode())
    assert shown.startswith("生命, generation 0".encode())
    assert b"\r" not in said + shown


def test_answers_may_come_with_a_byte_order_mark_and_carriage_returns(store):
    printed("interactive", stdin="1\r\n3\r\nooo\r\nq\r\n".encode("utf-8-sig"))
    assert store.world().latest.population == 3


@pytest.mark.parametrize("line", ["dump", "list"])
def test_a_closed_pipe_ends_a_command_quietly(store, spawn, line):
    store.create("glider")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        errors = spawn(line, stdout=pipe).communicate()[1]
    assert errors in ("", "World 'glider'\n")


def test_the_null_device_is_no_terminal(store, spawn):
    store.create("glider")
    nowhere = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    assert "Nobody is at the terminal" in spawn("rm glider", **nowhere).communicate()[1]
    all_succeed([spawn(f"show --format png -o '{os.devnull}'"), spawn("replay", **nowhere)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_dump_loads_as_any_shell_redirects_it(life, store, encoding):
    world = store.create("生命")
    world.evolve(3)
    Path("dump.jsonl").write_text(life("dump").stdout, encoding, newline="\r\n")
    assert store.load("dump.jsonl", "again").latest.grid == world.latest.grid


def test_a_tilde_in_a_path_is_the_home_folder(store, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(home))
    save(store.create().latest, "~/glider.rle")
    assert read_pattern("~/glider.rle").place() == read_pattern(home / "glider.rle").place()


def test_a_folder_is_named_as_one_where_a_file_is_wanted(store, tmp_path):
    for use in read_pattern, lambda path: save(store.create().latest, path, "rle"):
        with pytest.raises(InputError, match="Is a directory"):
            use(tmp_path)


def test_a_store_verifies_on_a_path_that_starts_with_two_slashes(db):
    with Store(("//?/" if os.name == "nt" else "/") + str(db.with_name("a #1 %41.db"))) as store:
        store.create()
        assert [verdict.sound for verdict in store.verify()] == [True]


def test_a_closed_store_can_be_deleted(db):
    with Store() as store:
        store.create().evolve(3)
        store.verify()
    db.unlink()
    assert Store().names() == []


@only_on_windows
def test_a_name_that_windows_does_not_allow_is_named_as_the_cause():
    with pytest.raises(StoreError, match=r"Cannot use the store .*(?i:name)"):
        Store("what?.db").create()


@only_on_windows
def test_a_file_that_another_program_holds_is_left_whole(store, tmp_path):
    world, held = store.create(), Path("held.rle")
    held.write_text("precious")
    with held.open(), pytest.raises(InputError, match="another program has it open"):
        save(world.latest, held)
    assert held.read_text() == "precious"
    assert not list(tmp_path.glob("*.tmp"))


@only_on_windows
def test_load_expands_wildcards(life):
    for name in "a", "b":
        life(f"new {name} --db old.db")
        life(f"dump {name} -o [{name}].jsonl --db old.db")
    loaded = printed("load", "[*].jsonl", "--json")[0].splitlines()
    assert [json.loads(line)["name"] for line in loaded] == ["a", "b"]


# Windows calls CtrlRoutine on a new thread, and ends the process when that returns.
CLOSING_CONSOLE = """
import ctypes, os, sys, threading, time, lifestore
from lifestore.__main__ import main

def close(world):
    while not world.generation:
        time.sleep(0.01)
    ctypes.windll.kernelbase.CtrlRoutine(2)
    os._exit(99)

threading.Thread(target=close, args=[lifestore.Store().world()], daemon=True).start()
sys.stderr = sys.stdout
main()
"""


@only_on_windows
def test_closing_the_console_leaves_time_to_tidy_up(store):
    world = store.create("gun", "gosper-gun")
    said = python(CLOSING_CONSOLE, "evolve", "--steps", "1000000000", code=3)
    assert f"kept up to generation {world.generation}." in said
