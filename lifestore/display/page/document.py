"""The page of a replay: its markup, styles, scripts and recording, joined into one text."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import chain
from string import Template

from lifestore.display.framing import WHOLE_WORLD_SIDE, frame_around_ash
from lifestore.display.page import limits, packed_frames
from lifestore.display.page.marks import marks_of
from lifestore.display.page.packed_frames import FrameGroup
from lifestore.display.page.ships import MOST_CELLS_STUDIED, ships_in
from lifestore.display.replay import DEFAULT_FPS, Replay, check_length
from lifestore.engine import CONWAY, Grid, Location, Region
from lifestore.engine.grid import space_and_rule, surface_of
from lifestore.queries.hand_changes import stepless_edits
from lifestore.queries.summary import peak_of
from lifestore.worlds.world import World, grid_before, reader_of

_STYLES = "theme.css", "layout.css", "timeline.css", "phones.css"
# They run as one script, in this order.
_SCRIPTS = (
    "basics.js",
    "cells.js",
    "packed_frames.js",
    "scene.js",
    "view.js",
    "track.js",
    "framing.js",
    "gestures.js",
    "board.js",
    "overlay.js",
    "playhead.js",
    "generations.js",
    "timeline.js",
    "captions.js",
    "controls.js",
    "main.js",
)
# The origin is a multiple of this, so it is 0,0 for all but the farthest cells.
_ORIGINS_APART = 1 << 40
# The legend has room for two names of this length on a phone.
_SHORT_NAME = 14
# Unless a speed is asked for, a page of few frames slows down to last about so many seconds.
_SHORTEST_PLAY = 3


def page(replay: Replay, progress: Callable[[int], None] = lambda _frames: None) -> str:
    check_length(replay.numbers, limits.MAX_FRAMES, "a page", or_region=True)
    worlds, numbers, region = replay.worlds, replay.numbers, replay.region
    described = [_described(replay, each) for each in worlds]
    starts = [each[numbers[0]].grid for each in worlds]

    # The border is drawn around a chosen region, or around worlds that have edges.
    border = region
    if region is None and all(start.size for start in starts):
        border = Region.around([start.frame for start in starts])
    # The page opens on all of a region or a small world. Otherwise it follows the main part.
    shows_whole = region is not None or (border and max(border.size) <= WHOLE_WORLD_SIDE)
    watchable_fps = min(max((len(numbers) - 1) // _SHORTEST_PLAY, 1), DEFAULT_FPS)

    origin = _origin(replay)
    recorded = _recorded(replay, origin, progress)
    bounds = Region.around([border, *(group.bounds for groups in recorded for group in groups)])
    limits.check_side(bounds)

    def on_page(part: Region | None) -> Region | None:
        return part and part._replace(x=part.x - origin.x, y=part.y - origin.y)

    # The scripts know this as `replay`. JavaScript's numbers are not exact past 2**53, so
    # generations and the origin go as text, and all positions count from the origin.
    recording = {
        "first": str(numbers[0]),
        "step": str(numbers.step),
        "origin": [str(origin.x), str(origin.y)],
        "frames": len(numbers),
        "fps": float(min(replay.fps or watchable_fps, limits.MAX_FRAMES)),
        "border": on_page(border),
        "bounds": on_page(bounds) or Region(0, 0, 1, 1),
        "ash": None if region else on_page(_ash_frame(worlds, numbers)),
        "showsWhole": bool(shows_whole),
        "mostCellsStudied": MOST_CELLS_STUDIED,
        "marks": [
            mark._asdict() | {"places": list(map(on_page, mark.places))}
            for mark in marks_of(replay)
        ],
        "worlds": [
            description
            | {
                "name": name,
                "ships": ships_in(replay, world),
                "groups": [(group.frames, group.text) for group in groups],
            }
            for world, description, name, groups in zip(
                worlds, described, _short_names(worlds), recorded, strict=True
            )
        ],
    }
    is_conway = all(start.rule == CONWAY for start in starts)
    game = "Conway's Game of Life" if is_conway else "a variant of Conway's Game of Life"
    title = " against ".join(each.name for each in worlds)
    return _filled_template(title, game, _joins(replay), recording)


def framed(html: str) -> str:
    """A page as a notebook shows it, apart from the notebook's own styles, keys and scripts."""
    return (
        f'<iframe srcdoc="{escape(html)}" sandbox="allow-scripts" title="Replay" '
        'style="width: 100%; height: 600px; border: 0"></iframe>'
    )


def _described(replay: Replay, world: World) -> dict[str, object]:
    numbers, region = replay.numbers, replay.region
    first, last = numbers[0], numbers[-1]
    limits.check_samples(lambda n: next(world.stats(n, n, region=region)).population, numbers)
    figures = world.stats(first, last, numbers.step, region=region)
    populations = limits.checked_populations((each.population for each in figures), numbers)
    peak = max(populations) if numbers.step == 1 else peak_of(reader_of(world), numbers, region)
    info = world.info()
    fork = info.forked_from and "forked from {} at {:,}".format(*info.forked_from)
    blank = Grid(info.size, edges=info.surface or info.edges, rule=info.rule)
    setting = space_and_rule(blank), region and f"region {region}", fork
    edges, shift, is_sideways = surface_of(blank)
    stepless = stepless_edits(reader_of(world), first + 1, last)
    return {
        "setting": ", ".join(filter(None, setting)),
        "surface": {"edges": edges, "size": info.size, "shift": shift, "isSideways": is_sideways},
        "steplessEdits": [str(edit - first) for edit in stepless],
        "populations": populations,
        "peak": peak,
    }


def _joins(replay: Replay) -> str:
    """How the edges join, where that is not plain. Worlds that differ in it are named."""
    sentences = [surface_of(each[replay.numbers[0]].grid).joins_in_words for each in replay.worlds]
    if len(set(sentences)) == 1:
        return sentences[0] or ""
    named = zip(_short_names(replay.worlds), sentences, strict=True)
    return " ".join(f"{name}: {sentence}" for name, sentence in named if sentence)


def _short_names(worlds: list[World]) -> list[str]:
    """The names for the legend. Long ones are cut down to the part in which they differ."""
    names = [world.name for world in worlds]
    ours, theirs = names[0], names[-1]
    shared = next(n for n in range(len(ours), -1, -1) if ours[:n] == theirs[:n])

    def shortened(name: str) -> str:
        start = max(min(shared - _SHORT_NAME // 2, len(name) - _SHORT_NAME), 0)
        end = start + _SHORT_NAME
        return ("…" if start else "") + name[start:end] + ("…" if end < len(name) else "")

    return list(map(shortened, names))


def _origin(replay: Replay) -> Location:
    """A round position near the cells. Frames that are plainly too wide are refused here."""
    ends = replay.numbers[0], replay.numbers[-1]
    bounds = replay.region or Region.around(
        world[number].grid.bounds for world in replay.worlds for number in ends
    )
    limits.check_side(bounds)
    corner = bounds.corner if bounds else (0, 0)
    return Location(*(round(each / _ORIGINS_APART) * _ORIGINS_APART for each in corner))


def _recorded(
    replay: Replay, origin: Location, progress: Callable[[int], None]
) -> list[list[FrameGroup]]:
    """The packed frames of each world."""
    numbers, region = replay.numbers, replay.region
    recorded: list[list[FrameGroup]] = []
    size = done = 0
    total = len(replay.worlds) * (len(numbers) + 1)
    for world in replay.worlds:
        recorded.append([])
        # The first frame's births count from the generation before it.
        grids = chain([grid_before(world, numbers[0])], replay.grids(world))
        shown = (grid.cropped(region) if region else grid for grid in grids)
        for group in packed_frames.groups(shown, origin):
            recorded[-1].append(group)
            size += len(group.text)
            done += group.frames
            limits.check_bytes(size, done / total, numbers)
            progress(len(numbers) * done // total)
    return recorded


def _ash_frame(worlds: list[World], numbers: range) -> Region | None:
    frames = [frame_around_ash(world[numbers[0]], world[numbers[-1]]) for world in worlds]
    return Region.around(frames) if all(frames) else None


def _filled_template(title: str, game: str, joins: str, recording: Mapping[str, object]) -> str:
    style, script = _read(*_STYLES), _read(*_SCRIPTS)
    allowed = f"style-src {_policy_hash(style)}; script-src {_policy_hash(script)}"
    # Names and tags are users' text. All places are filled at once, so a $ in one is not taken for
    # another place. The JSON has "<" escaped, so that none can close the script element.
    return Template(_read("page.html")).substitute(
        title=escape(title),
        game=game,
        joins=escape(joins),
        policy=f"default-src 'none'; {allowed}",
        style=style,
        script=script,
        replay=json.dumps(recording, separators=(",", ":")).replace("<", r"\u003c"),
    )


def _read(*names: str) -> str:
    return "\n".join((files(__package__) / name).read_text("utf-8") for name in names)


def _policy_hash(source: str) -> str:
    """The hash by which the page's security policy allows a style or a script."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
