"""Working ahead on other cores while the caller uses the results."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from itertools import islice
from threading import Event
from typing import TypeVar

from lifestore.native.threads import Threads, result_of

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items are made one at a time, so more threads than this would only wait.
_MOST_THREADS = 6


def mapped_ahead(
    work: Callable[[Item], Result],
    items: Iterator[Item],
    threads: int,
    most_ahead: Callable[[Result], int],
) -> Generator[Result, None, None]:
    """Like `map`, on threads. Each makes the next item in turn, then works on it while still warm.

    The first item is done on the calling thread. After that, one more item is worked ahead each
    time, up to what `most_ahead` says of the latest result. So a short job starts no thread, and a
    caller that stops early has wasted little.
    """

    def task(turn: Event, next_turn: Event) -> list[Result]:
        """The result for the next item, or none if the items have run out."""
        turn.wait()
        try:
            taken = [] if stopped else list(islice(items, 1))
        finally:
            next_turn.set()
        return [work(item) for item in taken]

    stopped, turn = False, Event()
    turn.set()
    results, ahead = task(turn, turn), 0
    pending: deque[Future[list[Result]]] = deque()
    with Threads(min(threads, _MOST_THREADS)) as pool:
        try:
            while results:
                yield results[0]
                ahead = min(ahead + 1, most_ahead(results[0]))
                while len(pending) < ahead:
                    next_turn = Event()
                    pending.append(pool.start(task, turn, next_turn))
                    turn = next_turn
                results = result_of(pending.popleft())
        finally:
            stopped = True
