"""Version control for Conway's Game of Life.

The names in `__init__.pyi` are the whole public API. Each loads on first use, so a game in memory
never imports a database.
"""

import lazy_loader

__version__ = "4.0.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
