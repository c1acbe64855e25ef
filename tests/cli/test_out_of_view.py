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
