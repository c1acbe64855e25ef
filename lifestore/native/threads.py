"""Work on other threads, which stops once nobody wants it."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from subprocess import Popen, TimeoutExpired
from typing import Any, Self, TypeVar

Result = TypeVar("Result")

# On Windows, a wait is deaf to Ctrl-C until it ends.
_WAIT_SECONDS = 0.1


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Threads:
    """A pool that costs nothing until it is used. Work that is left at its end is abandoned.

    Python joins the threads of its own pools before it exits, so these are daemons instead.
    """

    def __init__(self, count: int) -> None:
        self.count, self._started, self._has_ended = count, 0, False
        self._tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._stops: list[Callable[[], None]] = []

    def start(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        if self._started < self.count:
            with suppress(RuntimeError):  # Python is exiting, or the system has no more threads.
                threading.Thread(target=self._serve, daemon=True).start()
                self._started += 1
        future: Future[Result] = Future()
        if self._started:
            self._tasks.put(partial(fulfil, future, partial(work, *arguments)))
        else:
            future.set_result(work(*arguments))
        return future

    def _serve(self) -> None:
        _this_thread.pool = self
        while task := self._tasks.get():
            task()
            del task  # An idle thread must not keep a grid alive.
        self._tasks.put(None)  # For the next thread.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._has_ended = True
        self._tasks.put(None)
        for stop in self._stops.copy():
            stop()


class _Thread(threading.local):
    pool: Threads | None = None


_this_thread = _Thread()


def fulfil(future: Future[Result], work: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


def result_of(future: Future[Result]) -> Result:
    """As `future.result()`, but Ctrl-C ends the wait on every system."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(_WAIT_SECONDS)
    return future.result()


def output_of(process: Popen[bytes]) -> tuple[bytes, bytes]:
    """As `process.communicate()`, but Ctrl-C ends the wait on every system."""
    while True:
        with suppress(TimeoutExpired):
            return process.communicate(timeout=_WAIT_SECONDS)


def stop_if_abandoned() -> None:
    """Long work calls this often, since Ctrl-C reaches only the main thread."""
    if (pool := _this_thread.pool) and pool._has_ended:
        raise CancelledError


@contextmanager
def stopped_by(stop: Callable[[], None]) -> Iterator[None]:
    """For one long call, which another thread can cut short with `stop` if it is abandoned."""
    stops = _this_thread.pool._stops if _this_thread.pool else []
    stops.append(stop)
    try:
        stop_if_abandoned()
        yield
        stop_if_abandoned()
    finally:
        stops.remove(stop)
