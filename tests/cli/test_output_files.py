"""What `-o` does to the files around it, and what a command says when it is stopped."""

import os
import signal
import sys
from pathlib import Path

import pytest
from support import all_succeed, wait_until

from lifestore import Pattern, World, builtin_pattern

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and POSIX signals")
BLOCK = "....\n.oo.\n.oo.\n....\n"


@linux_only
@pytest.mark.parametrize(
    "target", ["/dev/stdout", "/dev/stderr", "/dev/fd/{}", "/proc/self/fd/{}", "link"]
)
def test_output_to_an_open_descriptor_is_appended(store, spawn, target):
    store.create("block", BLOCK)
    Path("link").symlink_to("/dev/stdout")
    notes = Path("notes.txt")
    notes.write_text("precious\n")
    with notes.open("a") as stream:
        line = f"show block -o {target.format(stream.fileno())}"
        assert spawn(line, stdout=stream, stderr=stream, pass_fds=[stream.fileno()]).wait() == 0
    assert notes.read_text().startswith(f"precious\n{BLOCK}")


@linux_only
def test_what_a_script_writes_next_follows_the_output(store, spawn):
    store.create("block", BLOCK)
    with Path("notes.txt").open("wb", buffering=0) as stream:
        stream.write(b"before\n")
        all_succeed([spawn("show block -o /dev/stdout", stdout=stream)])
        stream.write(b"after\n")
    assert Path("notes.txt").read_text() == f"before\n{BLOCK}after\n"


@linux_only
def test_a_descriptor_of_another_process_is_appended_to(store, spawn):
    store.create("block", BLOCK)
    with Path("notes.txt").open("ab", buffering=0) as stream:
        stream.write(b"before\n")
        all_succeed([spawn(f"show block -o /proc/{os.getpid()}/fd/{stream.fileno()}")])
    assert Path("notes.txt").read_text() == f"before\n{BLOCK}"


@linux_only
def test_a_descriptor_that_leads_to_a_store_is_refused(store, life, db):
    store.create("block", BLOCK)
    with db.open("ab") as stream:
        assert "is a database" in life(f"dump -o /dev/fd/{stream.fileno()}", code=1).stderr


def hang_ups(handler):
    return lambda: signal.signal(signal.SIGHUP, handler)


@linux_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_half_written_file(store, spawn, name):
    store.create("pulsar", builtin_pattern("pulsar"), size="20x20").evolve(1_000_000)
    folder = Path("out")
    folder.mkdir()
    run = spawn("replay -o out/x.npy", preexec_fn=hang_ups(signal.SIG_DFL))
    wait_until(lambda: list(folder.iterdir()), run)
    run.send_signal(signal.Signals[name])
    assert run.wait() == -signal.Signals[name]
    assert list(folder.iterdir()) == []


@linux_only
def test_a_terminated_run_says_what_it_kept_and_nohup_is_honoured(store, spawn):
    world = store.create("gun", builtin_pattern("gosper-gun"))
    run = spawn("evolve --steps 1000000000", preexec_fn=hang_ups(signal.SIG_IGN))
    wait_until(lambda: world.generation, run)
    run.send_signal(signal.SIGHUP)
    reached = world.generation
    wait_until(lambda: world.generation > reached, run)
    run.terminate()
    assert run.wait() == -signal.SIGTERM
    assert f"kept up to generation {world.generation}." in run.stderr.read()


def test_a_run_that_is_out_of_memory_says_what_it_kept(store, life, monkeypatch):
    store.create("soup", Pattern.random("64x64", seed=1))
    evolve = World.evolve

    def run_out(world, *_steps, **_options):
        evolve(world, 3)
        raise MemoryError

    monkeypatch.setattr(World, "evolve", run_out)
    said = life("evolve --steps 100", code=1).stderr
    assert "not enough memory" in said
    assert "'soup' is kept up to generation 3." in said
