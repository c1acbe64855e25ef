import pytest

pytestmark = pytest.mark.usefixtures("guns")


def test_find_exits_as_grep_does(life):
    first, *later = life.json_lines("find glider gun --all")
    assert life.json_lines("find glider gun") == [first]
    assert later[-1]["generation"] == 200
    assert "nowhere" in life("find pulsar gun", code=1).stderr
    life("find glider nobody", code=2)
    life("diff gun@0 nobody@0 --exit-code", code=2)


def test_a_match_says_how_it_is_turned(life):
    life("new turned --stamp 'glider phase=1 rotate=90 at=4,7'")
    stamp = "phase=1 rotate=90 at=4,7"
    assert life("find glider").stdout == f"generation 0 at 4,7  stamp: {stamp}\n"
    assert life.json_lines("find glider") == [{"generation": 0, "x": 4, "y": 7, "stamp": stamp}]
