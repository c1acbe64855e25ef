import re

import pytest
from PIL import Image


@pytest.mark.parametrize("command", ["show", "diff"])
def test_drawings_show_the_ash_and_say_what_is_out_of_view(life, lines, settled, command):
    life("evolve --steps 10000000000")
    shown = lines(command, columns=120, rows=60)
    assert shown[-1] == "6 gliders are out of view."
    assert re.search("╭─{109}╮", " ".join(shown))


@pytest.mark.parametrize("line", ["show -o a.png", "diff -o a.png", "replay --from 9990 -o a.gif"])
def test_pictures_show_the_ash_and_say_what_is_out_of_view(life, settled, line):
    life("evolve --steps 8464")
    assert "6 gliders are out of view." in life(line).stderr
    with Image.open(line[-5:]) as image:
        assert image.width == (109 + 2 * 2) * 7


def test_text_and_json_still_hold_every_cell(life, settled):
    assert life("show").stdout.count("*") == len(life.cells()) == 116


@pytest.mark.parametrize("line", ["show", "replay --from 10000001536"])
def test_a_pipe_gets_the_ash_if_no_picture_could_hold_the_ships(life, settled, line):
    life("evolve --to 10000001536")
    result = life(line)
    assert result.stdout.count("*") == 116 - 6 * 5
    assert result.stderr == "6 gliders are out of view.\n"


@pytest.mark.parametrize("options", ["-o r.txt", "--format text"])
def test_an_export_never_leaves_the_ships_out(life, settled, options):
    life("evolve --steps 10000000000")
    assert "past the limit" in life(f"show {options}", code=1).stderr
