"""What to use instead, for someone who asks an object for a member that it does not have."""

from collections.abc import Callable
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)


def _members_of(kind: type) -> set[str]:
    return {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}


def redirecting(*holders: tuple[type, str], **instead: str) -> Callable[[_Class], _Class]:
    """Makes a class's `AttributeError` say what would work.

    A holder is another class, and the way to one, such as `(Grid, "world.grid")`. It answers for
    all of that class's members. `instead` has the advice for single names.
    """

    def missing(self: object, name: str) -> Any:
        if not (name.startswith("_") or hasattr(type(self), name)):
            ways = (f"{way}.{name}" for kind, way in holders if name in _members_of(kind))
            if advice := instead.get(name) or next(ways, None):
                raise AttributeError(f"A {type(self).__name__} has no `{name}`. Use `{advice}`.")
        return object.__getattribute__(self, name)  # This raises Python's own error.

    def decorate(kind: Any) -> Any:
        kind.__getattr__ = missing  # Set here, so that a type checker still refuses such names.
        return kind

    return decorate
