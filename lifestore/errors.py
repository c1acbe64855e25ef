"""What can go wrong. Every message names the cause and, where there is one, the way out.

The way out depends on who is asking: a program is told to call `store.verify()`, and someone at a
terminal to run `life verify`. So an error carries `Advice` with gaps for such names, and each front
end spells them in its own way. Advice that names a keyword which the asker lacks is not given.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import NamedTuple


class Call(Enum):
    """A call that advice can name."""

    STORE = "Store(path)"
    BUILTIN_NAMES = "builtin_names()"
    READ_PATTERN = "read_pattern()"
    PARSE_PATTERN = "parse_pattern()"
    SAVE_REPLAY = "save_replay()"
    CREATE = "store.create()"
    LOAD = "store.load()"
    NAMES = "store.names()"
    USE = "store.use(name)"
    VERIFY = "store.verify()"
    REPAIR = "store.verify(repair=True)"
    EVOLVE = "world.evolve()"
    CUT_OUT = "Grid(cells=grid.cropped(region))"


class Keyword(NamedTuple):
    """A keyword argument that advice can name, perhaps with its value."""

    name: str
    value: object = ""


def _in_python(name: Call | Keyword) -> str:
    if isinstance(name, Call):
        return f"`{name.value}`"
    return f"`{name.name}=`" if name.value == "" else f"`{name.name}={name.value!r}`"


class Advice:
    """A sentence with {} for each call or keyword, which the command line spells its own way.

    `otherwise` is what to tell someone who cannot give one of those keywords.
    """

    def __init__(
        self, sentence: str = "", *names: Call | Keyword, otherwise: "Advice | None" = None
    ) -> None:
        self.sentence, self.names, self.otherwise = sentence, names, otherwise

    def limited_to(
        self, can_give: Callable[[Keyword], bool], instead: "Advice | None" = None
    ) -> "Advice":
        """What is left for someone who can give only some keywords, or else `instead`."""
        otherwise = self.otherwise.limited_to(can_give, instead) if self.otherwise else instead
        if all(can_give(name) for name in self.names if isinstance(name, Keyword)):
            return Advice(self.sentence, *self.names, otherwise=otherwise)
        return otherwise or NO_ADVICE

    def spelt(self, spelling: Callable[[Call | Keyword], str] = _in_python) -> str:
        return self.sentence.format(*map(spelling, self.names))


NO_ADVICE = Advice()


class LifeError(Exception):
    """The base of every error that lifestore raises on purpose."""

    def __init__(self, cause: str, advice: Advice = NO_ADVICE) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause} {self.advice.spelt()}".strip()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


def within(context: str, error: LifeError) -> LifeError:
    """The same error, after a sentence that says what was being done."""
    return type(error)(f"{context} {error.cause}", error.advice)


class InputError(LifeError, ValueError):
    """A size, rule, name, number, pattern or dump that cannot be right."""


class UsageError(InputError):
    """Arguments that do not go together. The command line exits with 2 for these."""


class LimitError(InputError):
    """A job past one of the stated limits."""


class GaveUpError(LimitError):
    """A search that ended with neither an answer nor a proof that there is none."""


class NotFoundError(LifeError, LookupError):
    """A world, generation or built-in pattern that does not exist."""


class StoreError(LifeError):
    """A store that cannot be opened, read or written."""


class DiskFullError(StoreError):
    """A write that the disk has no room for."""


class DamageError(StoreError):
    """Stored history that fails its checks."""


class Notice(LifeError):  # noqa: N818
    """Never raised. It is logged, so that its advice is spelt for the reader as an error's is."""


@contextmanager
def lacking(*keywords: str, instead: Advice = NO_ADVICE) -> Iterator[None]:
    """For a caller that does not pass these keywords on, so that no error advises them."""
    try:
        yield
    except LifeError as error:
        error.advice = error.advice.limited_to(
            lambda keyword: keyword.name not in keywords, instead
        )
        raise


def at_most_one(**keywords: object) -> None:
    """Refuse rival arguments, if more than one is neither None nor False."""
    given = [name for name, value in keywords.items() if value is not None and value is not False]
    if len(given) > 1:
        sentence = " and ".join("{}" for _ in given) + " do not go together. Choose one."
        raise UsageError("", Advice(sentence, *map(Keyword, given)))
