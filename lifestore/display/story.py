"""An object's story in words, and the part of history that shows its birth."""

from collections.abc import Iterator

from lifestore.analysis.fate.census import in_words
from lifestore.analysis.objects.placed_objects import PlacedObject
from lifestore.engine import Grid, Region
from lifestore.queries.blame.stories import Story
from lifestore.text import listed

# A replay of a birth goes back to the parents that ended within so many generations of it.
_LONGEST_REACTION = 100
# It adds so many generations before and after the action, and so many cells around it.
_EXTRA_GENERATIONS = 16
_MARGIN = 12


def story_lines(story: Story, most_parents: int) -> list[str]:
    """An object's story, line by line. The first says what it is, and has no capital letter.

    Its parents are the objects and reactions that it came from. They are listed with an indent.
    """
    lines = [f"{_what(story)}."]
    if story.period and story.since == 0:
        return [*lines, "It has been there since the start.", _end(story)]
    causes = list(_causes(story, most_parents, "  "))
    if not story.period:  # Cells that are no object have no birth or end to tell of.
        return [*lines, "That came from:", *causes] if causes else lines
    born = f"It was born in generation {story.since:,} at {story.birthplace.corner}"
    return [*lines, f"{born}, from:" if causes else f"{born}.", *causes, _end(story)]


def _name(found: PlacedObject) -> str:
    return in_words(1, found.label) if found.period else "a reaction"


def _what(found: PlacedObject) -> str:
    if not found.period:
        return f"a cluster at {found.region.corner} that is no object"
    heading = f" heading {found.heading}" if found.heading else ""
    return f"{_name(found)}{heading} at {found.region.corner}"


def _causes(story: Story, most: int, indent: str) -> Iterator[str]:
    """At most `most` parents, and under each of them, half as many of its own."""
    parents = story.parents or []
    for parent in parents[:most]:
        if parent.until is None or parent.until >= story.since:
            yield f"{indent}- {_what(parent)}, which was close by and unharmed"
        else:
            yield f"{indent}- {_what(parent)}, in generations {parent.since:,} to {parent.until:,}"
        yield from _causes(parent, (most + 1) // 2, f"{indent}  ")
    if more := parents[most:]:
        yield f"{indent}- {len(more):,} more, back to generation {more[-1].generation:,}"
    if edits := [f"{edit:,}" for edit in story.edits or ()]:
        some = edits[:most]
        if len(edits) > most:
            some.append(f"{len(edits) - most:,} more")
        which = "edits of generations" if len(edits) > 1 else "edit of generation"
        yield f"{indent}- the {which} {listed(some)}"
    if story.start:
        yield f"{indent}- cells of generation 0 that formed no object"


def _end(story: Story) -> str:
    if story.until is None:
        return "It lasts to the latest generation."
    lasts = f"It lasts to generation {story.until:,}"
    if story.is_ended_by_edit:
        return f"{lasts}, and is ended by the edit of generation {story.until + 1:,}."
    met = [_what(other) if other.period else _name(other) for other in story.ended_by]
    distinct = list(dict.fromkeys(met))
    return f"{lasts}, and then meets {listed(distinct) or 'the edge of the world'}."


def birth_replay_range(story: Story, grid: Grid, latest: int) -> tuple[int, int, Region | None]:
    """The first and last generation of a replay, and its region unless that is the whole world."""
    parents = story.parents or []
    recent = [each for each in parents if story.since - each.generation <= _LONGEST_REACTION]
    action_begins = min([story.since - _EXTRA_GENERATIONS, *(each.generation for each in recent)])
    first = action_begins - _EXTRA_GENERATIONS
    last = story.since + max(_EXTRA_GENERATIONS, story.period or 0)
    region = story.birthplace
    for parent in recent:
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
