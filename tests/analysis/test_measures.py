"""Mod, symmetry, strict volatility and the range of rules, each against its plain definition."""

import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import by_apgcode
from reference import history

from lifestore import Grid, Rule, builtin_pattern

SMALL_OBJECTS = [code for code in by_apgcode() if re.fullmatch(r"x[pq]\d\d?_\w{,30}", code)]
LETTERS = ["", "ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce", ""]


def shape(cells):
    left, top = (min(axis) for axis in zip(*cells, strict=True))
    return frozenset((x - left, y - top) for x, y in cells)


def images(cells):
    for swaps, across, down in product((False, True), (1, -1), (1, -1)):
        yield shape({(across * y, down * x) if swaps else (across * x, down * y) for x, y in cells})


@pytest.mark.parametrize(
    ("name", "symmetry"),
    [
        ("eater", "C1"),
        ("snake", "C2_4"),
        ("integral-sign", "C2_1"),
        ("aircraft-carrier", "C2_2"),
        ("galaxy", "C4_1"),
        ("quad", "C4_4"),
        ("hat", "D2_+1"),
        ("copperhead", "D2_+2"),
        ("boat", "D2_x"),
        ("blinker", "D4_+1"),
        ("beehive", "D4_+2"),
        ("table-on-table", "D4_+2"),
        ("ship", "D4_x1"),
        ("beacon", "D4_x4"),
        ("tub", "D8_1"),
        ("block", "D8_4"),
    ],
)
def test_symmetry_has_catagolues_name_in_any_orientation(name, symmetry):
    for cells in set(images(builtin_pattern(name).place())):
        assert Grid(None, cells).identify().symmetry == symmetry


@settings(max_examples=40)
@given(st.sampled_from(SMALL_OBJECTS))
def test_mod_and_strict_volatility_are_as_they_are_defined(code):
    grid = builtin_pattern(code).place()
    found = grid.identify()
    period, phases = found.period, history(set(grid), 2 * found.period)
    alike = set(images(phases[0]))
    assert found.mod == next(n for n in range(1, period + 1) if shape(phases[n]) in alike)

    def has_period(cell, n):
        return all((cell in phases[t]) == (cell in phases[t + n]) for t in range(period))

    ever = set().union(*phases)
    strict = [cell for cell in ever if not any(has_period(cell, n) for n in range(1, period))]
    expected = None if found.speed else pytest.approx(len(strict) / len(ever))
    assert found.strict_volatility == expected


def conditions(rule):
    """Those that a rule has, such as ("B", "3a")."""
    outcomes = Rule.of(rule).outcomes
    every = [
        (side, f"{count}{letter}")
        for side in "BS"
        for count, letters in enumerate(LETTERS)
        for letter in letters or [""]
        if (side, count) != ("B", 0)
    ]
    return {each: bool(outcomes[Rule.of(spelt([each])).outcomes].all()) for each in every}


def spelt(chosen):
    return "/".join(side + "".join(text for own, text in chosen if own == side) for side in "BS")


@pytest.mark.parametrize("name", ["glider", "lwss", "pulsar", "boat", "figure-eight"])
def test_an_object_runs_the_same_at_both_ends_of_its_range_and_not_just_outside(name):
    cells = builtin_pattern(name).place()
    found = cells.identify()

    def runs_the_same(rule):
        grid = Grid(None, cells, rule=rule)
        return all(set(grid.step(n)) == set(cells.step(n)) for n in range(1, found.period + 1))

    least, greatest = conditions(found.min_rule), conditions(found.max_rule)
    assert runs_the_same(found.min_rule)
    assert runs_the_same(found.max_rule)
    for each in least:
        if least[each]:
            assert not runs_the_same(spelt([c for c in least if least[c] and c != each])), each
        if not greatest[each]:
            assert not runs_the_same(spelt([c for c in least if greatest[c] or c == each])), each


def test_a_rule_without_symmetry_has_none_of_the_figures_that_rest_on_it():
    found = Grid(None, [(0, 0), (1, 0)], rule="B2/S34H").identify()
    assert (found.period, found.strict_volatility) == (2, 1)
    assert (found.mod, found.symmetry, found.min_rule) == (None, None, None)
