"""Surveys on a real Dask scheduler with worker processes, all on loopback."""

import json
import signal
import sys
from pathlib import Path

import pytest
from support import python, wait_until

DASK = sys.executable, "-m", "dask"
QUIET = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


NO_LIFESTORE = "import sys; sys.modules['lifestore'] = None"
OTHER_DASK = """
def dask_setup(scheduler):
    scheduler.handlers["versions"] = lambda: {"packages": {"distributed": "2025.3.0"}}
"""
DIES_OVER_A_RESULT = """
import os
def dask_setup(scheduler):
    scheduler.handlers["gather"] = lambda **_request: os._exit(1)
"""
# It dies, as another Python may, if it is sent a function as bytecode.
NO_BYTECODE = "import cloudpickle, os; cloudpickle.cloudpickle._make_function = os.abort"
IMPATIENT = """
from lifestore.surveys import cluster
from lifestore.__main__ import main
cluster._SILENT_SECONDS, cluster._GIVE_UP_SECONDS = 1, 8
main()
"""


@pytest.fixture
def scheduler(launch, request):
    """The process, with its `address`. A parameter is a program for it to run first."""
    file = Path("scheduler.json")
    preload = ("--preload", request.param) if hasattr(request, "param") else ()
    with Path("scheduler.log").open("w") as log:
        command = *DASK, "scheduler", "--port", "0", "--scheduler-file", file, *QUIET, *preload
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


@pytest.mark.parametrize("scheduler", [DIES_OVER_A_RESULT], indirect=True, ids=["dies"])
def test_a_scheduler_that_goes_as_it_hands_over_a_result_gives_no_traceback(
    scheduler, worker, spawn
):
    worker()
    errors = spawn(f"survey s --soups 5 --scheduler {scheduler.address}").communicate()[1]
    assert errors.startswith(f"Error: The scheduler at {scheduler.address} has gone."), errors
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


@pytest.mark.parametrize(
    ("scheduler", "cause"),
    [(NO_LIFESTORE, "has no lifestore"), (OTHER_DASK, "has Dask 2025.3.0, and this machine has")],
    indirect=["scheduler"],
    ids=["no lifestore", "another Dask"],
)
def test_a_scheduler_that_cannot_run_a_survey_is_named(scheduler, spawn, store, cause):
    errors = spawn(f"survey s --soups 5 --scheduler {scheduler.address}").communicate()[1]
    [line] = errors.splitlines()
    assert line.startswith(f"Error: The scheduler at {scheduler.address} {cause}")
    assert store.surveys() == []


def test_a_worker_is_sent_no_bytecode_and_one_without_lifestore_is_named(scheduler, worker, spawn):
    line = f"survey s --soups 5 --scheduler {scheduler.address} --json"
    worker("--preload", NO_BYTECODE)
    report, errors = spawn(line).communicate()
    assert report, errors
    assert json.loads(report)["soups"] == 5
    worker("--preload", NO_LIFESTORE)
    assert "has no lifestore" in spawn(line).communicate()[1]


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs a process to be suspended")
def test_a_suspended_scheduler_gets_a_notice_and_is_then_given_up(scheduler, worker, launch, store):
    worker()
    store.survey("s", 1)
    line = f"survey s --soups 1000000 --scheduler {scheduler.address}"
    process = launch([sys.executable, "-c", IMPATIENT, *line.split()])
    wait_until(lambda: len(store.survey("s")) > 1, process)
    scheduler.send_signal(signal.SIGSTOP)
    *_, notice, error, kept = (errors := process.communicate()[1]).splitlines()
    assert notice == f"Waiting for the scheduler at {scheduler.address} to answer."
    assert error == f"Error: The scheduler at {scheduler.address} has stopped answering."
    assert f"has kept {len(store.survey('s')):,} soups" in kept
    assert (process.returncode, "Traceback" in errors) == (1, False)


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
