"""Tags: names for generations. A fork has its ancestors', as far as it shares their history."""

from lifestore.errors import InputError, NotFoundError, suggestion
from lifestore.history import names
from lifestore.storage import tags
from lifestore.worlds.timeline import Timeline


def tags_of(timeline: Timeline) -> dict[str, int]:
    """Each label with its generation, earliest first. A fork's own hide those that it inherits."""
    found: dict[str, int] = {}
    for share in timeline.shares():
        own = tags.own(timeline.rows_of(share.world))
        found = {label: number for label, number in own.items() if number <= share.last} | found
    return dict(sorted(found.items(), key=lambda pair: pair[::-1]))


def generation_of(timeline: Timeline, label: str) -> int:
    if (label := names.normalised(label)) not in (known := tags_of(timeline)):
        raise NotFoundError(
            f"{timeline.rows.name!r} has no tag {label!r}.{suggestion(label, known)}"
        )
    return known[label]


def add(timeline: Timeline, label: str, generation: int) -> None:
    label = names.checked_label(label)
    with timeline.rows.database.writing():
        own = tags.own(timeline.rows)
        if own.setdefault(label, generation) != generation:
            raise InputError(f"{label!r} already names generation {own[label]:,}. Delete it first.")
        tags.replace_all(timeline.rows, own)


def remove(timeline: Timeline, label: str) -> None:
    with timeline.rows.database.writing():
        own = tags.own(timeline.rows)
        if own.pop(names.normalised(label), None) is None:
            generation_of(timeline, label)
            raise InputError(
                f"The tag {label!r} is inherited. Delete it from the world that has it."
            )
        tags.replace_all(timeline.rows, own)
