"""An object's story in words, and the part of history that shows its birth."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lifestore.analysis.fate.census import in_words
from lifestore.analysis.objects.placed_objects import PlacedObject
from lifestore.engine import Grid, Region
from lifestore.queries.blame.stories import Story
from lifestore.text import listed

# A replay of a birth goes back to the parents that took part within so many generations of it.
_LONGEST_REACTION = 100
# It adds so many generations before and after the action, and so many cells around it.
_EXTRA_GENERATIONS = 16
_MARGIN = 12
# A machine is left out if it is so large or so far off that the birth would be too small to see.
_WIDEST_WITH_A_MACHINE = 80
# The parents that are not listed are counted by kind, up to so many kinds.
_MOST_KINDS = 3


def story_lines(story: Story, most_parents: int) -> list[str]:
    """An object's story, line by line. The first says what it is, and has no capital letter.

    Its parents are the objects and machines that it came from. They are listed with an indent.
    """
    lines = [f"{_what(story)}."]
    if story.period and story.since == 0:
        return [*lines, "It has been there since the start.", _end(story)]
    if not story.period:  # Cells that are no object have no birth or end to tell of.
        causes = list(_causes(story, most_parents, "  "))
        return [*lines, "That came from:", *causes] if causes else lines
    born = f"It was born in generation {story.since:,} at {story.birthplace.corner}"
    if gun := _gun_around_the_others(story):
        born += f", inside {_what(gun)}"
        story = replace(story, parents=(story.parents or [])[1:])
    causes = list(_causes(story, most_parents, "  "))
    return [*lines, f"{born}, from:" if causes else f"{born}.", *causes, _end(story)]


def _gun_around_the_others(story: Story) -> Story | None:
    """The first parent, if it is a gun of which the others are the working parts."""
    first, *others = story.parents or [story]
    holds_them = all(first.region.grown(_MARGIN).holds(other.region) for other in others)
    return first if first.source == "gun" and others and holds_them else None


def _name(found: PlacedObject) -> str:
    return in_words(1, found.label) if found.period else "a reaction"


def _what(found: PlacedObject) -> str:
    if not found.period:
        return f"a cluster at {found.region.corner} that is no object"
    is_named_machine = isinstance(found, Story) and found.source and found.name
    period = f" (period {found.period})" if is_named_machine else ""
    heading = f" heading {found.heading}" if found.heading else ""
    return f"{_name(found)}{period}{heading} at {found.region.corner}"


def _causes(story: Story, most: int, indent: str) -> Iterator[str]:
    """At most `most` parents, and under each of them, half as many of its own."""
    parents, edits = story.parents or [], story.edits or []
    for parent in parents[:most]:
        yield f"{indent}- {_what(parent)}, {_when(parent, story)}"
        if parent.source and parent.since in edits:  # That line has told of this edit.
            edits = [edit for edit in edits if edit != parent.since]
        else:
            yield from _causes(parent, (most + 1) // 2, f"{indent}  ")
    if more := parents[most:]:
        earliest = more[-1].generation
        yield f"{indent}- {len(more):,} more, back to generation {earliest:,}: {_kinds(more)}"
    if edits:
        some = [f"{edit:,}" for edit in edits[:most]]
        if len(edits) > most:
            some.append(f"{len(edits) - most:,} more")
        which = "edits of generations" if len(edits) > 1 else "edit of generation"
        yield f"{indent}- the {which} {listed(some)}"
    if story.start:
        yield f"{indent}- cells of generation 0 that formed no object"


def _when(parent: Story, child: Story) -> str:
    if parent.source:
        since = f"generation {parent.since:,}" if parent.since else "the start"
        if parent.since in (child.edits or ()):
            since = f"the edit of {since}"
        if parent.until is None:
            return f"which has run since {since}"
        return f"which ran from {since} to generation {parent.until:,}"
    if parent.until is None or parent.until >= child.since:
        return f"which took part in generation {parent.generation:,} and was unharmed"
    if parent.heading and parent.generation < parent.until:
        return f"which took part in generation {parent.generation:,} and flew on"
    return f"in generations {parent.since:,} to {parent.until:,}"


def _kinds(parents: list[Story]) -> str:
    """Such as "9 blocks, 4 blinkers, a glider and 2 others"."""
    counts = Counter(parent.label for parent in parents).most_common()
    shown = counts if len(counts) <= _MOST_KINDS + 1 else counts[:_MOST_KINDS]
    words = [in_words(count, label) for label, count in shown]
    if others := len(parents) - sum(count for _, count in shown):
        words.append(f"{others:,} others")
    return listed(words)


def _end(story: Story) -> str:
    met = [_what(other) if other.period else _name(other) for other in story.ended_by]
    others = listed(list(dict.fromkeys(met)))
    if story.until is None:
        will_meet = f", and will meet {others}" if others else ""
        return f"It lasts to the latest generation{will_meet}."
    lasts = f"It lasts to generation {story.until:,}"
    if story.is_ended_by_edit:
        return f"{lasts}, and is ended by the edit of generation {story.until + 1:,}."
    return f"{lasts}, and then meets {others or 'the edge of the world'}."


def birth_replay_range(story: Story, grid: Grid, latest: int) -> tuple[int, int, Region | None]:
    """The first and last generation of a replay, and its region unless that is the whole world."""
    parents = story.parents or []
    recent = [each for each in parents if story.since - each.generation <= _LONGEST_REACTION]
    action_begins = min([story.since - _EXTRA_GENERATIONS, *(each.generation for each in recent)])
    first = action_begins - _EXTRA_GENERATIONS
    last = story.since + max(_EXTRA_GENERATIONS, story.period or 0)
    region = story.birthplace
    for parent in recent:
        fits = max(story.birthplace.joined(parent.region).size) <= _WIDEST_WITH_A_MACHINE
        if fits or not parent.source:
            region = region.joined(parent.region)
    return max(first, 0), min(last, latest), _with_margin(grid, region)


def _with_margin(grid: Grid, region: Region) -> Region | None:
    """Add a margin, as far as the world allows.

    None stands for the whole world: the result fills it, or the region crosses a wrapping edge.
    """
    x, y, width, height = region.grown(_MARGIN)
    if not grid.size:
        return Region(x, y, width, height)
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, grid.size.width), min(y + height, grid.size.height)
    inside = Region(left, top, right - left, bottom - top)
    return inside if inside.holds(region) and inside != grid.frame else None
