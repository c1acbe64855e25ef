"""Generations as people type them: a number such as 1,000, a tag, or `WORLD@GEN`."""

import re

from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import InputError
from lifestore.history.names import NUMBER_LIKE
from lifestore.text import typed_number

Reference = tuple[str | None, int | str | None]
"""A world's name, and a generation's number or tag. None stands for the current or the latest."""


def parse_count(text: str, least: int = 0) -> int:
    """A whole number, such as 1000, 1,000, 1_000, 1e3 or 10^3."""
    count = typed_number(text)
    if count is not None and least <= count <= MAX_GENERATION:
        return count
    raise InputError(f"expected a whole number from {least} to 10^18, not {text!r}.")


def parse_generation(text: str) -> int | str:
    if not text.strip():
        raise InputError("expected a generation's number or a tag, but it is empty.")
    return parse_count(text) if re.fullmatch(NUMBER_LIKE, text.strip()) else text


def parse_reference(text: str) -> Reference:
    name, _, generation = text.partition("@")
    return name or None, parse_generation(generation)
