"""The text of `--help`. Typer's own shows Python's types, and has no place for examples."""

from inspect import cleandoc
from itertools import groupby
from typing import Any

from typer import style
from typer.core import TyperCommand, TyperGroup

DB = "The file of worlds. By default $LIFE_DB, or else worlds.db in your data folder."

_FIRST_STEPS = """New here? Try these, and add --help to any command:
  life new
  life evolve --steps 5
  life show --gen 3"""


def _section(formatter: Any, heading: str, rows: list[tuple[str, str]]) -> None:
    if rows:
        with formatter.section(style(heading, bold=True)):
            formatter.write_dl(rows, col_max=24)


def _options(command: Any, context: Any) -> list[tuple[str, str]]:
    rows = []
    for option in command.get_params(context):
        if option.param_type_name == "option" and not option.hidden:
            names = ", ".join(sorted(option.opts, key=len))
            rows.append((names if option.is_flag else f"{names} {option.metavar}", option.help))
    return rows


class CommandWithExamples(TyperCommand):
    """Its docstring is a line for the list of commands, perhaps more, and then examples."""

    def _arguments(self) -> list[Any]:
        return [each for each in self.params if each.param_type_name == "argument"]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        words = [a.metavar if a.required else f"[{a.metavar}]" for a in self._arguments()]
        return [*words, "[OPTIONS]"]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        *paragraphs, examples = cleandoc(self.help or "").split("\n\n")
        self.format_usage(ctx, formatter)
        formatter.write_paragraph()
        formatter.write_text("\n\n".join(paragraphs))
        _section(formatter, "Arguments", [(each.metavar, each.help) for each in self._arguments()])
        _section(formatter, "Options", _options(self, ctx))
        with formatter.section(style("Examples", bold=True)):
            formatter.write("".join(f"  {line}\n" for line in examples.splitlines()))


class GroupWithHeadings(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"Usage: life COMMAND [OPTIONS]\n\n{self.help}\n")
        commands: list[Any] = list(self.commands.values())
        for heading, own in groupby(commands, lambda command: command.rich_help_panel):
            rows = [(f"{command.name:11}", command.help.partition("\n")[0]) for command in own]
            _section(formatter, heading, rows)
        _section(formatter, "Options", _options(self, ctx))
        formatter.write(f"\n{_FIRST_STEPS}\n")
