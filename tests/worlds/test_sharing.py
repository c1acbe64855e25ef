"""Nobody who shares a store hangs, starves or shuts the others out."""

import os
import signal
import sqlite3
import sys
from contextlib import closing

import pytest
import reference
from support import cells_by_generation, python, sql, wait_until

from lifestore import Pattern, builtin_pattern

ACORN = builtin_pattern("acorn")


@pytest.mark.parametrize(("every", "their_every"), [(1, 1), (1, 1000), (1000, 1)])
def test_a_run_that_is_overtaken_by_mere_steps_at_every_turn_finishes(store, every, their_every):
    world, theirs = store.create("acorn", ACORN), []

    def step_in(done, _written):
        assert len(theirs) < 100, "It starves."
        if done > 100:
            theirs.append(store["acorn"].evolve(3, every=their_every))

    world.evolve(400, every=every, progress=step_in)
    assert theirs
    assert world.generation == 400 + 3 * len(theirs)
    assert cells_by_generation(world) == reference.history(set(world[0].grid), world.generation)
    assert [verdict.sound for verdict in store.verify()] == [True]


def test_a_run_that_is_overtaken_by_an_edit_goes_on_from_the_edit(store):
    world = store.create("acorn", ACORN)

    def edit_once(_done, _written):
        if world.generation == 0:
            store["acorn"].edit(alive=[(0, 0)])

    world.evolve(200, progress=edit_once)
    assert cells_by_generation(world)[1:] == reference.history(set(world[0].grid) | {(0, 0)}, 200)


def test_an_edit_lands_while_a_run_commits_without_pause(store, spawn):
    world = store.create("soup", Pattern.random("2048x2048", seed=1), rule="B2/S")
    run = spawn("evolve --steps 100000")
    wait_until(lambda: world.generation, run)
    world.edit(alive=[(0, 0)])
    assert run.poll() is None
    assert "edited" in [entry.kind for entry in world.log()]


SUSPENDED_IN_A_COMMIT = """
import os, signal, lifestore
from sqlalchemy import Engine, event
world = lifestore.Store().world()

@event.listens_for(Engine, "before_cursor_execute")
def ctrl_z(connection, cursor, statement, *rest):
    if statement.startswith("INSERT INTO events"):
        os.kill(os.getpid(), signal.SIGTSTP)

world.evolve(5)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs job control")
def test_ctrl_z_waits_for_the_commit_and_so_never_keeps_the_lock(store, launch):
    world = store.create()
    run = launch(
        [sys.executable, "-c", SUSPENDED_IN_A_COMMIT],
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGTSTP, signal.SIG_DFL),
    )
    assert os.WIFSTOPPED(os.waitpid(run.pid, os.WUNTRACED)[1])
    assert world.evolve().generation == 6
    run.send_signal(signal.SIGCONT)
    assert run.wait() == 0


def test_a_long_wait_says_what_it_waits_for(life, db, spawn):
    life("new")
    with closing(sqlite3.connect(db, isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        show = spawn("show")
        assert f"Waiting for another program to unlock {db}" in show.stderr.readline()
    assert show.wait() == 0


def test_verifying_one_world_reads_no_other(life, store, db):
    store.create("small").evolve(5)
    size = db.stat().st_size
    store.create("large", Pattern.random("512x512", seed=1)).evolve(100)
    ((page,),) = sql(db, "PRAGMA page_size")
    with db.open("r+b") as file:
        file.seek(size + 100 * page)
        file.write(b"\xff" * 20 * page)
    life("verify small")
    assert "SQLite's own structure" in life("verify", code=1).stdout


def test_the_check_of_the_whole_file_lets_a_writer_commit(store, db, monkeypatch):
    store.create("a")
    connect, statements, commits = sqlite3.connect, [""], []

    def commit_once():
        if "integrity_check" in statements[-1] and not commits:
            with closing(connect(db, isolation_level=None, timeout=0)) as writer:
                commits.append(writer.execute("PRAGMA user_version = 1"))

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        connection.set_progress_handler(commit_once, 50)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    assert [verdict.sound for verdict in store.verify()] == [True]
    assert commits


def test_a_thread_that_outlives_the_main_one_finishes_its_run(store):
    program = """
import threading, lifestore
def run():
    threading.main_thread().join()
    world = lifestore.Store().create("soup", lifestore.Pattern.random("2048x2048", seed=1))
    world.evolve(20), world.evolve(200, every=100)
threading.Thread(target=run).start()
"""
    store.create("first")
    python(program)
    assert store["soup"].generation == 220
