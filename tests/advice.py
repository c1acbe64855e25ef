"""Holds each refusal to the options of the command that it is about."""

import re

import typer
from internals import application

_LIFE = typer.main.get_command(application())
_OPTION = r"(?<![\w-])--[a-z][a-z-]*"
_QUOTED_LINE = r"`life ([^`]*)`"


def _options_of(words):
    """Those of `life` itself, and of the first command among the words."""
    commands = [_LIFE.commands[word] for word in words if word in _LIFE.commands]
    parameters = [parameter for each in (_LIFE, *commands[:1]) for parameter in each.params]
    return {"--help", *(option for parameter in parameters for option in parameter.opts)}


def lacking_options(words, message):
    """The options that a message names in vain. It may repeat what was typed, right or wrong."""
    lacking = set()
    for line in re.findall(_QUOTED_LINE, message):
        lacking |= set(re.findall(_OPTION, line)) - _options_of(line.split())
    named = re.findall(_OPTION, re.sub(_QUOTED_LINE, "", message))
    typed = re.findall(_OPTION, " ".join(words))
    return lacking | (set(named) - set(typed) - _options_of(words))
