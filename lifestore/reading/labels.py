"""The generations that tags name. A fork has its ancestors', as far as it shares their history."""

from lifestore.errors import NotFoundError
from lifestore.history import names
from lifestore.reading.timeline import Timeline
from lifestore.storage import tags
from lifestore.text import suggestion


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
