import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("guns")


def test_a_replay_shows_how_another_world_differs(life):
    life("replay gun --against broken --from 40 --to 60 -o both.gif")
    life("replay gun --from 40 --to 60 -o one.gif")
    with Image.open("both.gif") as both, Image.open("one.gif") as one:
        both.seek(20), one.seek(20)
        assert len(both.convert("RGB").getcolors()) > len(one.convert("RGB").getcolors())
