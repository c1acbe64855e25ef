"""What the commands draw on a terminal, and how the player takes its signals and keys."""

import os
import re
import signal

import pytest
from support import read_screen


def test_cells_look_square_and_have_coordinates(life, lines):
    life("new --text o../.o.")
    assert lines("show")[1:] == ["   0 1 2", "  ╭──────╮", "0 │██· · │", "1 │· ██· │", "  ╰──────╯"]


def test_coordinates_stand_over_their_cells(life, lines):
    life("new --stamp 'oo/o. at=-10,99' --stamp 'o at=5,101'")
    assert lines("show")[1:6] == [
        "     -10 -8  -6  -4  -2  0   2   4",
        "    ╭────────────────────────────────╮",
        " 99 │████· · · · · · · · · · · · · · │",
        "100 │██· · · · · · · · · · · · · · · │",
        "101 │· · · · · · · · · · · · · · · ██│",
    ]


@pytest.mark.parametrize("command", ["show", "replay --no-animate"])
def test_cells_are_not_merged_while_they_fit_the_width(life, screen, command):
    life("new --size 50x80 --random 0.3 --seed 1")
    rows = [row for line in screen(command) for row in re.findall("│(.*)│", line)]
    halves = [(x, 2 * y, sign) for y, row in enumerate(rows) for x, sign in enumerate(row)]
    upper = {(x, y) for x, y, sign in halves if sign in "▀█"}
    assert upper | {(x, y + 1) for x, y, sign in halves if sign in "▄█"} == life.cells()


def test_a_diff_has_a_character_for_each_cell_while_they_fit_the_width(life, lines):
    life("new --size 50x80 --random 0.3 --seed 1")
    life("evolve")
    rows = [row for line in lines("diff") for row in re.findall("│(.*)│", line)]
    born = [[x, y] for y, row in enumerate(rows) for x, sign in enumerate(row) if sign == "+"]
    assert born == life.json("diff")["born"]


def test_interactive_draws_as_show_does_and_takes_enter_for_next(start):
    _, screen = start("interactive")
    os.write(screen, b"3\n3\n...\nooo\n...\n\nq\n")
    shown = re.sub(r"\x1b\[[0-9;]*m", "", read_screen(screen))
    assert "0 │· ██· │" in shown.partition("generation 1")[2]


@pytest.mark.parametrize("side", [200, 500, 1000, 3000])
def test_a_world_that_is_a_third_alive_does_not_look_solid(life, screen, side):
    life(f"new --size {side}x{side} --random 0.3 --seed 1")
    signs = "".join(re.findall("│(.*)│", "\n".join(screen("show"))))
    shades = {" ": 0, "·": 0.05, "░": 0.25, "▒": 0.5, "▓": 0.75, "█": 1}
    ink = [shades.get(sign, (ord(sign) & 255).bit_count() / 8) for sign in signs]
    assert 0.2 < sum(ink) / len(ink) <= 0.5


def test_a_diff_needs_no_colour(life, start):
    life("new --text ...../...../.ooo./...../.....")
    life("evolve")
    shown = read_screen(start("diff", NO_COLOR="1")[1])
    assert "38;5" not in shown
    assert re.search(r"(?s)\+\+.*--.*██.*--.*\+\+.*born", shown)


@pytest.mark.parametrize("command", ["show", "diff", "replay --no-animate", "stats"])
@pytest.mark.parametrize("size", ["300x3", "3x1000", "900x900"])
def test_a_large_world_is_scaled_with_a_notice_and_never_wrapped(life, screen, size, command):
    life(f"new --size {size} --random 0.5 --seed 1")
    shown = screen(command, columns=40)
    assert max(map(len, shown)) <= 40
    assert len(shown) <= 210
    assert command == "stats" or "Scaled" in " ".join(shown)


def test_a_mostly_empty_world_is_cropped_to_what_lives(life, lines):
    life("new --size 1000000x1000000 --pattern blinker")
    assert lines("show")[3:] == [
        "500000 │██████│",
        "       ╰──────╯",
        "Cropped to what lives: 3x1 at 499999,500000.",
    ]


@pytest.mark.parametrize(("width", "height"), [(50, 80), (40, 10)])
def test_a_world_that_fits_at_a_column_a_cell_is_shown_whole(life, screen, width, height):
    life(f"new --size {width}x{height} --pattern glider")
    rows = re.findall("│(.*)│", "\n".join(screen("show")))
    assert [len(row) for row in rows] == [width] * (height // 2)


def test_the_chart_comes_with_minimum_maximum_and_fate(life, lines):
    life("new --pattern diehard")
    life("evolve --steps 140")
    shown = lines("stats")
    assert shown[1].startswith("40 ┤")
    assert shown[-3:] == [
        "Minimum  0 at generation 130",
        "Maximum  40 at generation 94",
        "Fate     died out at generation 130",
    ]


def test_a_terminal_without_unicode_gets_ascii(life, lines):
    life("new --text o../.o.")
    assert lines("show", PYTHONIOENCODING="ascii")[3] == "0 |##. . |"


@pytest.mark.parametrize(("reply", "left"), [(b"n\n", 1), (b"\n", 1), (b"y\n", 0)])
def test_rm_asks_first(life, start, reply, left):
    life("new a")
    process, screen = start("rm a")
    read_screen(screen, until=b"y/N")
    os.write(screen, reply)
    process.wait()
    assert len(life.json("list")) == left


def test_closing_the_terminal_on_the_player_loses_nothing_that_was_shown(life, start):
    life("new --pattern acorn")
    process, screen = start("play")
    shown = read_screen(screen, until=rb" of ([3-9]|\d\d)")
    process.send_signal(signal.SIGHUP)
    shown += read_screen(screen)
    assert process.wait() == 0, shown[-3000:]
    assert life.json("info")["generation"] >= 3


@pytest.mark.parametrize(("state", "shown"), [("--pattern acorn", 3), ("--size 9x9", 0)])
def test_the_player_ends_when_its_terminal_has_gone_though_no_signal_says_so(
    life, start, state, shown
):
    life(f"new {state}")
    process, screen = start("play --fps 60")
    read_screen(screen, until=rb" of ([3-9]|\d\d)" if shown else b"paused")
    with open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), screen)  # This closes it, and leaves the fixture a file to close.
    process.wait()
    assert life.json("info")["generation"] >= shown


def test_the_player_takes_the_screen_again_only_after_it_was_suspended(life, start):
    takes_the_screen = "\x1b[?1049h"
    life("new --size 9x9")
    process, screen = start("play")
    read_screen(screen, until=b"paused")
    process.send_signal(signal.SIGTSTP)
    read_screen(screen, until=rb"\?1049l")
    os.waitpid(process.pid, os.WUNTRACED)
    process.send_signal(signal.SIGCONT)
    assert takes_the_screen in read_screen(screen, until=rb"\?2004h")
    process.send_signal(signal.SIGCONT)  # As `timeout` sends beside its SIGTERM.
    process.terminate()
    assert takes_the_screen not in read_screen(screen)
    assert process.wait() == 0


def drag(row, columns):
    """What a terminal sends for a drag along a row of a 16x12 world, in the middle of 80x24."""
    first, *rest = places = [f"{25 + 2 * x};{5 + row}" for x in columns]
    moves = "".join(f"\x1b[<32;{place}M" for place in rest)
    return f"\x1b[<0;{first}M{moves}\x1b[<0;{places[-1]}m".encode()


def test_drags_that_arrive_together_with_keys_lose_no_cell(life, start):
    life("new --size 16x12")
    process, screen = start("play")
    read_screen(screen, until="╰".encode())
    os.write(screen, drag(1, range(2, 12)) + drag(4, range(9, 3, -1)) + b"\rq")
    read_screen(screen)
    assert process.wait() == 0
    assert life.cells() == {(x, 1) for x in range(2, 12)} | {(x, 4) for x in range(4, 10)}


def test_keys_that_arrive_together_act_in_order(life, start):
    life("new --size 16x12")
    process, screen = start("play")
    read_screen(screen, until=b"paused")
    os.write(screen, b"e \x1b[C p")
    read_screen(screen, until=b"Stamp what")
    os.write(screen, b"block at=0,0\r")
    read_screen(screen, until=b"stamping at")
    os.write(screen, b" \rq")
    read_screen(screen)
    assert process.wait() == 0
    assert life.cells() == {(8, 6), (9, 6), (0, 0), (0, 1), (1, 0), (1, 1)}
