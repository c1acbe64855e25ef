"""The arguments and options that several commands share."""

from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, BadParameter, Context, Option
from typer.core import TyperOption

from lifestore.cli.help import DB
from lifestore.display.look import Look
from lifestore.engine import Edges, Location, Region
from lifestore.errors import InputError, LifeError
from lifestore.formats.builtin import known_names
from lifestore.formats.read_as import ReadAs
from lifestore.worlds.references import parse_count, parse_generation
from lifestore.worlds.store import Store

PATTERN_OPTIONS = "--pattern", "--file", "--text"

Value = TypeVar("Value")
_Function = Callable[..., None]
NumberOrTag = Any
"""A generation's number or a tag, or None. Typer takes no union of types."""


def parsed(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """A parser for Typer, which reports a bad value as wrong usage."""

    def parser(text: str) -> Value:
        try:
            return parse(str(text))  # Typer passes a default through here too.
        except InputError as error:
            raise BadParameter(str(error)) from None

    return parser


def _count_parser(least: int) -> Callable[[str], int]:
    return parsed(partial(parse_count, least=least))


def number_option(*names: str, least: int = 0, help: str) -> Any:
    return Option(*names, parser=_count_parser(least), metavar="N", help=help)


def choice_option(kind: type[StrEnum], *names: str, metavar: str, help: str) -> Any:
    """Typer's own refusal of a bad choice speaks of a "Value error"."""
    values = [member.value for member in kind]

    def parse(text: str) -> StrEnum:
        if text.lower() not in values:
            raise BadParameter(f"{text!r} is not one of {', '.join(values)}.")
        return kind(text.lower())

    return Option(*names, parser=parse, metavar=metavar, help=help, autocompletion=lambda: values)


def generation_option(*names: str, help: str) -> Any:
    return Option(
        *names,
        parser=parsed(parse_generation),
        metavar="GEN",
        help=help,
        autocompletion=_complete_tags,
    )


def _complete_tags(ctx: Context, incomplete: str) -> list[str]:
    name, at, start = incomplete.rpartition("@")
    with suppress(LifeError), Store(ctx.params.get("db")) as store:
        labels = store.world(name or ctx.params.get("name")).info().tags
        return [name + at + label for label in labels if label.startswith(start)]
    return []


def number_parser(
    kind: Callable[[str], float],
    expected: str,
    is_allowed: Callable[[float], bool] = lambda _: True,
) -> Callable[[str], float]:
    """For an `int` or a `float` that is no count."""

    def parse(text: str) -> float:
        with suppress(ValueError):
            if is_allowed(number := kind(text)):
                return number
        raise BadParameter(f"expected {expected}, but got {text!r}.")

    return parse


parse_density = number_parser(float, "a share from 0 to 1, such as 0.3")
_parse_fps = number_parser(
    float, "a number from 0.01 to 100000", lambda fps: 0.01 <= fps <= 100_000
)


def _complete_worlds(ctx: Context, incomplete: str) -> list[str]:
    with suppress(LifeError), Store(ctx.params.get("db")) as store:
        names = [name for name in store.names() if name.startswith(incomplete)]
        return names + _complete_tags(ctx, incomplete)
    return []


def world_argument(metavar: str, help: str) -> Any:
    return Argument(metavar=metavar, help=help, autocompletion=_complete_worlds, show_default=False)


def cell_option(*names: str, help: str) -> Any:
    return Option(*names, parser=parsed(Location.of), metavar="X,Y", help=help)


Db = Annotated[
    Path | None,
    Option(metavar="PATH", help=DB),
]
_OR_CURRENT = "The world. By default the current one."
Name = Annotated[str | None, world_argument("NAME", _OR_CURRENT)]
NameAt = Annotated[str | None, world_argument("NAME[@GEN]", _OR_CURRENT)]
Existing = Annotated[str, world_argument("NAME", "The world.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Do not draw the world on the terminal.")]
Gen = Annotated[
    NumberOrTag,
    generation_option(
        "--gen", "-g", help="The generation: a number, a tag, or latest, which is the default."
    ),
]
First = Annotated[
    NumberOrTag,
    generation_option("--from", help="The first generation: a number or a tag. By default 0."),
]
Last = Annotated[
    NumberOrTag, generation_option("--to", help="The last generation. By default the latest.")
]
Fps = Annotated[
    float | None, Option(parser=_parse_fps, metavar="N", help="Frames a second. By default 10.")
]
RegionOption = Annotated[
    Region | None,
    Option(
        "--region",
        parser=parsed(Region.of),
        metavar="X,Y,WxH",
        help="Only this rectangle: its top left cell, and its size.",
    ),
]
OutputFile = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Write to a file, or - for stdout.")
]
EdgesOption = Annotated[
    Edges | None,
    choice_option(
        Edges,
        "--edges",
        metavar="KIND",
        help="What lies past the border. wrap: the opposite side, which is the default with a "
        "size. dead: dead cells. open: there is no border. cylinder: only the sides wrap. "
        "klein, cross and sphere: Golly's Klein bottle, cross-surface and sphere.",
    ),
]
PatternName = Annotated[
    str | None,
    Option(
        "--pattern",
        "-p",
        metavar="NAME",
        help="A name from `life patterns`, such as glider, or an apgcode such as xq4_153.",
        autocompletion=known_names,
    ),
]
PatternFile = Annotated[
    str | None,
    Option(
        "--file",
        "-f",
        metavar="PATH",
        help="A pattern file: RLE, .cells, Life 1.0x, macrocell, JSON, CSV, a typed picture, an "
        "image or .npy. - is stdin.",
    ),
]
PatternText = Annotated[
    str | None,
    Option(
        "--text",
        "-t",
        metavar="ROWS",
        help="A picture, its rows split at / or line ends, or RLE. Live cells are * o # x or 1, "
        "and dead ones . 0 - or _.",
    ),
]
RuleOption = Annotated[
    str | None,
    Option(
        "--rule",
        metavar="RULE",
        help="By default Conway's B3/S23: born with 3 neighbours, survives with 2 or 3. Others "
        "are written like B36/S23, B3/S2-i34q or B2/S34H, or named, like HighLife or Maze. "
        "`life help rules` lists the names.",
    ),
]
Alive = Annotated[
    str | None,
    Option(
        metavar="SYMBOL",
        help="The symbol of a live cell, for a picture in other symbols than the usual ones. For "
        "an image, dark or light: by default the rarer.",
    ),
]
ReadAsOption = Annotated[
    ReadAs | None,
    choice_option(
        ReadAs,
        "--read-as",
        metavar="KIND",
        help=f"For text that could be read in two ways, say which: {', '.join(ReadAs)}.",
    ),
]
At = Annotated[
    Location | None,
    cell_option(
        "--at",
        help="Where the pattern's top left goes. By default it is centred, or at 0,0 on the open "
        "plane, and a list of cells is where it says.",
    ),
]
StampsOption = Annotated[
    list[str] | None,
    Option(
        "--stamp",
        metavar="STAMP",
        help="A pattern's name, an apgcode, a file, WORLD@GEN or text, then any of at=X,Y phase=N "
        "flip=x|y rotate=90|180|270 region=X,Y,WxH, all in quotes. May be repeated.",
        autocompletion=known_names,
    ),
]


def look_options(
    cell: Annotated[
        int | None,
        Option(
            parser=_count_parser(1),
            metavar="PIXELS",
            help="The size of a cell in a picture. By default up to 24, for a picture about 800 "
            "wide.",
        ),
    ] = None,
    grid: Annotated[bool, Option("--grid", help="Draw strong grid lines in a picture.")] = False,
    colors: Annotated[
        str | None,
        Option(metavar="ALIVE,DEAD", help="A picture's colours, such as black,white or gold,#123."),
    ] = None,
) -> Look:
    return Look(cell, grid, colors)


def options_of(command: Any) -> dict[str, TyperOption]:
    """By each name that can be typed."""
    options = (each for each in command.params if isinstance(each, TyperOption))
    return {name: each for each in options for name in (*each.opts, *each.secondary_opts)}


def exit_with_2_on_errors(context: Context) -> None:
    """For a command whose exit code 1 is an answer, as in grep and diff."""
    context.meta["error_exit_code"] = 2


def with_options(**groups: Callable[..., object]) -> Callable[[_Function], _Function]:
    """Let commands share a group of options, which is written as a function that takes them.

    With `@with_options(look=look_options)`, a command gets --cell, --grid and --colors in place of
    its parameter `look`. When it runs, `look` is what `look_options` returns for their values. The
    command may also take one of a group's options itself.
    """
    options_of = {name: signature(group).parameters for name, group in groups.items()}

    def decorate(command: _Function) -> _Function:
        own = signature(command).parameters

        @wraps(command)
        def run(**values: Any) -> None:
            made = {
                name: group(**{option: values[option] for option in options_of[name]})
                for name, group in groups.items()
            }
            command(**{name: made[name] if name in made else values[name] for name in own})

        parameters: list[Parameter] = []
        for parameter in own.values():
            if parameter.name in groups:
                shared = options_of[parameter.name].values()
                parameters += [each for each in shared if each.name not in own]
            else:
                parameters.append(parameter)
        # Typer reads the options from the signature. As keywords, they may stand in any order.
        keywords = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in parameters]
        vars(run)["__signature__"] = Signature(keywords)
        return run

    return decorate
