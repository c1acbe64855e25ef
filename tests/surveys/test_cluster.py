"""Surveys on a real Dask scheduler with worker processes, all on loopback."""

import json
import sys
from pathlib import Path

import pytest
from support import python, wait_until

DASK = sys.executable, "-m", "dask"
QUIET = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def scheduler(launch):
    """The process, with its `address`."""
    file = Path("scheduler.json")
    with Path("scheduler.log").open("w") as log:
        command = *DASK, "scheduler", "--port", "0", "--scheduler-file", file, *QUIET
        process = launch(command, stderr=log)
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"), process)
    process.address = json.loads(file.read_text())["address"]
    return process


@pytest.fixture
def worker(scheduler, launch):
    def start(*more):
        options = "--no-nanny", "--nthreads", "1", "--local-directory", ".", *QUIET, *more
        process = launch([*DASK, "worker", scheduler.address, *options])
        assert any("Registered to" in line for line in process.stderr)
        return process

    return start


def test_a_cluster_gives_the_same_results_though_a_worker_is_lost(scheduler, worker, spawn, store):
    doomed, _ = worker(), worker()
    store.survey("s", 1)
    process = spawn(f"survey s --soups 6000 --scheduler {scheduler.address} --json")
    wait_until(lambda: len(store.survey("s")) > 1, process)
    doomed.kill()
    report, errors = process.communicate()
    assert (process.returncode, json.loads(report)["soups"]) == (0, 6000), errors
    here = store.survey("here", 6000, root="s")
    assert (list(here), here.objects) == (list(store.survey("s")), store.survey("s").objects)


def test_a_scheduler_that_goes_is_named_and_the_soups_are_kept(scheduler, worker, spawn, store):
    worker()
    store.survey("s", 1)
    process = spawn(f"survey s --soups 1000000 --scheduler {scheduler.address}")
    wait_until(lambda: len(store.survey("s")) > 1, process)
    scheduler.kill()
    errors = process.communicate()[1]
    assert "has gone" in errors
    assert f"has kept {len(store.survey('s')):,} soups" in errors
    assert "Traceback" not in errors


def test_no_workers_and_a_worker_of_another_version_are_named(scheduler, worker, spawn, store):
    line = f"survey s --soups 5 --scheduler {scheduler.address}"
    impatient = """
from lifestore.surveys import cluster
from lifestore.__main__ import main
import sys
cluster._JOINING_SECONDS, sys.stderr = 0.1, sys.stdout
main()
"""
    assert "has no workers" in python(impatient, *line.split(), code=1)
    worker("--preload", "import lifestore; lifestore.__version__ = '9.9'")
    assert "has lifestore 9.9" in spawn(line).communicate()[1]
    assert store.surveys() == []


def test_a_scheduler_that_does_not_answer_is_named(scheduler, spawn):
    scheduler.kill()
    scheduler.wait()
    errors = spawn(f"survey s --soups 5 --scheduler {scheduler.address}").communicate()[1]
    assert errors.startswith(f"Error: No scheduler answers at {scheduler.address}.")


def test_a_missing_extra_is_named(life, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in life("survey s --soups 5 --scheduler tcp://127.0.0.1:1", code=1).stderr


def test_what_is_no_address_is_named(spawn):
    errors = spawn("survey s --soups 5 --scheduler 'not an address'").communicate()[1]
    assert errors.startswith("Error: 'not an address' is not a scheduler's address")
    assert "Traceback" not in errors
