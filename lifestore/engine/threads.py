"""Work on other threads, or in place where none can be started."""

import os
from collections.abc import Callable
from concurrent import futures
from typing import Any, Self, TypeVar

Result = TypeVar("Result")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Threads:
    """A pool that costs nothing until it is used, and that nobody waits for at its end."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: futures.Executor | None = None

    def start(self, work: Callable[..., Result], *arguments: Any) -> futures.Future[Result]:
        try:
            self._pool = self._pool or futures.ThreadPoolExecutor(self._count)
            return self._pool.submit(work, *arguments)
        except RuntimeError:  # Python's pools take no work once the main thread has ended.
            done: futures.Future[Result] = futures.Future()
            done.set_result(work(*arguments))
            return done

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)
