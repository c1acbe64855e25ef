"""The Typer application, and the one place where errors become messages and exit codes."""

import errno
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lifestore import __version__
from lifestore.cli import (
    diff,
    edit,
    evolve,
    interactive,
    listings,
    new,
    questions,
    replay,
    show,
    stats,
    survey,
    tag,
    understanding,
    upkeep,
)
from lifestore.cli.output import explained, say
from lifestore.errors import LifeError


def _with_notes(message: str, error: Exception) -> str:
    return "\n".join([message, *getattr(error, "__notes__", [])])


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except LifeError as error:
            message, code = _with_notes(explained(error), error), None
        except typer.TyperException as error:
            helper = " ".join(filter(None, ["life", ctx.invoked_subcommand, "--help"]))
            message, code = f"{error.format_message()}\nSee `{helper}`.", error.exit_code
        except MemoryError as error:
            message, code = _with_notes("There is not enough memory for that.", error), None
        except OSError as error:
            if error.errno == errno.EPIPE:  # Typer ends quietly on this.
                raise
            message, code = f"Cannot read or write: {error.strerror}.", None
        else:
            return result
        say(f"Error: {message}")
        raise typer.Exit(code or ctx.meta.get("failure", 1))


app = typer.Typer(
    name="life",
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode="rich",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Try: [bold]life new[/], then [bold]life evolve --steps 5[/] and [bold]life replay[/].",
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"lifestore {__version__}")
        raise typer.Exit


@app.callback()
def _life(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Version control for Conway's Game of Life. Every generation is kept."""


def _add(panel: str, *commands: Callable[..., None], **settings: bool) -> None:
    for command in commands:
        name = command.__name__.rstrip("_")
        app.command(name, rich_help_panel=panel, context_settings=settings)(command)


_ASK = "Understand, and ask history"
_MAKE, _READ, _KEEP = "Make and run worlds", "Read history", "Look after the store"
_add(_MAKE, new.new, evolve.evolve, edit.edit, edit.fork, replay.play, interactive.interactive)
_add(_READ, show.show, replay.replay, diff.diff, stats.stats)
_add(_READ, listings.log, listings.info, listings.list_, listings.patterns)
_add(_ASK, understanding.identify, understanding.census, survey.survey)
_add(_ASK, questions.why, ignore_unknown_options=True)  # A cell such as -3,4 is no option.
_add(_ASK, questions.find, questions.diverge, questions.heatmap, tag.tag)
_add(_KEEP, upkeep.use, upkeep.rename, upkeep.rm, upkeep.verify, upkeep.dump, upkeep.load)
