"""The manual's examples run, and print what it says that they print."""

import doctest
import re
import shlex
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import typer
from internals import application
from support import CHECKOUT, LIFE, not_on_windows

import lifestore

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
COMMANDS = typer.main.get_command(application()).commands

# What differs from run to run: times, sizes on disk, paths, and whether the engine is compiled yet.
INCIDENTAL = "|".join([r"[\d-]{10} [\d:]+", r"[\d.,]+ [kM]B", r"\S+\.db", r"Compiling.*?once\."])


def essence(text):
    return re.sub(INCIDENTAL, "", re.sub(r"\s+", " ", text)).split()


def result_as_a_table(db, query):
    """In Markdown, with the names of its columns."""
    with closing(sqlite3.connect(db)) as connection:
        cursor = connection.execute(query)
        names = [column[0] for column in cursor.description]
        rows = [["NULL" if value is None else str(value) for value in row] for row in cursor]
    heading, *lines = (f"| {' | '.join(row)} |" for row in [names, *rows])
    return "\n".join([heading, "|---" * len(names) + "|", *lines])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_as_written(page, screen, db):
    text, variables = page.read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        if language == "console":
            for command, shown in re.findall(r"(?ms)^\$ life (.*?)\n(.*?)(?=^\$ |\Z)", block):
                lines = screen(command, rows=50, codes=(0, 1))
                assert essence("\n".join(lines)) == essence(shown), command
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, variables, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            variables = example.globs
        elif language == "sql":
            shown = text.partition(f"{block}```")[2].strip().partition("\n\n")[0]
            assert result_as_a_table(db, block) == shown
    # An example with no transcript takes over the screen, runs long, or needs a file of yours.
    for command in re.findall(r"(?m)^(?:    )?life ([a-z]+)\b([^>\n]*)$", text):
        COMMANDS[command[0]].make_context(command[0], shlex.split(command[1]))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, CHECKOUT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), (file, anchor)


@not_on_windows("has no POSIX shell")
def test_the_teachers_loop_marks_a_folder_of_answers(life):
    text = (CHECKOUT / "docs/teaching.md").read_text(encoding="utf-8")
    life(re.search(r"\$ life (new task .*)", text)[1])
    life("evolve")
    Path("answers").mkdir()
    for name, rows in {"a": "...../.ooo./.o.o./.ooo./.....", "b": "(1,1)(2,2)", "c": "o"}.items():
        Path("answers", name).write_text(rows.replace("/", "\n"))
    loop = re.search(r"(?s)```sh\n(for .*?)```", text)[1]
    script = f'life() {{ {shlex.join(LIFE)} "$@"; }}\n{loop}'
    marks = subprocess.run(["sh", "-c", script], capture_output=True, text=True).stdout
    assert marks.split()[::2] == ["right", "wrong", "unreadable"]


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
