"""Ctrl-C in a Python program. Each job would take far longer than a test may."""

import pytest
from support import python

PROGRAM = """
import signal, sys, threading, lifestore

def interrupt():
    signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
store, timer = lifestore.Store(), threading.Timer(1.5, interrupt)
store.survey("compiled", 1)
timer.start()
try:
    {job}
except KeyboardInterrupt:
    print("interrupted")
{then}
"""
WAIT_FOR_ALL = "[t.join() for t in threading.enumerate() if t is not threading.main_thread()]"
JOBS = {
    "large soups": "store.survey('s', 100, size='4096x4096', rule='B34/S34', steps=10**8)",
    "one long batch in the kernel": "running = lifestore.surveys.scheduling; "
    "running._FIRST_SOUPS = running._FIRST_CELLS = running.MOST_CELLS_AT_ONCE = 10**9; "
    "store.survey('s', 1000, size='256x256', rule='B34/S34', steps=10**6)",
    "a run": "store.create('w', lifestore.Pattern.random('2048x2048', seed=1), rule='B34/S34')"
    ".evolve(10**8, every=10**7)",
}


@pytest.mark.parametrize("job", JOBS)
def test_no_work_is_left_running_in_a_process_that_lives_on(job):
    assert python(PROGRAM.format(job=JOBS[job], then=WAIT_FOR_ALL)) == "interrupted\n"


def test_a_script_ends_without_waiting_even_for_work_that_cannot_be_stopped():
    stuck = "lifestore.surveys.batches.run = lambda _: threading.Event().wait()"
    job = f"{stuck}; store.survey('s', 9)"
    assert python(PROGRAM.format(job=job, then="")) == "interrupted\n"
