"""What to use instead, for someone who guesses a member, an operation or a keyword wrongly."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar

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


def refusing(*, length: str, index: str = "") -> Callable[[_Class], _Class]:
    """Makes the `TypeError` of `len(x)`, and perhaps of `x[i]`, say what would work.

    It is for classes where these could mean several things: a grid's length might be its number of
    rows, or of live cells.
    """

    def refusal(operation: str, advice: str) -> Callable[..., NoReturn]:
        def refuse(self: object, *_arguments: object) -> NoReturn:
            raise TypeError(f"A {type(self).__name__} has no `{operation}`. Use `{advice}`.")

        return refuse

    def decorate(kind: Any) -> Any:
        kind.__len__ = refusal("len()", length)
        kind.__bool__ = lambda _self: True  # Python would otherwise ask for the length.
        if index:
            kind.__getitem__ = refusal("[...]", index)
            kind.__iter__ = getattr(kind, "__iter__", None)  # Or Python would iterate by index.
        return kind

    return decorate


def check_keywords(
    call: Callable[..., object], given: Iterable[str], allowed: Iterable[str] = (), **instead: str
) -> None:
    """Refuse what came into a call's `**keywords`, unless it is `allowed`.

    `instead` has the advice for single names. For any other, the error lists all that is taken.
    """
    if name := next((each for each in given if each not in allowed), None):
        from inspect import signature

        parameters = signature(call).parameters.values()
        named = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]
        taken = ", ".join([*named, *allowed])
        advice = f"Use `{instead[name]}`." if name in instead else f"It takes {taken}."
        raise TypeError(f"`{call.__name__}()` has no keyword `{name}`. {advice}")
