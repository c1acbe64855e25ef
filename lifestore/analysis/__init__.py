"""What a grid is, and what becomes of it. Pure: it needs no store."""

from typing import TYPE_CHECKING

import lazy_loader

# These load on first use, so that a small command starts sooner.
if TYPE_CHECKING:
    from . import census, identity

__all__ = ["census", "identity"]
__getattr__ = lazy_loader.attach(__name__, __all__)[0]
