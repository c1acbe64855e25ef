"""A Dask cluster as an executor. Dask itself sees to lost workers.

Only functions that can be imported are sent, since another Python may crash on ours as bytecode.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent import futures
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any, Self

import lifestore
from lifestore.errors import InputError, LifeError
from lifestore.native.threads import Threads
from lifestore.surveys.batches import other_version

_CONNECTING_SECONDS = 5  # For the scheduler to accept a connection.
_JOINING_SECONDS = 10  # For the first worker to join.
_CHECKING_SECONDS = 2  # Between two counts of the workers.
_SILENT_SECONDS = 5  # Before the user is told that the scheduler is not answering.
_GIVE_UP_SECONDS = 30  # Without an answer, or without any worker.
_CLOSING_SECONDS = 0.5  # For closing the connection after an error.
_POLL_SECONDS = 0.1
_VERSION = "lifestore:__version__"


class Cluster(futures.Executor):
    """A connection to a scheduler that has workers, all with this version of lifestore."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise LifeError(
                "A cluster needs Dask, which is not installed. In lifestore's folder, run "
                "`pip install '.[cluster]'`."
            ) from None
        self._address, self._dask = address, distributed
        # They would log tracebacks. Only the command line makes a Cluster, so the log is ours.
        for name in "distributed", "distributed.client", "tornado.application", "asyncio":
            logging.getLogger(name).setLevel(logging.CRITICAL)
        # A half-made client would hang on, so whatever can be is checked before there is one.
        try:
            distributed.comm.get_address_host_port(address)
        except (ValueError, TypeError, NotImplementedError):
            raise InputError(
                f"{address!r} is not a scheduler's address, such as tcp://10.0.0.1:8786."
            ) from None
        try:
            asyncio.run(asyncio.wait_for(self._check_dask(), _CONNECTING_SECONDS))
            self._client = distributed.Client(
                address, timeout=_CONNECTING_SECONDS, set_as_default=False
            )
        except OSError:
            raise LifeError(
                f"No scheduler answers at {address}. Start one there with `dask scheduler`."
            ) from None
        self._checked_at = self._workers_seen_at = time.monotonic()
        self.threads = 0

    async def _check_dask(self) -> None:
        async with self._dask.rpc(self._address) as scheduler:
            theirs = (await scheduler.versions())["packages"]["distributed"]
        if theirs != (ours := self._dask.__version__):
            raise LifeError(
                f"The scheduler at {self._address} has Dask {theirs}, and this machine has {ours}. "
                "Install the same version of `distributed` everywhere."
            )

    def __enter__(self) -> Self:
        try:
            self._check_scheduler()
            deadline = time.monotonic() + _JOINING_SECONDS
            while not (threads := self._count_threads()):
                if time.monotonic() > deadline:
                    raise self._no_workers("has no workers")
                time.sleep(_POLL_SECONDS)
            self.threads = threads
            self._check_workers()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        # Dask tells of a lost scheduler in many ways, depending on what it was doing.
        is_from_dask = isinstance(error, Exception) and not isinstance(error, LifeError)
        losses = futures.CancelledError, OSError
        is_lost = self._client.status != "running" or isinstance(error, losses)
        with suppress(OSError):
            self._client.close(timeout=_CLOSING_SECONDS if error else _CONNECTING_SECONDS)
        if isinstance(error, self._dask.KilledWorker):
            raise LifeError("Workers keep dying on the same soups. Are they short of memory?")
        if is_from_dask and is_lost:
            raise LifeError(f"The scheduler at {self._address} has gone.")

    def submit(self, work: Any, /, *arguments: Any, **options: Any) -> futures.Future[Any]:
        """Not by Dask's own executor, which only logs a failure to fetch a result.

        To cancel one of its futures would also wait for the scheduler.
        """
        remote = self._client.submit(work, *arguments, pure=False, **options)
        return asyncio.run_coroutine_threadsafe(_fetched(remote), self._client.loop.asyncio_loop)

    def check(self) -> None:
        """Call this now and then. Dask would wait for ever once all the workers have left."""
        now = time.monotonic()
        if now <= self._checked_at + _CHECKING_SECONDS:
            return
        self._checked_at = now
        if self._count_threads():
            self._workers_seen_at = now
        elif now > self._workers_seen_at + _GIVE_UP_SECONDS:
            raise self._no_workers("has lost all its workers")

    def _answer(self, question: Callable[[], Any]) -> Any:
        """Ask on another thread, as Dask waits for ever for a suspended or cut-off scheduler."""
        began, told = time.monotonic(), False
        with Threads(1) as threads:
            answer = threads.start(question)
            while not futures.wait([answer], _POLL_SECONDS).done:
                if (waited := time.monotonic() - began) > _GIVE_UP_SECONDS:
                    raise LifeError(f"The scheduler at {self._address} has stopped answering.")
                if waited > _SILENT_SECONDS and not told:
                    notice = "Waiting for the scheduler at %s to answer."
                    logging.getLogger(__name__).warning(notice, self._address)
                    told = True
        return answer.result()

    def _count_threads(self) -> int:
        if self._client.status != "running":
            raise ConnectionError
        return sum(self._answer(self._client.nthreads).values())

    def _no_workers(self, problem: str) -> LifeError:
        return LifeError(
            f"The scheduler at {self._address} {problem}. "
            f"Start some with `dask worker {self._address}`."
        )

    def _check_scheduler(self) -> None:
        """The scheduler runs no soups, but it needs lifestore in order to unpack each batch."""
        try:
            found = self._answer(partial(self._client.run_on_scheduler, resolve_name, _VERSION))
        except (ImportError, AttributeError) as error:
            found = error
        _check_version(f"The scheduler at {self._address}", found)

    def _check_workers(self) -> None:
        ask = partial(self._client.run, resolve_name, _VERSION, on_error="return")
        for worker, found in self._answer(ask).items():
            _check_version(f"The worker at {worker}", found)


async def _fetched(remote: Awaitable[Any]) -> Any:
    return await remote


def _check_version(who: str, found: object) -> None:
    """`found` is a version of lifestore, or the error that asking for it gave."""
    match found:
        case lifestore.__version__:
            return
        case str():
            theirs = f"lifestore {found}"
        case ModuleNotFoundError(name="lifestore"):
            theirs = "no lifestore"
        case AttributeError():  # The first release did not say.
            theirs = "lifestore 1.0.0"
        case _:
            raise LifeError(f"{who} could not say which lifestore it has: {found!r}.")
    raise other_version(who, theirs, lifestore.__version__)
