"""The marks on a page's timeline: edits, forks, tags, and where two worlds part."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lifestore.display.replay import Replay
from lifestore.engine import Grid, Region
from lifestore.history.events import Edited, Forked
from lifestore.queries.diverge import first_difference
from lifestore.queries.log import edit_in_words, kind_and_details
from lifestore.storage.reader import Reader
from lifestore.worlds.world import World, reader_of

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
    marks = list(_comparison(replay))
    for world in replay.worlds:
        marks += [*_forks(replay, world), *_edits(replay, world), *_tags(replay, world)]
    return sorted(marks, key=lambda mark: mark.frame)


def forked_from(world: World) -> str | None:
    timeline = reader_of(world).timeline
    fork = timeline.rows.opening
    if not isinstance(fork, Forked):
        return None
    return f"forked from {timeline.rows_of(fork.parent).name} at {fork.generation:,}"


def _forks(replay: Replay, world: World) -> Iterator[Mark]:
    """The world's own fork, and those of its ancestors that lie in its history."""
    reader = reader_of(world)
    timeline = reader.timeline
    for ancestor in timeline.ancestor_ranges(replay.numbers[-1]):
        rows = timeline.rows_of(ancestor.world)
        fork = rows.opening
        if isinstance(fork, Forked) and replay.numbers[0] <= fork.generation <= ancestor.last:
            parent = Reader(timeline.rows_of(fork.parent), reader.stepper)
            number = fork.generation
            words = f"{rows.name} was forked from {parent.rows.name} at generation {number:,}"
            places: tuple[Region, ...] = ()
            if fork.edit:
                words += f": {_in_words(world, fork.edit)}"
                # The fork's own flips count from the generation before, and so hold a step too.
                places = _places(replay, reader.grid(number) ^ parent.grid(number))
            yield Mark(_frame(replay, number), "edit", "fork", words, places)


def _edits(replay: Replay, world: World) -> Iterator[Mark]:
    timeline = reader_of(world).timeline
    for number in timeline.edits(replay.numbers[0], replay.numbers[-1]):
        edit = timeline.event_range(number).entry.event
        if isinstance(edit, Edited):
            words = f"Edited at {_generation(replay, world, number)}: {_in_words(world, edit)}"
            places = _places(replay, edit.flips.unpacked())
            yield Mark(_frame(replay, number), "edit", "edit", words, places)


def _in_words(world: World, edit: Edited) -> str:
    _, details = kind_and_details(reader_of(world).timeline, edit)
    return ", ".join(edit_in_words(details))


def _tags(replay: Replay, world: World) -> Iterator[Mark]:
    for tag, number in reader_of(world).timeline.tags().items():
        if replay.numbers[0] <= number <= replay.numbers[-1]:
            words = f"Tagged “{tag}” at {_generation(replay, world, number)}"
            yield Mark(_frame(replay, number), "tag", tag, words)


def _comparison(replay: Replay) -> Iterator[Mark]:
    """Where the worlds first differ, even if that is outside the page, or that they do not."""
    if replay.against is None:
        return
    last_shared = replay.world.shared_generations(replay.against)[-1]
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
    elif not seen or seen.frame > frame:
        words = f"First difference at generation {number:,}, which this frame does not show"
        yield Mark(frame, "difference", "first difference", words)
        yield from [seen] if seen else []
    elif number < replay.numbers[0]:
        words = f"They already differ. The first difference was at generation {number:,}"
        yield seen._replace(label="already differ", description=words)
    else:
        words = f"First difference at generation {number:,}"
        yield seen._replace(label="first difference", description=words)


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
