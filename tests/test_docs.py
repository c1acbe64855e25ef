"""The manual's examples run, and print what it says that they print."""

import doctest
import re
import shlex

import pytest
import typer
from internals import application
from support import CHECKOUT, sql

import lifestore

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(application()).commands

# What differs from run to run: times, sizes on disk, paths, and whether the engine is compiled yet.
INCIDENTAL = "|".join([r"[\d-]{10} [\d:]+", r"[\d.,]+ [kM]B", r"\S+\.db", r"Compiling.*?once\."])


def essence(text):
    return re.sub(INCIDENTAL, "", re.sub(r"\s+", " ", text)).split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_as_written(page, lines, db):
    text, variables = page.read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        if language == "console":
            for command, shown in re.findall(r"(?ms)^\$ life (.*?)\n(.*?)(?=^\$ |\Z)", block):
                assert essence("\n".join(lines(command))) == essence(shown), command
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, variables, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            variables = example.globs
        elif language == "sql":
            assert sql(db, block)
    for target in re.findall(r"\]\((?!https:)([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_in_the_manual(name):
    manual = (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")
    assert f"\n### life {name}\n" in manual
    for parameter in COMMANDS[name].params:
        assert parameter.param_type_name == "argument" or any(o in manual for o in parameter.opts)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples_that_parse(life, name):
    examples = re.findall(rf"(?m)^ *life {name}\b([^|>\n]*)", life(f"{name} -h").stdout)
    assert examples
    for example in examples:
        COMMANDS[name].make_context(name, shlex.split(example))


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_fits_the_terminal_and_shows_no_python_types(life, name):
    text = life(f"{name} --help").stdout
    assert not re.search(r"[<{]|None", text)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("name", lifestore.__all__)
def test_every_public_name_exists_and_is_in_the_manual(name):
    assert getattr(lifestore, name).__name__ == name
    assert re.search(rf"`{name}\b", (CHECKOUT / "docs/python.md").read_text(encoding="utf-8"))
