import re

import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("guns")


def test_a_replay_shows_how_another_world_differs(life):
    life("replay gun --against broken --from 40 --to 60 -o both.gif")
    life("replay gun --from 40 --to 60 -o one.gif")
    with Image.open("both.gif") as both, Image.open("one.gif") as one:
        both.seek(20), one.seek(20)
        assert len(both.convert("RGB").getcolors()) > len(one.convert("RGB").getcolors())


def test_a_replay_of_a_world_that_was_never_evolved_says_how_to_run_it(life, lines):
    life("new 'my ship' --pattern glider")
    shown = " ".join(lines("replay"))  # It ends by itself, which the player would not.
    assert "my ship, generation 0: population 5" in shown
    assert "`life play 'my ship'`" in shown
    life(re.search("`life (evolve.*?)`", life("replay -o ship.gif").stderr)[1])
    assert "evolve" not in life("replay --to 0").stderr
