"""The page of a replay: its markup, styles, scripts and recording, joined into one text."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import chain
from string import Template

from lifestore.display.framing import WHOLE_WORLD_SIDE, frame_around_ash
from lifestore.display.page import limits, packed_frames
from lifestore.display.page.packed_frames import FrameGroup
from lifestore.display.replay import Replay
from lifestore.engine import CONWAY, Region
from lifestore.engine.grid import surface_of
from lifestore.queries.summary import peak_of
from lifestore.worlds.world import World, reader_of

_STYLES = "theme.css", "layout.css", "timeline.css"
# They run as one script, in this order.
_SCRIPTS = (
    "packed_frames.js",
    "view.js",
    "framing.js",
    "board.js",
    "timeline.js",
    "playhead.js",
    "main.js",
)


def page(replay: Replay, progress: Callable[[int], None] = lambda _frames: None) -> str:
    replay.check_length(limits.MAX_FRAMES, "a page", or_region=True)
    worlds, numbers, region = replay.worlds, replay.numbers, replay.region
    described = [_described(each, numbers, region) for each in worlds]
    recorded = _recorded(replay, progress)
    bounds = Region.around([group.bounds for groups in recorded for group in groups])
    firsts = [each[numbers[0]] for each in worlds]
    starts = [first.grid for first in firsts]

    # The border is drawn around a chosen region, or around worlds that have edges.
    border = region
    if region is None and all(start.size for start in starts):
        border = Region.around([start.frame for start in starts])
    # The page opens on all of a region or a small world. Otherwise it follows what lives.
    shows_whole = region is not None or (border and max(border.size) <= WHOLE_WORLD_SIDE)
    living = Region.around([frame_around_ash(first) or first.grid.bounds for first in firsts])
    home = border if shows_whole else (living or bounds or border)

    # The scripts know this as `replay`.
    recording = {
        # As text, since JavaScript's numbers are not exact past 2**53.
        "first": str(numbers[0]),
        "step": str(numbers.step),
        "frames": len(numbers),
        "fps": float(min(replay.fps, limits.MAX_FRAMES)),
        "border": border,
        "bounds": bounds,
        "home": home or Region(0, 0, 1, 1),
        "ash": None if region else _ash_frame(worlds, numbers),
        "follows": not shows_whole,
        "marks": [*_first_difference(replay), *_edits_and_tags(replay)],
        "worlds": [
            description | {"groups": [(group.frames, group.text) for group in groups]}
            for description, groups in zip(described, recorded, strict=True)
        ],
    }
    is_conway = all(start.rule == CONWAY for start in starts)
    game = "Conway's Game of Life" if is_conway else "a variant of Conway's Game of Life"
    return _filled_template(" against ".join(each.name for each in worlds), game, recording)


def framed(html: str) -> str:
    """A page as a notebook shows it, apart from the notebook's own styles, keys and scripts."""
    return (
        f'<iframe srcdoc="{escape(html)}" sandbox="allow-scripts" title="Replay" '
        'style="width: 100%; height: 600px; border: 0"></iframe>'
    )


def _described(world: World, numbers: range, region: Region | None) -> dict[str, object]:
    first, last = numbers[0], numbers[-1]
    limits.check_samples(lambda n: next(world.stats(n, n, region=region)).population, numbers)
    figures = world.stats(first, last, numbers.step, region=region)
    populations = limits.checked_populations((each.population for each in figures), numbers)
    peak = max(populations) if numbers.step == 1 else peak_of(reader_of(world), numbers, region)
    blank = reader_of(world).timeline.setup.blank
    setting = f"{blank.space_and_rule}, region {region}" if region else blank.space_and_rule
    joins = surface_of(blank).joins_in_words
    return {
        "name": world.name,
        "setting": f"{setting}. {joins}" if joins else setting,
        "populations": populations,
        "peak": peak,
    }


def _mark(numbers: range, number: int, kind: str, label: str, words: str) -> dict[str, object]:
    # A mark between two frames goes to the later one, which is the first to show its effect.
    frame = len(range(numbers[0], number, numbers.step))  # The frames that come before it.
    return {"frame": frame, "kind": kind, "label": label, "description": words}


def _edits_and_tags(replay: Replay) -> Iterator[dict[str, object]]:
    numbers = replay.numbers
    for world in replay.worlds:
        whose = f" of {world.name}" if replay.against else ""
        for number in reader_of(world).timeline.edits(numbers[0], numbers[-1]):
            yield _mark(numbers, number, "edit", "edit", f"Edited at generation {number:,}{whose}")
        for tag, number in world.info().tags.items():
            if numbers[0] <= number <= numbers[-1]:
                words = f"Tagged “{tag}” at generation {number:,}{whose}"
                yield _mark(numbers, number, "tag", tag, words)


def _first_difference(replay: Replay) -> Iterator[dict[str, object]]:
    """A mark on the first frame in which the two worlds differ, if there is one.

    Only the frames are compared. The generations between them may be too many to step through.
    """
    if replay.against is None:
        return
    numbers, region = replay.numbers, replay.region
    what = "First difference" if numbers.step == 1 else "First frame that differs,"
    for number, ours, theirs in zip(numbers, *map(replay.grids, replay.worlds), strict=True):
        change = ours.diff(theirs).cropped(region) if region else ours.diff(theirs)
        if change.born.population or change.died.population:
            words = f"{what} at generation {number:,}"
            yield _mark(numbers, number, "difference", "first difference", words)
            return


def _recorded(replay: Replay, progress: Callable[[int], None]) -> list[list[FrameGroup]]:
    """The packed frames of each world."""
    numbers, region = replay.numbers, replay.region
    recorded: list[list[FrameGroup]] = []
    size = done = 0
    total = len(replay.worlds) * (len(numbers) + 1)
    for world in replay.worlds:
        recorded.append([])
        # The first frame's births count from the generation before it.
        grids = chain([reader_of(world).before(numbers[0])], replay.grids(world))
        shown = (grid.cropped(region) if region else grid for grid in grids)
        for group in packed_frames.groups(shown):
            recorded[-1].append(group)
            size += len(group.text)
            done += group.frames
            limits.check_bytes(size, done / total, numbers)
            progress(len(numbers) * done // total)
    return recorded


def _ash_frame(worlds: list[World], numbers: range) -> Region | None:
    frames = [frame_around_ash(world[numbers[0]], world[numbers[-1]]) for world in worlds]
    return Region.around(frames) if all(frames) else None


def _filled_template(title: str, game: str, recording: Mapping[str, object]) -> str:
    style, script = _read(*_STYLES), _read(*_SCRIPTS)
    allowed = f"style-src {_policy_hash(style)}; script-src {_policy_hash(script)}"
    # Names and tags are users' text. All places are filled at once, so a $ in one is not taken for
    # another place. The JSON has "<" escaped, so that none can close the script element.
    return Template(_read("page.html")).substitute(
        title=escape(title),
        game=game,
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
