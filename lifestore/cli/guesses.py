"""The words that people try, and the command that they meant by them.

A line that was refused is mended in three ways. An unknown command or option is looked up in a
table of words from other tools, and failing that is taken for a misspelling. An argument that looks
like the value of an option is given to that option. A width and a height are joined into a size:

    life new --height 8 --width 10 glider    becomes    life new --size 10x8 --pattern glider

A range of generations is put as the command takes it: `0 3` for `diff`, and `--from 0 --to 3` for
the others.

The mended line is only ever suggested, and only if the command would accept it. A few wishes that
no mending can meet, such as `checkout 3` and `fork --rule`, have answers of their own.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from typer import Context, TyperException

from lifestore.cli.arguments import world_at
from lifestore.cli.options import PATTERN_OPTIONS, options_of
from lifestore.cli.output import command_line
from lifestore.errors import LifeError
from lifestore.formats.builtin import builtin_pattern
from lifestore.grid import Grid
from lifestore.history.names import NUMBER_LIKE
from lifestore.worlds.pattern_lookup import is_pattern_file
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

# Words that people try, and what they may mean here. Of several meanings, the first is taken that
# the command has and that suits the value.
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
    "plot graph chart population": ["stats"],
    "status": ["info"],
    "undo reset revert": ["edit --restore GEN"],
    "export save": ["show -o FILE"],
    "gif": ["replay -o FILE.gif"],
    "import open": ["new --file FILE"],
    "rules rule": ["help rules"],
    "restart": ["new NAME --replace"],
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
    "--force --overwrite": ["--yes", "--replace"],
}
_MEANINGS = {word: meanings for words, meanings in _TRIED.items() for word in words.split()}
_CELL = r"-?\d+,-?\d+"
_COUNT = r"\d[\d,_]*(?:[eE^]\d+)?"
# Such as 3, gun@3, 0..3 or gun@0..3.
_GENERATIONS = re.compile(rf"(?:(?P<name>.*)@)?(?P<first>{_COUNT})(?:\.\.\.?(?P<last>{_COUNT}))?")
# These are read with their values even for a command that lacks them.
_GENERATION_OPTIONS = dict.fromkeys(["--gen", "--from", "--to"], SimpleNamespace(is_flag=False))
_HEIGHT_OPTIONS = "--height", "--rows"
PICTURE = r"[*0.oO]+([/\n][*0.oO]+)+"
# What each option's value looks like, to recognise one that was typed without its option.
_VALUE_PATTERNS = {
    "--size": r"\d+([xX]\d+)?",
    "--random": r"0?\.\d+",
    "--gen": r"\d+",
    "--steps": r"\d+",
    "--text": PICTURE,
}


def command_meant(words: list[str], commands: Iterable[str]) -> str:
    """A line that offers a command in place of an unknown one, or nothing."""
    typed, *rest = words
    meanings = _MEANINGS.get(typed.lower()) or _misspelt(typed, commands)
    if not meanings:
        return ""
    if meanings == ["use"] and rest and (ways := ways_to_go_back(rest[0])):
        return f"\n{ways}"
    meant = meanings[0].split()
    is_whole_line = len(meant) > 1  # Such as "show -o FILE".
    return did_you_mean(meant if is_whole_line else meant + rest)


def ways_to_go_back(generation: str) -> str:
    """A world is always at its latest generation, so none is checked out. Other words get ""."""
    if not re.fullmatch(rf"{NUMBER_LIKE}|.*@.+", generation):
        return ""
    place = generation if "@" in generation else f"@{generation}"
    show, fork = command_line(["show", place]), command_line(["fork", place, "NEW"])
    return f"To look at that generation, use `life {show}`. To go on from it, use `life {fork}`."


def line_meant(context: Any) -> str:
    """A line that offers the command with its words put right, if it would then be accepted."""
    command, typed = context.command, context.meta["words"]
    options = options_of(command)
    if {"-h", "--help"} & set(typed):
        return ""
    if command.name in ("fork", "edit", "evolve") and "--rule" in _split_at_equals(typed):
        return _ways_to_change_rule(context)
    if command.name in ("why", "blame"):
        words = _with_cell_joined(typed, options)
        if command.name == "why":
            words.sort(key=lambda word: not re.fullmatch(_CELL, word))
        if words != typed and _is_accepted(command, words):
            return did_you_mean([command.name, *words])
    # The smaller change is tried first, since a word such as glider may really be a world's name.
    for candidates in ["--size"], [*PATTERN_OPTIONS, *_VALUE_PATTERNS]:
        words = _mended(typed, options, [name for name in candidates if name in options])
        if words != typed and _is_accepted(command, words):
            return did_you_mean([command.name, *words]) + _notes(typed, options, words)
    return _range_meant(command, typed)


def dotted_range_meant(context: Any) -> str:
    """The same for `0..3`, which might be a world's name, and so is refused only later."""
    typed = context.meta["words"]
    has_range = any(found and found["last"] for found in map(_GENERATIONS.fullmatch, typed))
    return _range_meant(context.command, typed) if has_range else ""


def _range_meant(command: Any, typed: list[str]) -> str:
    options = options_of(command)
    names, generations, others = _generations_apart(typed, options)
    is_range = generations and "--gen" not in generations
    is_diff_of_one_world = command.name == "diff" and len(names) <= 1
    if is_range and "--from" in options:
        spelt = [word for pair in generations.items() for word in pair]
    elif is_range and is_diff_of_one_world:
        spelt = [generations.get("--from", "0"), generations.get("--to", "latest")]
    elif list(generations) == ["--gen"] and is_diff_of_one_world:
        spelt = [generations["--gen"]]
    else:
        return ""
    words = [*names, *spelt, *others]
    return did_you_mean([command.name, *words]) if _is_accepted(command, words) else ""


def _generations_apart(
    words: list[str], options: dict[str, Any]
) -> tuple[list[str], dict[str, str], list[str]]:
    """A line's names, its generations by option, and its other options.

    A number without an option is taken for the first end of the range that is still open.
    """
    names: list[str] = []
    numbers: list[str] = []
    generations: dict[str, str] = {}
    others: list[str] = []
    for _, option, value in _parsed(words, _GENERATION_OPTIONS | options, []):
        if option in _GENERATION_OPTIONS and value and option not in generations:
            generations[option] = value[0]
        elif option:
            others += [option, *value]
        elif found := _GENERATIONS.fullmatch(value[0]):
            names += filter(None, [found["name"]])
            numbers += filter(None, [found["first"], found["last"]])
        else:
            names += value
    open_ends = [end for end in ("--from", "--to") if end not in generations]
    if len(numbers) > len(open_ends):
        return words, {}, []
    return names, dict(zip(open_ends, numbers, strict=False)) | generations, others


def _with_cell_joined(words: list[str], options: dict[str, Any]) -> list[str]:
    """The arguments `2 3`, or `2, 3`, are the cell `2,3`."""
    for n, (before, x, y) in enumerate(zip(["", *words], words, words[1:], strict=False)):
        is_value = before in options and not options[before].is_flag
        cell = f"{x.removesuffix(',')},{y}"
        if re.fullmatch(_CELL, cell) and not is_value:
            return [*words[:n], cell, *words[n + 2 :]]
    return list(words)


def _ways_to_change_rule(context: Any) -> str:
    advice = (
        "\nA world and its forks have one rule. To run its cells under another, use "
        "`life new --stamp NAME@GEN --rule RULE`."
    )
    match _split_at_equals(context.meta["words"]):
        # The line is spelt out only if it would do all that was asked.
        case [source, name, "--rule", rule] if context.command.name == "fork":
            with suppress(LifeError, TyperException), Store(context.parent.params["db"]) as store:
                world, when = world_at(store, source, None)
                stamp = f"{world.name}@{world.number(when)}"
                advice += did_you_mean(["new", name, "--stamp", stamp, *_setting(world, rule)])
    return advice


def _setting(world: World, rule: str) -> list[str]:
    """The options for a world of the same shape under another rule."""
    if world.size is None or ":" in rule:
        return ["--rule", rule]
    if (surface := world.info().surface) != Grid(world.size, edges=world.edges).surface:
        return ["--rule", f"{rule}:{surface}"]  # Such as a shifted torus, which has no name.
    return ["--rule", rule, "--size", str(world.size), "--edges", world.edges]


def _is_accepted(command: Any, words: list[str]) -> bool:
    with suppress(TyperException):
        command.parse_args(Context(command, **command.context_settings), list(words))
        return True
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
    return bool(re.fullmatch(_VALUE_PATTERNS.get(option, ".*"), word))


def _misspelt(typed: str, known: Iterable[str]) -> list[str]:
    from difflib import get_close_matches

    # With the dashes, any two options would look alike.
    bare = {word.lstrip("-"): word for word in known}
    closest = get_close_matches(typed.lstrip("-").lower(), bare, n=1, cutoff=0.75)
    return [bare[word] for word in closest]


def _mended(words: list[str], options: dict[str, Any], candidates: list[str]) -> list[str]:
    """An argument that suits one of the options in `candidates` is given to it."""
    has_cells = {*PATTERN_OPTIONS, "--random", "--soup"} & set(words)
    if has_cells:  # A further pattern is then a world's name.
        candidates = [name for name in candidates if name not in PATTERN_OPTIONS]
    arguments: list[str] = []
    named: list[str] = []
    sides: list[str] = []
    for typed, option, value in _parsed(words, options, candidates):
        if option == "--size" and value and value[0].isdecimal():
            # A width goes first. A height, or a number without an option, goes after it.
            goes_last = not typed or typed in _HEIGHT_OPTIONS
            sides.insert(len(sides) if goes_last else 0, value[0])
        elif option:
            named += [option, *value]
        else:
            arguments += value
    if len(sides) == 1:  # One number is the side of a square.
        sides *= 2
    size = ["--size", "x".join(sides)] if sides else []
    return arguments + size + named


def _parsed(
    words: list[str], options: dict[str, Any], candidates: list[str]
) -> Iterator[tuple[str, str, list[str]]]:
    """Each option as it was typed, the option that was meant, and a list of its value, if any.

    For an argument the first is empty. So is the second, unless it suits one of the `candidates`.
    """
    rest = _split_at_equals(words)
    while rest:
        word = rest.pop(0)
        is_option = re.match(r"--?[a-zA-Z]", word)
        if not is_option:
            suited = next((name for name in candidates if _suits(name, word)), "")
            yield "", suited, [word]
            continue
        next_word = rest[0] if rest else ""
        option = word if word in options else _option_meant(word, next_word, options)
        has_value = rest and option in options and not options[option].is_flag
        yield word, option, [rest.pop(0)] if has_value else []


def _split_at_equals(words: list[str]) -> list[str]:
    """`--size=9x9` is two words."""
    parts = (word.split("=", 1) if word.startswith("--") else [word] for word in words)
    return [part for each in parts for part in each]


def _option_meant(typed: str, value: str, options: dict[str, Any]) -> str:
    meanings = [name for name in _MEANINGS.get(typed, ()) if name in options]
    suited = [name for name in meanings if _suits(name, value)]
    guesses = suited or meanings or _misspelt(typed, options)
    return guesses[0] if guesses else typed
