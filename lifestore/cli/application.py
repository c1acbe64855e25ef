"""The Typer application, and the one place where errors become messages and exit codes."""

import errno
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperOption

from lifestore import __version__
from lifestore.cli import help as help_
from lifestore.cli.options import PATTERN_OPTIONS, options_of
from lifestore.cli.output import notices_for, refusal, say
from lifestore.cli.progress import spinner_until_output
from lifestore.errors import LifeError, UsageError

# The commands under each heading of the help. Each is `command` in its own module in commands/.
_HEADINGS = {
    "Start here": "new evolve show",
    "Watch and compare": "replay play diff stats",
    "Change history": "edit fork tag interactive",
    "Understand": "identify census predecessor survey patterns",
    "Ask history": "why blame find diverge heatmap",
    "Look after the store": "list info log use rename rm verify dump load",
}
# These take a cell as an argument, and one such as -3,4 must not be refused as an unknown option.
_COMMANDS_WITH_A_CELL = "why", "blame"
# As in --to, --to=5, -o and -ofile.
_OPTION = re.compile(r"(?s)(?P<long>--[^=]+)(=(?P<value>.*))?|(?P<short>-[^\d-])(?P<rest>.*)")


def _with_notes(message: str, error: Exception) -> str:
    return "\n".join([message, *getattr(error, "__notes__", [])])


def _with_help(message: str, context: typer.Context) -> str:
    command = " ".join(filter(None, ["life", context.invoked_subcommand, "--help"]))
    return f"{message}\nSee `{command}`."


class _Command(help_.CommandWithExamples):
    """A command that answers wrong usage with a suggestion, and runs under a spinner."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # For `guesses`, which offers the line with its words mended.
        ctx.meta["words"] = list(args)
        try:
            _check_options(ctx, args)
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            if ctx.parent is None:  # `guesses` is only trying whether a line would be accepted.
                raise
            from lifestore.cli.guesses import line_meant

            raise UsageError(error.format_message() + line_meant(ctx)) from None

    def invoke(self, ctx: Any) -> Any:
        try:
            with spinner_until_output(), notices_for(options_of(self)):
                return super().invoke(ctx)
        except typer.BadParameter as error:
            from lifestore.cli.guesses import dotted_range_meant

            raise UsageError(error.format_message() + dotted_range_meant(ctx)) from None


class _Group(help_.GroupWithHeadings):
    """`life` itself, which finds the command and reports its errors."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check_options(ctx, args)
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] == "help":
            if len(args) == 1:
                typer.echo(self.long_help(ctx))
                raise typer.Exit
            if args[1].lower() in ("rules", "rule"):
                from lifestore.cli.rules_help import print_rules

                print_rules()
                raise typer.Exit
            args = [args[1], "--help"]
        if args[0] not in self.commands and not ctx.resilient_parsing:
            from lifestore.cli.guesses import command_meant

            ctx.fail(f"There is no command {args[0]!r}.{command_meant(args, self.commands)}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except UsageError as error:
            message, code = _with_help(refusal(error, self._options(ctx)), ctx), 2
        except typer.TyperException as error:
            message, code = _with_help(error.format_message(), ctx), error.exit_code
        except LifeError as error:
            message, code = _with_notes(refusal(error, self._options(ctx)), error), None
        except MemoryError as error:
            message, code = _with_notes("There is not enough memory for that.", error), None
        except OSError as error:
            if error.errno == errno.EPIPE:  # Typer ends quietly on this.
                raise
            message, code = f"Cannot read or write: {error.strerror}.", None
        else:
            return result
        say(f"Error: {message}")
        raise typer.Exit(code or ctx.meta.get("error_exit_code", 1))

    def _options(self, ctx: Any) -> set[str]:
        """Those of the command that was run."""
        command = self.commands.get(ctx.invoked_subcommand, self)
        return set(options_of(command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"lifestore {__version__}")
        raise typer.Exit


def _life(
    context: typer.Context,
    db: Annotated[Path | None, typer.Option(metavar="PATH", help=help_.DB)] = None,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Version control for Conway's Game of Life. Every generation is kept."""
    if db is not None:
        context.default_map = {str(context.invoked_subcommand): {"db": db}}


def application(only: str | None = None) -> typer.Typer:
    """With the name of a command, it has only that one, which is quicker to start."""
    app = typer.Typer(
        name="life",
        cls=_Group,
        callback=_life,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    headings = {name: heading for heading, names in _HEADINGS.items() for name in names.split()}
    if only is not None and only in headings:
        headings = {only: headings[only]}
    for name, heading in headings.items():
        settings = {"ignore_unknown_options": name in _COMMANDS_WITH_A_CELL}
        add = app.command(name, cls=_Command, rich_help_panel=heading, context_settings=settings)
        add(import_module(f"lifestore.cli.commands.{name}").command)
    return app


def _check_options(context: typer.Context, words: list[str]) -> None:
    """Refuse what Typer would let through: repeated or unknown options, and empty paths.

    Typer keeps only the last value of an option. It takes a cell such as -3,4 as an argument only
    if it lets every unknown option through.
    """
    if context.resilient_parsing:  # The shell is completing a line.
        return
    # It is kept in the context, so that options before the command's name count too.
    seen = context.meta.setdefault("options", set())
    for option, value in _given_values(context, words):
        name = max(option.opts, key=len)
        if name in seen and not option.multiple:
            context.fail(f"{name} may be given only once.{_advice_on_stamps(context, name)}")
        seen.add(name)
        if value == "" and str(option.metavar).startswith(("FILE", "PATH")):
            context.fail(f"{name} needs the name of a file, but it is empty.")


def _given_values(
    context: typer.Context, words: list[str]
) -> Iterator[tuple[TyperOption, str | None]]:
    """Each option of a command that takes a value, with that value if the line has it."""
    options = options_of(context.command)
    rest = iter(words)
    for word in rest:
        found = _OPTION.fullmatch(word)
        if word == "--" or (not found and isinstance(context.command, _Group)):
            return  # What follows is arguments, or belongs to the command that is named.
        if not found:
            continue
        name = found["long"] or found["short"]
        if name not in (*options, *context.help_option_names):
            context.fail(f"No such option: {name}")
        if name in options and not options[name].is_flag:
            attached = found["value"] if found["long"] else found["rest"] or None
            yield options[name], next(rest, None) if attached is None else attached


def _advice_on_stamps(context: typer.Context, name: str) -> str:
    if name in PATTERN_OPTIONS and "--stamp" in options_of(context.command):
        return " For several patterns, give each with --stamp, as in --stamp 'glider at=9,3'."
    return ""
