"""The Typer application, and the one place where errors become messages and exit codes."""

import errno
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lifestore.cli import care, describing, interactive, making, reading
from lifestore.cli.output import say
from lifestore.errors import LifeError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except LifeError as error:
            message, code = "\n".join([str(error), *getattr(error, "__notes__", [])]), 1
        except typer.TyperException as error:
            helper = " ".join(filter(None, ["life", ctx.invoked_subcommand, "--help"]))
            message, code = f"{error.format_message()}\nSee `{helper}`.", error.exit_code
        except MemoryError:
            message, code = "There is not enough memory for that.", 1
        except OSError as error:
            if error.errno == errno.EPIPE:  # Typer ends quietly on this.
                raise
            message, code = f"Cannot read or write: {error.strerror}.", 1
        else:
            return result
        say(f"Error: {message}")
        raise typer.Exit(code)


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
        from importlib.metadata import version

        print(f"lifestore {version('lifestore')}")
        raise typer.Exit


@app.callback()
def _life(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Version control for Conway's Game of Life. Every generation is kept."""


_PANELS: dict[str, list[Any]] = {
    "Make and run worlds": [
        making.new,
        making.evolve,
        making.edit,
        making.fork,
        making.play,
        interactive.interactive,
    ],
    "Read history": [
        reading.show,
        reading.replay,
        reading.diff,
        reading.stats,
        describing.log,
        describing.info,
        describing.list_,
        describing.patterns,
    ],
    "Look after the store": [care.use, care.rename, care.rm, care.verify, care.dump, care.load],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(_command.__name__.rstrip("_"), rich_help_panel=_panel)(_command)
