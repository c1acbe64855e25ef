"""Version control for Conway's Game of Life.

The names in `__init__.pyi` are the whole public API. Each loads on first use, so a game in memory
never imports a database.
"""

import lazy_loader

__version__ = "5.0.0"
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Names that people try, and what to use instead.
_INSTEAD = {
    "load": "read_pattern(file)",
    "open": "Store(path)",
    "random": "Pattern.random(size, density, seed)",
    "evolve": "create_game(cells).evolve(steps)",
    "identify": "pattern.place().identify()",
    "census": "pattern.place().census()",
}


def __getattr__(name: str) -> object:
    if name in _INSTEAD:
        raise AttributeError(f"lifestore has no `{name}`. Use `{_INSTEAD[name]}`.")
    return _load(name)
