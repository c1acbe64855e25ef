"""Generations and diffs in the formats that other tools read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import BinaryIO, NoReturn, SupportsIndex

import numpy as np

from lifestore.display.framing import frame_around_ash
from lifestore.display.look import Look
from lifestore.engine import CONWAY, Area, Edges, Region, arrays, transforms
from lifestore.engine.grid import check_plain, region_in, surface_of
from lifestore.engine.surfaces import Surface
from lifestore.errors import Advice, Call, InputError, Keyword, LimitError
from lifestore.formats import json_output, picture, plaintext, rle_writing
from lifestore.formats.files import File, check_not_cells, ending_of, replacing
from lifestore.formats.golly_worlds import is_shown_inverted
from lifestore.formats.parsing import State, as_pattern
from lifestore.formats.picture import MAX_PICTURE_CELLS
from lifestore.formats.rle_writing import GOLLY_REACH, suits_golly
from lifestore.grid import Diff, Grid, cropped_diff, diff_frame
from lifestore.history.origin import Origin
from lifestore.queries.generation import Generation, origin_of
from lifestore.text import figure
from lifestore.worlds.world import World

# A diff of a larger frame is listed and not drawn.
_LARGEST_DRAWN_DIFF = 1_000_000

Subject = Grid | Generation | Diff


class Format(StrEnum):
    TEXT = "text"
    RLE = "rle"
    MC = "mc"
    CELLS = "cells"
    JSON = "json"
    PNG = "png"
    APGCODE = "apgcode"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"{value!r} is not a format. Use {', '.join(cls)}.")

    @classmethod
    def of(cls, file: File) -> "Format":
        """The format that a file's ending stands for."""
        ending = ending_of(file)
        if ending in ("", "txt"):
            return cls.TEXT
        if ending in ("gif", "html"):
            raise InputError(
                f"A .{ending} is of many generations.", Advice("{} writes one.", Call.SAVE_REPLAY)
            )
        if ending not in list(cls):
            use = "Use .txt, .rle, .mc, .cells, .json or .png"
            raise InputError(
                f"The ending .{ending} names no format.",
                Advice(f"{use}, or give {{}}.", Keyword("format"), otherwise=Advice(f"{use}.")),
            )
        return cls(ending)


def _as_subject(given: State | Diff) -> Subject:
    if isinstance(given, Subject):
        return given
    return given.latest if isinstance(given, World) else as_pattern(given).place()


def render(
    subject: State | Diff, format: Format | str = Format.TEXT, region: Area | None = None
) -> str:
    """Any cells, or a diff, as text in any format but PNG."""
    return "".join(_as_text(_as_subject(subject), Format(format), region))


def save(
    subject: State | Diff,
    file: File,
    format: Format | str | None = None,
    region: Area | None = None,
    *,
    cell: SupportsIndex | None = None,
    grid: bool = False,
    colors: str | Sequence[str] | None = None,
    legend: tuple[str, str] = ("born", "died"),
) -> None:
    """Write any cells, or a diff, by default in the format of the file's ending."""
    check_not_cells(file)
    format = Format.of(file) if format is None else Format(format)
    look = Look(cell, grid, colors)
    look.check(format)
    if not (isinstance(legend, tuple | list) and len(legend) == 2):
        raise InputError(f"A legend is two labels, such as ('born', 'died'), but got {legend!r}.")
    subject = _as_subject(subject)
    with replacing(file) as stream:
        if format is Format.PNG:
            _write_png(stream, subject, region, look, legend)
        else:
            stream.writelines(text.encode() for text in _as_text(subject, format, region))


def _write_png(
    stream: BinaryIO, subject: Subject, region: Area | None, look: Look, legend: tuple[str, str]
) -> None:
    from lifestore.display import images
    from lifestore.formats import png_notes

    cells = subject.grid if isinstance(subject, Generation) else subject
    frame = _frame(cells, region)
    if region is None and images.is_open(cells):
        ash = frame_around_ash(subject) if isinstance(subject, Generation) else None
        frame = images.with_margin(ash or frame)
    largest = images.longest_png_side(frame)
    image = images.image_of(cells, frame, look, largest)
    notes = None
    if isinstance(cells, Grid):
        # Notes inside the file let it be read back as the same cells, rule and edges.
        kept = cells.cropped(frame) if region else cells
        is_scaled = images.scale_of(frame, look, largest) > 1
        notes = png_notes.chunks(kept, image, frame, images.alive_and_dead(look), is_scaled)
    elif not look.is_bare:
        from lifestore.display.sheets import with_legend

        image = with_legend(image, look, *legend)
    image.save(stream, "png", compress_level=3, pnginfo=notes)


def caveat(grid: Grid, format: Format, region: Region | None) -> str | None:
    """A notice, if whoever reads a file in this format would get another world."""
    if format is Format.RLE and not suits_golly(grid.cropped(region) if region else grid):
        return (
            f"Golly cannot be relied on to read this right: its limits are {2 * GOLLY_REACH:,} "
            f"cells a side, and {GOLLY_REACH:,} from 0,0."
        )
    if format is Format.MC and grid.size and not suits_golly(grid):
        return f"Golly will shrink this world: its limit is {2 * GOLLY_REACH:,} cells a side."
    if format in (Format.RLE, Format.MC) and grid.edges is Edges.CYLINDER:
        return "Golly has no finite cylinder, so it will give this one dead edges."
    if format in (Format.RLE, Format.MC) and is_shown_inverted(grid.rule):
        return "The file holds the cells inverted, as Golly shows them under this B0 rule."
    if format is Format.MC and grid.rule.has_b0:
        return "Golly cannot open macrocell under this B0 rule. Write RLE for it instead."
    if format is Format.APGCODE and grid.rule != CONWAY:
        return f"An apgcode does not give the rule, which is {grid.rule}."
    if format in (Format.TEXT, Format.CELLS) and (lost := _settings_dropped(grid, format, region)):
        return (
            f"The {format} format drops this world's {' and '.join(lost)}. RLE and JSON keep all."
        )
    return None


def _settings_dropped(grid: Grid, format: Format, region: Region | None) -> list[str]:
    """What a reader would get wrong, since these formats hold only cells."""
    assumed_edges = Edges.WRAP if format is Format.TEXT else Edges.OPEN
    lost = {
        "rule": grid.rule != CONWAY,
        "edges": surface_of(grid) != Surface(assumed_edges),
        "position": (region or grid.frame).corner != (0, 0),
    }
    return [what for what, is_lost in lost.items() if is_lost]


def _frame(subject: Grid | Diff, region: Area | None) -> Region:
    if region is None:
        return subject.frame if isinstance(subject, Grid) else diff_frame(subject)
    return region_in(subject, region) if isinstance(subject, Grid) else Region.of(region)


def _as_text(subject: Subject, format: Format, region: Area | None) -> Iterator[str]:
    """The text of a file, piece by piece, so that a large one need not be held whole."""
    if format is Format.PNG:
        raise InputError("PNG is not text. Write it to a file.")
    region = None if region is None else Region.of(region)
    if isinstance(subject, Diff):
        shown = cropped_diff(subject, region) if region else subject
        return _diff_as_text(shown, format, _frame(subject, region))
    if isinstance(subject, Grid):  # It is written as generation 0 of a world with no name.
        subject = Generation("", 0, subject)
    grid = subject.grid.cropped(region) if region else subject.grid
    origin = _heading(subject, region) if subject.world else Origin()
    if format not in (Format.MC, Format.APGCODE) and _frame(grid, region).area > MAX_PICTURE_CELLS:
        arrays.check_listable(grid)  # Before anything is written.
    if format is Format.TEXT:
        return picture.write(grid, _frame(grid, region), subject.symbols)
    if format is Format.CELLS:
        return plaintext.write(grid, _frame(grid, region), origin)
    if format is Format.RLE:
        return rle_writing.write(grid, origin)
    if format is Format.MC:
        from lifestore.formats import macrocell

        return macrocell.write(grid, origin)
    if format is Format.APGCODE:
        return iter([_apgcode(transforms.region_alone(grid, region)) + "\n"])
    place = {"world": subject.world, "generation": subject.number}
    figures = {"population": grid.population, "edited": subject.edited}
    return json_output.write(place | json_output.setting_of(grid) | figures | {"cells": grid})


def _apgcode(grid: Grid) -> str:
    """The cells' apgcode, or an error that says why they have none."""
    from lifestore.analysis.fate.identity import identify
    from lifestore.analysis.fate.look_ahead import OBJECT_KINDS, Kind

    if grid.rule.has_b0:
        check_plain(grid, "An apgcode")
    fate = grid.fate()
    found = identify(grid, fate)
    if found.apgcode and len(fate.sources) <= 1:
        return found.apgcode
    if found.kind is Kind.EMPTY:
        why = "no cell is alive"
    elif not grid.rule.is_isotropic:
        why = "a code stands for every orientation, and this rule tells them apart"
    elif found.kind is Kind.SETTLES:
        why = f"they are not one object, but change until {found.lifespan:,} generations later"
    elif found.kind is Kind.GROWS:
        why = "they grow for ever, and not as one gun or puffer that has a code"
    elif found.kind not in OBJECT_KINDS:
        why = f"they are not seen to repeat within {fate.generation:,} generations"
    elif grid.size:
        why = "they are not seen to repeat in the same way without this world's edges"
    else:
        why = f"their period of {found.period:,} is too long"
    raise InputError(f"These cells have no apgcode: {why}.")


def _heading(generation: Generation, region: Region | None) -> Origin:
    """A file's name and comments.

    The comments of the pattern that the world started from may no longer be true, after steps,
    edits or cropping. So they are marked as being about the start.
    """
    start = origin_of(generation)
    what = f"Generation {generation.number}"
    if start.name:
        what += f" of a world that started from {start.name}"
    if region:
        what += f", only the region {region}"
    comments = what, *(f"About its start: {comment}" for comment in start.comments)
    return replace(start, name=generation.world, comments=comments)


def is_listable(diff: Diff) -> bool:
    """Whether its births and deaths are few enough to be written one by one."""
    return arrays.is_listable(diff.born) and arrays.is_listable(diff.died)


def _check_listable(diff: Diff) -> None:
    """Refuse before anything is written, and not after the births."""
    if not is_listable(diff):
        raise LimitError(
            f"{figure(diff.born.population + diff.died.population)} cells differ, which are too "
            "many to list.",
            Advice("Take a part with {}. A picture (.png) can show the whole.", Keyword("region")),
        )


def _diff_as_text(diff: Diff, format: Format, frame: Region) -> Iterator[str]:
    if format is Format.JSON:
        _check_listable(diff)
        yield from json_output.write({"born": diff.born, "died": diff.died})
    elif format is not Format.TEXT:
        raise InputError(f"A diff can be text, json or png, but not {format}.")
    elif frame.area > _LARGEST_DRAWN_DIFF:
        _check_listable(diff)
        for sign, grid in ("+", diff.born), ("-", diff.died):
            for x, y in arrays.positions(grid):
                yield "".join(map(f"{sign} {{}},{{}}\n".format, x.tolist(), y.tolist()))
    else:
        later, earlier = diff.born | diff.unchanged, diff.died | diff.unchanged
        states = arrays.counts(later, frame) + 2 * arrays.counts(earlier, frame)
        signs = np.frombuffer(b".+-*", np.uint8)  # Dead, born, died, and alive in both.
        yield "".join(row.tobytes().decode() + "\n" for row in signs[states])
