"""What `--help` says. Typer's own shows Python's types, and has no place for examples.

This chooses the sections and their words. Wrapping and alignment are left to Typer's formatter.
"""

from collections.abc import Iterator
from inspect import cleandoc
from itertools import groupby
from typing import Any

from typer import style
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

DB = "The file of worlds. By default $LIFE_DB, or else worlds.db in your data folder."

_FIRST_STEPS = [
    ("life new", "Make a world: a glider, unless you give other cells."),
    ("life evolve --steps 5", "Run it forward."),
    ("life show --gen 3", "Look back at any generation."),
]
_MORE = "`life help` describes them all, and `life COMMAND --help` has examples."
_TOPICS = [("help rules", "List the named rules, and say how to write others.")]
# For a command with very many options, those of a first day. Its help shows them apart.
_FIRST_OPTIONS = {
    "new": {"--size", "--text", "--file", "--pattern", "--random", "--edges", "--rule", "--replace"}
}


def _section(formatter: Any, heading: str, rows: list[tuple[str, str]]) -> None:
    if rows:
        with formatter.section(style(heading, bold=True)):
            formatter.write_dl(rows, col_max=24)


def _options(command: Any) -> list[tuple[str, str]]:
    rows = []
    for option in command.params:
        if isinstance(option, TyperOption) and not option.hidden:
            names = ", ".join(sorted(option.opts, key=len))
            label = names if option.is_flag else f"{names} {option.metavar}"
            rows.append((label, option.help or ""))
    return [*rows, ("-h, --help", "Show this message and exit.")]


class CommandWithExamples(TyperCommand):
    """Its docstring is a line for the list of commands, perhaps more, and then examples."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        *paragraphs, examples = cleandoc(self.help or "").split("\n\n")
        arguments: list[Any] = [each for each in self.params if isinstance(each, TyperArgument)]
        usage = [each.metavar if each.required else f"[{each.metavar}]" for each in arguments]
        formatter.write(" ".join([f"Usage: life {self.name}", *usage, "[OPTIONS]\n\n"]))
        formatter.write_text("\n\n".join(paragraphs))
        _section(formatter, "Arguments", [(each.metavar, each.help) for each in arguments])
        options = _options(self)
        first = _FIRST_OPTIONS.get(self.name or "")
        more = [row for row in options if first and first.isdisjoint(row[0].split())]
        _section(formatter, "Options", [row for row in options if row not in more])
        _section(formatter, "More options", more)
        with formatter.section(style("Examples", bold=True)):
            formatter.write("".join(f"  {line}\n" for line in examples.splitlines()))


class GroupWithHeadings(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        """It fits on one screen."""
        self._introduce(formatter)
        _section(formatter, "New here? Try these", _FIRST_STEPS)
        rows = [
            (heading, ", ".join(command.name for command in commands))
            for heading, commands in self._groups()
        ]
        _section(formatter, "Commands", rows)
        with formatter.section(style("Options", bold=True)):
            formatter.write_text(", ".join(names for names, _ in _options(self)))
        formatter.write(f"\n{_MORE}\n")

    def long_help(self, ctx: Any) -> str:
        """For `life help`: every command, with its first line."""
        formatter = ctx.make_formatter()
        self._introduce(formatter)
        for heading, commands in self._groups():
            rows = [(f"{command.name:11}", command.help.partition("\n")[0]) for command in commands]
            _section(formatter, heading, rows)
        _section(formatter, "More help", [(f"{name:11}", about) for name, about in _TOPICS])
        _section(formatter, "Options", _options(self))
        return str(formatter.getvalue()).rstrip()

    def _introduce(self, formatter: Any) -> None:
        formatter.write(f"Usage: life COMMAND [OPTIONS]\n\n{self.help}\n")

    def _groups(self) -> Iterator[tuple[str, Iterator[Any]]]:
        commands: list[Any] = list(self.commands.values())
        return groupby(commands, lambda command: command.rich_help_panel)
