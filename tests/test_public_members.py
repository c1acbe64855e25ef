"""Nothing is public but what the manual describes."""

import dataclasses
import re
from enum import Enum

import pytest
from support import CHECKOUT

import lifestore

EXPORTED = [getattr(lifestore, name) for name in lifestore.__all__]
CLASSES = [each for each in EXPORTED if isinstance(each, type) and not issubclass(each, Enum)]

# The package's own helpers that still look public. Nothing may be added here.
NOT_YET_PRIVATE = {
    "Cycle": "end",
    "Divergence": "highs",
    "Explanation": "edit is_flipped",
    "Fate": "decomposition growth sources trend",
    "Location": "of",
    "Region": "area around corner grown holds joined of overlaps scale_to_fit size snapped",
    "Rule": "has_b0 is_isotropic is_totalistic neighbourhood outcomes",
    "Size": "of",
    "Summary": "highs",
    "Tally": "label population shape",
}


def page(name):
    return (CHECKOUT / "docs" / name).read_text(encoding="utf-8")


def passages():
    """The reference's paragraphs and table rows. A row comes with the words above its table."""
    introduction = ""
    for block in page("python.md").partition("# Reference")[2].split("\n\n"):
        if block.startswith("|"):
            heading, _, *rows = block.splitlines()
            yield from (f"{introduction} {heading} {row}" for row in rows)
        else:
            yield (introduction := block)


def with_linked_fields(passage):
    """A passage may leave its fields to a section on the JSON that has the same ones."""
    linked = re.findall(r"scripting\.md#(\w+)", passage)
    sections = re.split(r"(?m)^#+ ", page("scripting.md"))
    return passage + "".join(each for each in sections if each.partition("\n")[0].lower() in linked)


def own_classes(kind):
    return [each for each in kind.__mro__ if each.__module__.startswith("lifestore")]


def described_members(kind):
    names = "|".join(each.__name__ for each in own_classes(kind))
    about_it = (
        each for each in passages() if re.search(rf"`({names})\b|`({names.lower()})\.", each)
    )
    code = re.findall("`([^`]+)`", " ".join(map(with_linked_fields, about_it)))
    return set(re.findall(r"\w+", " ".join(code)))


def public_members(kind):
    names = {name for each in own_classes(kind) for name in vars(each)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    return {name for name in names if not name.startswith("_")}


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_every_public_member_is_in_the_manual(kind):
    known = set(NOT_YET_PRIVATE.get(kind.__name__, "").split())
    assert public_members(kind) - described_members(kind) - known == set()
