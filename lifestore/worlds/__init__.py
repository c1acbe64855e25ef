"""Store and World: creating, evolving, editing, forking, reading and verifying."""

from typing import TYPE_CHECKING

import lazy_loader

# These load on first use, so that a small command starts sooner.
if TYPE_CHECKING:
    from . import (
        arrays,
        diverging,
        dumping,
        evolving,
        finding,
        heat,
        stats,
        verifying,
        walking,
        why,
    )

__all__ = [
    "arrays",
    "diverging",
    "dumping",
    "evolving",
    "finding",
    "heat",
    "stats",
    "verifying",
    "walking",
    "why",
]
__getattr__ = lazy_loader.attach(__name__, __all__)[0]
