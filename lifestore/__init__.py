"""Version control for Conway's Game of Life.

The names here are the whole public API. Each loads on first use, so a game in memory never
imports a database.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifestore.display.export import render, save, save_replay
    from lifestore.display.player.running import play
    from lifestore.engine import Diff, Edges, Grid, Location, Region, Rule, Size
    from lifestore.errors import (
        DamageError,
        DiskFullError,
        InputError,
        LifeError,
        LimitError,
        NotFoundError,
        StoreError,
    )
    from lifestore.formats.builtin import builtin_names, builtin_pattern
    from lifestore.formats.pattern import Pattern
    from lifestore.formats.reading import parse_pattern
    from lifestore.game import Game, create_game
    from lifestore.history.files import read_pattern
    from lifestore.history.reader import Generation
    from lifestore.history.reports import Info
    from lifestore.history.store import Store
    from lifestore.history.world import World

_HOMES = {
    "display.export": "render save save_replay",
    "display.player.running": "play",
    "engine": "Diff Edges Grid Location Region Rule Size",
    "errors": "DamageError DiskFullError InputError LifeError LimitError NotFoundError StoreError",
    "formats.builtin": "builtin_names builtin_pattern",
    "formats.pattern": "Pattern",
    "formats.reading": "parse_pattern",
    "game": "Game create_game",
    "history.files": "read_pattern",
    "history.reader": "Generation",
    "history.reports": "Info",
    "history.store": "Store",
    "history.world": "World",
}

__all__ = [
    "DamageError",
    "Diff",
    "DiskFullError",
    "Edges",
    "Game",
    "Generation",
    "Grid",
    "Info",
    "InputError",
    "LifeError",
    "LimitError",
    "Location",
    "NotFoundError",
    "Pattern",
    "Region",
    "Rule",
    "Size",
    "Store",
    "StoreError",
    "World",
    "builtin_names",
    "builtin_pattern",
    "create_game",
    "parse_pattern",
    "play",
    "read_pattern",
    "render",
    "save",
    "save_replay",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
