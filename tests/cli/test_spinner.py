"""A command that is slow shows that it is working, and leaves no trace of that."""

import os
import select
import sqlite3
from contextlib import closing

import pytest
from support import left_on_screen, read_screen


@pytest.mark.parametrize(
    ("line", "label", "first_line"),
    [
        ("new --text oo/oo --size 2x2", "Working", "╭────╮"),
        ("fork gun twin", "Working", "Forked 'twin' from 'gun' at generation 0, population 36."),
        ("evolve --quiet", "Evolving", "'gun' is at generation 1, population 39."),
    ],
)
def test_a_spinner_turns_until_there_is_something_to_show(life, db, start, line, label, first_line):
    life("new gun --pattern gosper-gun")
    with closing(sqlite3.connect(db)) as another_writer:
        another_writer.execute("BEGIN IMMEDIATE")
        _, screen = start(line)
        shown = read_screen(screen, until=label.encode())
    assert label in shown
    left = left_on_screen(shown + read_screen(screen))
    assert first_line in left
    assert label not in "".join(left)


@pytest.mark.parametrize("line", ["new --file -", "new --text -", "rm gun"])
def test_no_spinner_turns_while_the_user_is_to_type(life, start, line):
    life("new gun --pattern gosper-gun")
    _, screen = start(line)
    shown = b""
    while b"Working" not in shown and select.select([screen], [], [], 2)[0]:
        shown += os.read(screen, 1 << 16)
    assert b"Working" not in shown
