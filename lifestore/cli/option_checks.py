"""Wrong usage that Typer would let through: repeated or unknown options, and empty paths."""

import re
from typing import Any

from typer import Context

_NEGATIVE_SIGN = re.compile(r"^-(?=\d)")
PATTERN_OPTIONS = "--pattern", "--file", "--text"


def check_options(context: Context, words: list[str]) -> None:
    """Typer keeps only the last value of an option, so the words are first parsed for this."""
    if context.resilient_parsing:  # The shell is completing a line.
        return
    parser = context.command.make_parser(context)
    # A command may let unknown options through for the sake of a cell such as -3,4. Here such
    # words lose their sign, so that any other is still refused.
    parser.ignore_unknown_options = False
    values, _, given = parser.parse_args([_NEGATIVE_SIGN.sub("", word) for word in words])
    seen = context.meta.setdefault("options", set())  # With those before the command's name.
    for option in filter(_takes_one_value, given):
        name = max(option.opts, key=len)
        if name in seen:
            context.fail(f"{name} may be given only once.{_advice(context, name)}")
        seen.add(name)
        if values.get(option.name) == "" and str(option.metavar).startswith(("FILE", "PATH")):
            context.fail(f"{name} needs the name of a file, but it is empty.")


def _takes_one_value(parameter: Any) -> bool:
    return parameter.param_type_name == "option" and not (parameter.is_flag or parameter.multiple)


def _advice(context: Context, name: str) -> str:
    if name in PATTERN_OPTIONS and any("--stamp" in each.opts for each in context.command.params):
        return " For several patterns, give each with --stamp, as in --stamp 'glider at=9,3'."
    return ""
