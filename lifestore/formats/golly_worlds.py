"""The two ways in which Golly's files do not hold a world as it is.

Golly cannot show a plane that is full of life, so under a B0 rule it shows the cells inverted: at
odd generations or, if a full plane stays full, always. Its files hold what it shows.

It has no finite cylinder. One is written with dead edges, and a comment says what it really is.
"""

import re
from dataclasses import replace

from lifestore.engine import CONWAY, Edges, Grid, Rule, transforms
from lifestore.engine.surfaces import Surface
from lifestore.errors import InputError
from lifestore.formats.golly_syntax import CYLINDER_LINE, generation_in
from lifestore.formats.pattern import Pattern, details_of, with_details


def is_shown_inverted(rule: Rule, is_odd_generation: bool = False) -> bool:
    stays_full = bool(rule.outcomes[-1])
    return rule.has_b0 and (stays_full or is_odd_generation)


def as_golly_shows(grid: Grid) -> Grid:
    """The cells for a file that gives no generation, which Golly then takes as 0."""
    return transforms.inverted(grid) if is_shown_inverted(grid.rule) else grid


def rule_line(grid: Grid) -> str:
    """A grid's rule as Golly writes it, with a suffix if the world is finite: `B3/S23:T30,20`."""
    suffix = grid.surface or Surface(Edges.DEAD).suffix(grid.size)
    return f"{grid.rule}:{suffix}" if suffix else str(grid.rule)


def cylinder_line(grid: Grid) -> str:
    return f"{CYLINDER_LINE}\n" if grid.edges is Edges.CYLINDER else ""


def as_it_really_is(pattern: Pattern, comments: list[str]) -> Pattern:
    """A pattern that was read from one of Golly's files, with its true cells and edges."""
    stated = details_of(pattern).stated
    if CYLINDER_LINE in comments and stated.edges is Edges.DEAD:
        stated = replace(stated, edges=Edges.CYLINDER)
        pattern = with_details(pattern, stated=stated)
    try:
        rule = Rule.of(stated.rule or CONWAY)
    except InputError:  # That is refused later, unless another rule is given.
        return pattern
    is_odd = any(re.search("[13579]$", generation_in(line) or "") for line in comments)
    if not is_shown_inverted(rule, is_odd):
        return pattern
    pattern = with_details(pattern, is_inverted=True)
    if stated.size is None:  # What is alive depends on the world that it will be given.
        return pattern
    cells = pattern.place(edges=Edges.WRAP)
    return with_details(Pattern.of(cells), stated=stated)
