"""The marks on a page's timeline: edits, forks, tags, and where two worlds part."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lifestore.display.replay import Replay
from lifestore.engine import Grid, Region
from lifestore.queries.diverge import first_difference
from lifestore.queries.hand_changes import hand_changes, lag_in_words, lag_of
from lifestore.queries.log import edit_in_words
from lifestore.worlds.world import World, grid_at, reader_of, shared_generations

# Up to so many cells are ringed one by one. More get one ring around them all.
_MOST_RINGS = 100


class Mark(NamedTuple):
    """`label` stands over the timeline. At the mark's frame, the page rings its `places`."""

    frame: int
    kind: str
    label: str
    description: str
    places: tuple[Region, ...] = ()


def marks_of(replay: Replay) -> list[Mark]:
    """In order of frame."""
    marks = [
        mark
        for world in replay.worlds
        for mark in (*_forks_and_edits(replay, world), *_tags(replay, world))
    ]
    # Among all the cells that differ, those of an edit would be lost.
    edited = {mark.frame for mark in marks if mark.places}
    compared = [
        mark._replace(places=()) if mark.frame in edited else mark for mark in _comparison(replay)
    ]
    return sorted(compared + marks, key=lambda mark: mark.frame)


def _forks_and_edits(replay: Replay, world: World) -> Iterator[Mark]:
    reader, first, last = reader_of(world), replay.numbers[0], replay.numbers[-1]
    other = replay.against if world is replay.world else replay.world
    lag = lag_of(reader, reader_of(other), last) if other else {}
    for number, details, cells, fork in hand_changes(reader, first, last):
        if fork:
            label, words = "fork", f"{fork[0]} was forked from {fork[1]} at generation {number:,}"
        else:
            label, words = "edit", f"Edited at {_generation(replay, world, number)}"
        if details:
            words += f": {', '.join(edit_in_words(details))}"
        if not fork and lag.get(number):
            words += f". {lag_in_words(world.name, lag[number])}"
        yield Mark(_frame(replay, number), "edit", label, words, _places(replay, cells))


def _tags(replay: Replay, world: World) -> Iterator[Mark]:
    for tag, number in world.info().tags.items():
        if replay.numbers[0] <= number <= replay.numbers[-1]:
            words = f"Tagged “{tag}” at {_generation(replay, world, number)}"
            yield Mark(_frame(replay, number), "tag", tag, words)


def _comparison(replay: Replay) -> Iterator[Mark]:
    """Where the worlds first differ, even if that is outside the page, or that they do not."""
    if replay.against is None:
        return
    last_shared = shared_generations(replay.world, replay.against)[-1]
    number, do_part = first_difference(
        reader_of(replay.world), reader_of(replay.against), last_shared
    )
    if number > replay.numbers[-1]:
        words = f"They never differ, from generation 0 to {number - 1:,}"
        if do_part:
            words = f"They first differ at generation {number:,}, after this page ends"
        yield Mark(0, "same", "no difference", words)
        return

    # A step or a region can hide the first difference, and the worlds may be equal again later.
    frame = _frame(replay, number)
    seen = _first_frame_that_differs(replay, frame)
    if not do_part:
        yield seen or Mark(0, "same", "no difference", "No frame of this page differs")
        return
    kind, label, words = _parting(replay, number)
    if seen and seen.frame == frame:
        yield Mark(frame, kind, label, words, seen.places)
        return
    if kind == "difference":
        words += ", which this frame does not show"
    yield Mark(frame, kind, label, words)
    yield from [seen] if seen else []


def _parting(replay: Replay, number: int) -> tuple[str, str, str]:
    """The kind, label and description of the mark for worlds that first differ at a generation."""
    start = replay.numbers[0]
    if number >= start:
        return "difference", "first difference", f"First difference at generation {number:,}"
    earlier = f"The first difference was at generation {number:,}"
    ours, theirs = (grid_at(world, start) for world in replay.worlds)
    if (ours - theirs).is_empty and (theirs - ours).is_empty:
        return "same", "equal again", f"They are equal again. {earlier}"
    return "difference", "already differ", f"They already differ. {earlier}"


def _first_frame_that_differs(replay: Replay, start: int) -> Mark | None:
    rest = replace(replay, numbers=replay.numbers[start:])
    for number, ours, theirs in zip(rest.numbers, *map(rest.grids, rest.worlds), strict=True):
        if replay.region:  # Cropping first spares comparing the whole of two huge worlds.
            ours, theirs = ours.cropped(replay.region), theirs.cropped(replay.region)
        if places := _places(replay, ours - theirs) + _places(replay, theirs - ours):
            words = f"First frame that differs, at generation {number:,}"
            return Mark(_frame(replay, number), "difference", "differs here", words, places)
    return None


def _frame(replay: Replay, number: int) -> int:
    """A mark between two frames goes to the later one, which is the first to show its effect."""
    return len(range(replay.numbers[0], number, replay.numbers.step))


def _generation(replay: Replay, world: World, number: int) -> str:
    return f"generation {number:,}" + (f" of {world.name}" if replay.against else "")


def _places(replay: Replay, cells: Grid) -> tuple[Region, ...]:
    shown = cells.cropped(replay.region) if replay.region else cells
    if shown.bounds and shown.population > _MOST_RINGS:
        return (shown.bounds,)
    return tuple(Region(x, y, 1, 1) for x, y in shown)
