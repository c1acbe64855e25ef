"""The forks and the edits in a range of a world's history, with the cells that each changed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lifestore.engine import Grid
from lifestore.history.events import Edited, Forked
from lifestore.queries.log import kind_and_details
from lifestore.storage.reader import Reader


class Change(NamedTuple):
    """`details` are as the log gives them, and `cells` are those that were flipped.

    A `fork` has the names of the new world and of its parent. With no edit, it has no details.
    """

    generation: int
    details: dict[str, Any]
    cells: Grid
    fork: tuple[str, str] | None = None


def hand_changes(reader: Reader, first: int, last: int) -> Iterator[Change]:
    """The world's own fork and those of its ancestors that lie in its history, then the edits."""
    timeline = reader.timeline
    for ancestor in timeline.ancestor_ranges(last):
        rows = timeline.rows_of(ancestor.world)
        fork = rows.opening
        if isinstance(fork, Forked) and first <= fork.generation <= ancestor.last:
            parent = Reader(timeline.rows_of(fork.parent), reader.stepper)
            number = fork.generation
            details = kind_and_details(timeline, fork.edit)[1] if fork.edit else {}
            # The fork's own flips count from the generation before, and so hold a step too.
            cells = reader.grid(number) ^ parent.grid(number) if fork.edit else Grid()
            yield Change(number, details, cells, (rows.name, parent.rows.name))
    for number in timeline.edits(first, last):
        edit = timeline.event_range(number).entry.event
        if isinstance(edit, Edited):
            yield Change(number, details_at(reader, number), edit.flips.unpacked())


def lag_of(reader: Reader, other: Reader, last: int) -> dict[int, int]:
    """By how many steps each of a world's edits leaves it behind another world, if it does.

    An edit takes a generation in place of a step, unless it was asked to keep the clock. Once an
    edit has restored an earlier generation, the two clocks have nothing to do with each other.
    """
    ours, theirs = set(stepless_edits(reader, 1, last)), set(stepless_edits(other, 1, last))
    lag, behind = {}, 0
    for number in sorted(ours ^ theirs):
        if "restored" in details_at(reader if number in ours else other, number):
            break
        behind += 1 if number in ours else -1
        if number in ours and behind > 0:
            lag[number] = behind
    return lag


def lag_in_words(name: str, steps: int) -> str:
    distance = "a step" if steps == 1 else f"{steps:,} steps"
    return f"The edit took a generation, so {name} is {distance} behind"


def stepless_edits(reader: Reader, first: int, last: int) -> list[int]:
    """Those edits of a range that took a generation in place of a step."""
    return [n for n in reader.timeline.edits(first, last) if not reader.timeline.took_a_step(n)]


def details_at(reader: Reader, generation: int) -> dict[str, Any]:
    """What the log says of the event that made a generation."""
    event = reader.timeline.event_range(generation).entry.event
    return kind_and_details(reader.timeline, event)[1]
