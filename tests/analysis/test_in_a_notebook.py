"""What a notebook shows of a fate, an identity and a census."""

import re

from lifestore import builtin_pattern


def words(result):
    return re.sub(r"(<[^>]*>)+", "|", result._repr_html_())


def test_a_fate_an_identity_and_a_census_show_as_tables():
    glider, pentomino = (builtin_pattern(name).place() for name in ("glider", "r-pentomino"))
    census = pentomino.census()
    assert "|lifespan|1103|" in words(pentomino.fate())
    assert "|speed|c/4 diagonal|" in words(glider.identify())
    assert "|xs4_33|Block|8|" in words(census)
    assert "|count|8|" in words(census.objects[0])
    assert census._repr_html_().count("<img") == len(census.objects)
