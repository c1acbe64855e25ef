"""A Dask cluster as an executor. Dask itself sees to lost workers."""

import logging
import time
from concurrent.futures import CancelledError, Executor
from contextlib import suppress
from typing import Any, Self

import lifestore
from lifestore.errors import InputError, LifeError
from lifestore.surveys.batches import other_version

_CONNECTING_SECONDS, _JOINING_SECONDS, _DESERTED_SECONDS = 5, 10, 30
_CHECKING_SECONDS = 2


class Cluster:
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
        for name in "distributed", "distributed.client":  # They would log tracebacks.
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            distributed.comm.get_address_host_port(address)  # A half-made client would hang on.
            self._client = distributed.Client(
                address, timeout=_CONNECTING_SECONDS, set_as_default=False
            )
        except OSError:
            raise LifeError(
                f"No scheduler answers at {address}. Start one there with `dask scheduler`."
            ) from None
        except (ValueError, TypeError, NotImplementedError):
            raise InputError(
                f"{address!r} is not a scheduler's address, such as tcp://10.0.0.1:8786."
            ) from None
        self._checked = self._manned = time.monotonic()
        self.threads = 0

    def __enter__(self) -> Self:
        try:
            with suppress(TimeoutError):
                self._client.wait_for_workers(1, timeout=_JOINING_SECONDS)
            self.threads = self._count_threads()
            if not self.threads:
                raise self._no_workers("has no workers")
            self._check_versions()
        except BaseException:
            self._client.close()
            raise
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        # Dask tells of a lost scheduler in many ways, depending on what it was doing.
        is_dasks = isinstance(error, Exception) and not isinstance(error, LifeError)
        is_lost = self._client.status != "running" or isinstance(error, (CancelledError, OSError))
        with suppress(OSError):
            self._client.close(timeout=_CONNECTING_SECONDS)
        if isinstance(error, self._dask.KilledWorker):
            raise LifeError("Workers keep dying on the same soups. Are they short of memory?")
        if is_dasks and is_lost:
            raise LifeError(f"The scheduler at {self._address} has gone.")

    @property
    def executor(self) -> Executor:
        executor: Executor = self._client.get_executor(pure=False)
        return executor

    def check(self) -> None:
        """Call this now and then. Dask would wait for ever once all the workers have left."""
        if (now := time.monotonic()) > self._checked + _CHECKING_SECONDS:
            self._checked, self._manned = now, now if self._count_threads() else self._manned
            if now > self._manned + _DESERTED_SECONDS:
                raise self._no_workers("has lost all its workers")

    def _count_threads(self) -> int:
        if self._client.status != "running":
            raise ConnectionError
        return sum(self._client.nthreads().values())

    def _no_workers(self, problem: str) -> LifeError:
        return LifeError(
            f"The scheduler at {self._address} {problem}. "
            f"Start some with `dask worker {self._address}`."
        )

    def _check_versions(self) -> None:
        def version() -> Any:  # A local function travels whole, so a worker needs nothing for it.
            import lifestore

            return getattr(lifestore, "__version__", "1.0.0")

        for worker, found in self._client.run(version, on_error="return").items():
            if found != lifestore.__version__:
                theirs = f"lifestore {found}" if isinstance(found, str) else "no lifestore"
                raise other_version(f"{theirs} (at {worker})", lifestore.__version__)
