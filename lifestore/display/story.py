"""An object's story in words, and the part of history that shows its birth."""

from collections.abc import Iterator

from lifestore.analysis.fate.census import in_words
from lifestore.analysis.objects.placed_objects import PlacedObject
from lifestore.engine import Grid, Region
from lifestore.queries.blame.stories import Story
from lifestore.text import listed

# A replay of a birth goes back to the parents that ended within so many generations of it.
_LONGEST_REACTION, _LEAD, _MARGIN = 100, 16, 12


def story_lines(story: Story, most_parents: int) -> list[str]:
    """The first says what it is, without a capital. Parents are indented."""
    lines = [f"{_what(story)}."]
    if story.period and not story.since:
        lines.append("It has been there since the start.")
    else:
        born = f"It was born in generation {story.since:,} at {story.birthplace.corner}"
        causes = list(_causes(story, most_parents, "  "))
        if story.period:
            lines.append(f"{born}, from:" if causes else f"{born}.")
        elif causes:
            lines.append("That came from:")
        lines += causes
    return [*lines, _end(story)] if story.period else lines


def _name(found: PlacedObject) -> str:
    return in_words(1, found.label) if found.period else "a reaction"


def _what(found: PlacedObject) -> str:
    if not found.period:
        return f"a cluster at {found.region.corner} that is no object"
    heading = f" heading {found.heading}" if found.heading else ""
    return f"{_name(found)}{heading} at {found.region.corner}"


def _causes(story: Story, most: int, indent: str) -> Iterator[str]:
    parents = story.parents or []
    for parent in parents[:most]:
        if parent.until is None or parent.until >= story.since:
            yield f"{indent}- {_what(parent)}, which was close by and unharmed"
        else:
            yield f"{indent}- {_what(parent)}, in generations {parent.since:,} to {parent.until:,}"
        yield from _causes(parent, -(-most // 2), f"{indent}  ")
    if more := parents[most:]:
        yield f"{indent}- {len(more):,} more, back to generation {more[-1].generation:,}"
    if edits := [f"{edit:,}" for edit in story.edits or ()]:
        some = edits[:most] + [f"{len(edits) - most:,} more"] * (len(edits) > most)
        which = "edits of generations" if edits[1:] else "edit of generation"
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
    return f"{lasts}, and then meets {listed([*dict.fromkeys(met)]) or 'the edge of the world'}."


def birth_replay_range(story: Story, like: Grid, latest: int) -> tuple[int, int, Region | None]:
    """The first and last generation of a replay, and its region unless that is the whole world."""
    recent = [p for p in story.parents or () if story.since - p.generation <= _LONGEST_REACTION]
    first = min([story.since - _LEAD, *(parent.generation for parent in recent)]) - _LEAD
    last = story.since + max(_LEAD, story.period or 0)
    region = story.birthplace
    for parent in recent:
        region = region.joined(parent.region)
    return max(first, 0), min(last, latest), _within(like, region)


def _within(like: Grid, region: Region) -> Region | None:
    """A region with a margin, as far as that fits. None if it lies across a wrapping edge."""
    x, y, width, height = region.grown(_MARGIN)
    if not like.size:
        return Region(x, y, width, height)
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, like.size.width), min(y + height, like.size.height)
    inside = Region(left, top, right - left, bottom - top)
    return inside if inside.holds(region) and inside != like.frame else None
