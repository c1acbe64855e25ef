"""The words that people try, and the command that they meant by them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from typer import TyperException

from lifestore.cli.options import PATTERN_OPTIONS
from lifestore.cli.output import command_line
from lifestore.errors import LifeError
from lifestore.formats.builtin import builtin_pattern
from lifestore.worlds.pattern_lookup import is_pattern_file

# Of several meanings, the first is taken that the command has and that suits the value.
_TRIED = {
    "create make init start add": ["new"],
    "step run next advance tick": ["evolve"],
    "print view display draw cat": ["show"],
    "watch animate": ["replay"],
    "history": ["log"],
    "ls worlds": ["list"],
    "compare": ["diff"],
    "delete remove": ["rm"],
    "checkout switch": ["use"],
    "branch copy clone": ["fork"],
    "status": ["info"],
    "undo": ["edit --restore GEN"],
    "export save": ["show -o FILE"],
    "import open": ["new --file FILE"],
    "version": ["--version"],
    "--width --height --cols --columns --rows --dimensions": ["--size"],
    "--density --fill": ["--random"],
    "--state --cells --input --initial": PATTERN_OPTIONS,
    "--generation --gen": ["--gen", "--from", "--to"],
    "--generations --gens --iterations --step": ["--steps"],
    "--steps": ["--step"],
    "--start": ["--from"],
    "--end --until": ["--to"],
    "--out --save": ["--output"],
    "--colours --color --colour": ["--colors"],
    "--speed": ["--fps"],
    "--force": ["--yes"],
}
_MEANINGS = {word: meanings for words, meanings in _TRIED.items() for word in words.split()}
_HEIGHTS = "--height", "--rows"
PICTURE = r"[*0.oO]+([/\n][*0.oO]+)+"
# How the value of an option looks, by which a word that was typed without the option is known.
_SHAPES = {
    "--size": r"\d+([xX]\d+)?",
    "--random": r"0?\.\d+",
    "--gen": r"\d+",
    "--steps": r"\d+",
    "--text": PICTURE,
}


def command_meant(words: list[str], commands: Iterable[str]) -> str:
    """A line that offers a command in place of an unknown one, or nothing."""
    typed, *rest = words
    for meant in _MEANINGS.get(typed.lower()) or _misspelt(typed, commands):
        return did_you_mean(meant.split() if " " in meant else [meant, *rest])
    return ""


def line_meant(context: Any) -> str:
    """A line that offers the command with its words put right, if it would then be accepted."""
    command, typed = context.command, context.meta["words"]
    options = {name: own for own in command.params for name in own.opts if name.startswith("-")}
    if {"-h", "--help"} & set(typed):
        return ""
    # The least change is tried first, since a world may be named as a pattern is.
    for shapes in ["--size"], [*PATTERN_OPTIONS, *_SHAPES]:
        words = _put_right(typed, options, [name for name in shapes if name in options])
        if words != typed and _is_accepted(command, words):
            return did_you_mean([command.name, *words]) + _notes(typed, options, words)
    return ""


def _is_accepted(command: Any, words: list[str]) -> bool:
    with suppress(TyperException):
        return bool(command.make_context(command.name, list(words)))
    return False


def _notes(typed: list[str], options: dict[str, Any], words: list[str]) -> str:
    """The help of each option that stands in for another: --step does not mean --steps."""
    others = (name for word in typed if word not in options for name in _MEANINGS.get(word, ()))
    used = dict.fromkeys(name for name in others if name in words and name in options)
    return "".join(f"\n{name}: {options[name].help}" for name in used)


def did_you_mean(words: list[str]) -> str:
    return f"\nDid you mean `life {command_line(words)}`?"


def cells_option(word: str) -> str | None:
    """The option that takes this word as cells, if any does."""
    return next((option for option in PATTERN_OPTIONS if _suits(option, word)), None)


def _suits(option: str, word: str) -> bool:
    if option == "--pattern":
        with suppress(LifeError):
            return bool(builtin_pattern(word))
        return False
    if option == "--file":
        return is_pattern_file(word)
    return bool(re.fullmatch(_SHAPES.get(option, ".*"), word))


def _misspelt(typed: str, known: Iterable[str]) -> list[str]:
    from difflib import get_close_matches

    # With the dashes, any two options would look alike.
    bare = {word.lstrip("-"): word for word in known}
    return [bare[word] for word in get_close_matches(typed.lstrip("-").lower(), bare, 1, 0.75)]


def _put_right(words: list[str], options: dict[str, Any], shapes: list[str]) -> list[str]:
    """An argument that suits one of the options in `shapes` is given to it."""
    has_cells = {*PATTERN_OPTIONS, "--random", "--soup"} & set(words)
    if has_cells:  # A further pattern is then a world's name.
        shapes = [name for name in shapes if name not in PATTERN_OPTIONS]
    arguments: list[str] = []
    named: list[str] = []
    sides: list[str] = []
    for typed, option, value in _parsed(words, options, shapes):
        if option == "--size" and value and value[0].isdecimal():
            sides.insert(len(sides) if typed in ("", *_HEIGHTS) else 0, value[0])
        elif option:
            named += [option, *value]
        else:
            arguments += value
    size = ["--size", "x".join(sides * 2 if len(sides) == 1 else sides)] if sides else []
    return arguments + size + named


def _parsed(
    words: list[str], options: dict[str, Any], shapes: list[str]
) -> Iterator[tuple[str, str, list[str]]]:
    """Each option as it was typed and as it was meant, with its value. An argument has none."""
    rest = [part for word in words for part in word.split("=", word.startswith("--"))]
    while rest:
        word = rest.pop(0)
        if not re.match(r"--?[a-zA-Z]", word):
            yield "", next((name for name in shapes if _suits(name, word)), ""), [word]
            continue
        option = word if word in options else _option_meant(word, "".join(rest[:1]), options)
        has_value = rest and option in options and not options[option].is_flag
        yield word, option, [rest.pop(0)] if has_value else []


def _option_meant(typed: str, value: str, options: dict[str, Any]) -> str:
    own = [name for name in _MEANINGS.get(typed, ()) if name in options]
    suited = [name for name in own if _suits(name, value)]
    return next(iter(suited or own or _misspelt(typed, options)), typed)
