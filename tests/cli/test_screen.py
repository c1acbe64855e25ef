"""What commands show on a terminal of 80x24."""

import re

import pytest
from internals import application
from rich.cells import cell_len
from typer.main import get_command

COMMANDS = set(get_command(application()).commands)
SESSION = """
    new
    evolve --steps 5
    show --gen 3
    edit --pattern block --at 1,1
    evolve --steps 1000000000000
    fork world-1@2 experiment --stamp 'blinker at=0,0' --stamp 'beehive at=11,1'
    evolve --until-repeat
    tag experiment@4 before-the-crash
    replay --to 3 --no-animate
    replay --to 5 --columns 4
    diff world-1@4 experiment@4
    diverge world-1 experiment
    stats
    heatmap
    why 1,0 experiment@2
    blame experiment
    blame 1,0 experiment@2 --depth 2
    find glider
    identify --pattern pulsar
    census
    predecessor --pattern glider --as before
    patterns
    patterns shuttle
    survey search --soups 2
    interactive
    rename experiment second-try
    use second-try
    dump -o saved.jsonl
    load saved.jsonl restored
    list
    info
    log world-1
    verify
    rm restored --yes
    help
""".strip().splitlines()


def words(lines):
    return set(re.findall(r"[a-z]{2,}", " ".join(lines)))


def test_no_command_shows_a_line_too_wide_or_a_broken_word(screen, monkeypatch, tmp_path):
    def session(columns):
        (folder := tmp_path / str(columns)).mkdir()
        monkeypatch.chdir(folder)
        monkeypatch.setenv("LIFE_DB", "worlds.db")
        return [screen(line, columns, typed="1\n3\nooo\nq\n") for line in SESSION]

    # The player fills the screen, and has tests of its own.
    assert {line.split()[0] for line in SESSION} >= COMMANDS - {"play"}
    for line, narrow, wide in zip(SESSION, session(80), session(200), strict=True):
        assert narrow, line
        # A path is as long as the machine makes it.
        assert max(cell_len(re.sub(r"\S+\.db", "", row)) for row in narrow) <= 80, line
        assert words(narrow) <= words(wide), line


def test_the_first_three_commands_each_show_the_world(screen):
    for line in "new", "evolve --steps 5", "show --gen 3":
        rows = re.findall("│(.*)│", "\n".join(screen(line)))
        assert (len(rows), "".join(rows).count("██")) == (12, 5)


def test_a_glider_on_the_open_plane_is_seen_to_move(screen):
    def labels(lines):
        return lines[0].split(), [line.split()[0] for line in lines if "│" in line]

    assert labels(screen("new --pattern glider")) == (["0", "1", "2"], ["0", "1", "2"])
    assert labels(screen("evolve --steps 20")) == (["5", "6", "7"], ["5", "6", "7"])
    across, down = labels(screen("replay --from 19 --columns 2")[1:])
    assert across.count("5") == 2
    assert "7" in down


def test_a_tall_world_is_drawn_small_enough_for_one_screen(screen):
    shown = screen("new --size 50x80 --pattern glider")
    assert len(shown) <= 24
    assert sum((ord(dots) & 255).bit_count() for dots in re.findall("[⠁-⣿]", "".join(shown))) == 5


@pytest.mark.parametrize("line", ["new -q", "new --json", "new --size 500x500", "evolve -q"])
def test_a_world_is_not_drawn_if_it_is_too_large_or_not_wanted(life, screen, line):
    life("new")
    assert "│" not in "".join(screen(line))


def test_a_pipe_or_a_tiny_terminal_gets_no_drawing(life, screen):
    assert life("new").stdout == life("evolve").stdout == ""
    assert "│" not in "".join(screen("evolve", rows=2))


def test_the_help_fits_one_screen_and_names_every_command(screen):
    shown = screen("--help")
    assert len(shown) < 24
    assert words(shown) >= COMMANDS
    assert "life evolve --steps 5" in "".join(shown)


def test_a_table_gives_up_what_matters_least_and_a_pipe_gets_it_all(life, screen):
    name = "生命" * 30
    life(f"new {name} --pattern block")
    life("evolve --steps 1000000000000")
    header, row, *_ = screen("list")
    assert header.split() == ["name", "size", "generation", "population", "fate"]
    assert re.search(r"生命.*… +endless +1,000,000,000,000 +4 +still", row)
    assert cell_len(row) <= 80
    assert re.search(f"{name} +endless +open +B3/S23", life("list").stdout)


def test_a_table_never_cuts_a_number(life, screen):
    life("new --pattern block")
    life("evolve --steps 1000000000000")
    assert "1,000,000,000,000" in screen("list", columns=20)[1].split()


def test_a_table_wraps_its_last_column_between_words_and_reads_no_markup(life, screen, tmp_path):
    address = "x" * 70
    comment = f"[bold]one[/bold] :smile: {'word ' * 20}{address}"
    (tmp_path / "noted.rle").write_text(f"#C {comment}\nx = 2, y = 2\n2o$2o!")
    life("new --file noted.rle")
    assert comment in " ".join(" ".join(screen("info", columns=60)).split())
    assert comment in life("info").stdout


@pytest.mark.parametrize(("cell", "row"), [("1,0", "│██##██│"), ("1,1", "│· []· │")])
def test_why_marks_the_cell_in_question(life, screen, cell, row):
    life("new --text ooo --edges open")
    life("evolve")
    assert screen(f"why {cell}")[5].endswith(row)


def test_frames_stand_side_by_side(life, screen):
    life("new --text ...../...../.ooo./...../.....")
    life("evolve --steps 2")
    shown = screen("replay --no-animate --columns 2")
    assert [shown[0], shown[3], shown[8]] == [
        "gen 0        gen 1",
        "│· · · · · │ │· · ██· · │",
        "gen 2",
    ]
    piped = life("replay --columns 2").stdout.splitlines()
    assert piped[:4] == ["gen 0  gen 1", ".....  .....", ".....  ..o..", ".ooo.  ..o.."]
