"""The promises that take real processes to test. They wait on the store, never on the clock."""

import signal

import pytest
from support import (
    LIFE,
    all_succeed,
    dump_lines,
    not_on_windows,
    python,
    sql,
    wait_until,
    with_right_checksums,
)

from lifestore import Pattern, builtin_pattern

SOUP = Pattern.random("700x700", seed=1)


def assert_sound(store, name):
    assert all(verdict.sound for verdict in store.verify())
    world = store[name]
    world.evolve(10)
    assert world.latest.grid == world[0].grid.step(world.generation)


def test_a_run_killed_in_the_middle_of_a_commit_leaves_a_correct_prefix(store, spawn, db):
    world = store.create("soup", SOUP)
    for _ in range(3):
        reached, run = world.generation, spawn("evolve --steps 100000")
        wait_until(lambda: world.generation > reached, run)  # noqa: B023
        wait_until(db.with_name(f"{db.name}-journal").exists, run)
        run.kill()
        run.wait()
    assert_sound(store, "soup")


def heed_ctrl_c():
    """A shell's background jobs ignore it, and would pass that on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@not_on_windows("cannot send Ctrl-C to one process")
@pytest.mark.parametrize("options", ["", "--every 1000000"])
def test_ctrl_c_says_which_generation_was_reached(store, spawn, options):
    world = store.create("gun", builtin_pattern("gosper-gun"))
    run = spawn(f"evolve --steps 1000000000 {options}", preexec_fn=heed_ctrl_c)
    wait_until(lambda: world.generation, run)
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130
    assert f"kept up to generation {world.generation}." in run.stderr.read()


def test_four_runs_at_once_on_one_world_all_count(store, spawn):
    world = store.create("soup", SOUP)
    all_succeed([spawn("evolve --steps 100") for _ in range(4)])
    assert world.generation == 400
    assert len(world.log()) == 5
    assert_sound(store, "soup")


def test_first_runs_at_once_on_a_missing_store_all_succeed(store, spawn):
    all_succeed([spawn("new") for _ in range(4)])
    assert store.names() == ["world-1", "world-2", "world-3", "world-4"]


def test_readers_and_other_writers_get_through_a_long_run(store, spawn):
    gun = store.create("gun", builtin_pattern("gosper-gun"))
    store.create("other")
    run = spawn("evolve gun --steps 1000000000")
    wait_until(lambda: gun.generation, run)
    all_succeed([spawn(line) for line in ("evolve other", "show gun@30", "list", "fork gun@9 f")])
    assert run.poll() is None


def test_a_replay_that_nobody_is_reading_blocks_nobody(store, spawn):
    world = store.create("soup", SOUP)
    world.evolve(100)
    replay = spawn("replay soup")
    assert "generation 0" in replay.stdout.readline()
    assert world.evolve(5).generation == 105
    replay.stdout.close()
    assert replay.stderr.read() == ""


def with_files_up_to(size):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_disk_that_fills_anyway_gives_a_clear_error_and_a_sound_store(store, spawn):
    world = store.create("soup", SOUP)
    run = spawn("evolve --steps 100000", **with_files_up_to(6_000_000))
    assert run.wait() == 1
    assert "is full" in run.stderr.read()
    assert world.generation > 0
    assert_sound(store, "soup")


def test_removal_works_with_no_room_for_the_store_to_grow(store, spawn, db):
    store.create("soup", SOUP).evolve(300)
    store.create("kept", SOUP).evolve(20)
    full = db.stat().st_size
    all_succeed([spawn("rm soup --yes", **with_files_up_to(full))])
    assert db.stat().st_size < full / 4
    assert_sound(store, "kept")


def test_removal_with_no_room_at_all_says_how_much_it_needs(store, spawn):
    store.create("soup")
    removal = spawn("rm soup --yes", **with_files_up_to(0))
    assert "about 50 kB" in removal.communicate()[1]
    assert store.names() == ["soup"]


def test_a_killed_load_leaves_no_world_and_is_cleared_away(store, spawn, db, tamper, tmp_path):
    store.create("soup", SOUP).evolve(300)
    *lines, last, _ = dump_lines(store["soup"])
    # The load commits the real events, and can never get to the end of this one.
    endless = last | {"number": last["number"] + 1, "first": 301, "generation": 4 * 10**8}
    endless["details"] = {"every": 10**8}
    (tmp_path / "soup.jsonl").write_bytes(with_right_checksums([*lines, last, endless]))
    store.remove("soup")
    empty, load = db.stat().st_size, spawn("load soup.jsonl")
    wait_until(lambda: sql(db, "SELECT 1 FROM snapshots WHERE generation = 300"), load)
    load.kill()
    load.wait()
    assert store.names() == []
    assert db.stat().st_size > 2_000_000
    tamper("UPDATE worlds SET touched = touched - 60")
    store.create()
    assert db.stat().st_size == empty


# A process starts with its parent's peak memory, so the run needs a small parent.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@not_on_windows("has no getrusage")
def test_memory_does_not_grow_with_the_steps(store):
    def peak(steps):
        store.create(None, Pattern.random("64x64", seed=1), rule="B34/S34")
        return int(python(PEAK_MEMORY, *LIFE, "evolve", "--steps", str(steps)))

    store.create(None, SOUP).evolve(100)  # So that neither run has to compile.
    assert peak(200_000) < 1.2 * peak(20_000)
