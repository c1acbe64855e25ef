"""Putting a tag on a generation, and taking it off."""

from lifestore.errors import InputError
from lifestore.history import names
from lifestore.storage import tags
from lifestore.storage.timeline import Timeline


def add(timeline: Timeline, label: str, generation: int) -> None:
    label = names.checked_label(label)
    with timeline.rows.database.writing():
        timeline.rows.tip()  # This refuses if a repair has lost the generation meanwhile.
        own = tags.own(timeline.rows)
        if label in own and own[label] != generation:
            raise InputError(f"{label!r} already names generation {own[label]:,}. Delete it first.")
        tags.replace_all(timeline.rows, own | {label: generation})


def remove(timeline: Timeline, label: str) -> None:
    was_own = tags.remove(timeline.rows, names.normalised(label))
    if not was_own:
        timeline.check_tag(label)
        raise InputError(f"The tag {label!r} is inherited. Delete it from the world that has it.")
