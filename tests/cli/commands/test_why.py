import pytest

pytestmark = pytest.mark.usefixtures("guns")


def test_why_explains_a_cell_in_words_and_as_json(life):
    life("new b --text ooo --edges open")
    life("edit --set 9,9")
    life("evolve")
    assert "Edit: " in life("why 9,9 b@1").stdout
    assert "Underpopulation: " in life("why 9,9").stdout
    assert life.json("why 0,0 b@0")["reason"] == "start"
    found = life.json("why 1,-1")
    assert found == {"alive": True, "neighbours": 3, "reason": "birth", "since": 2}


def test_why_says_when_an_edit_left_a_cell_as_it_was(life):
    life("new b --text ooo --edges open")
    life("edit --set 9,9 --set 1,0 --clear 2,0")
    life("fork b twin --set 2,0")
    untouched = "An edit made this generation (1 set, 1 cleared), and left this cell as it was."
    for asked in "0,0 b", "1,0 b", "5,5 b", "0,0 twin":
        assert untouched in life(f"why {asked}").stdout
        assert life.json(f"why {asked}")["reason"] == "edit"
    # The last is as it was a generation before, but only because the fork put it back.
    for asked in "9,9 b", "2,0 b", "9,9 twin", "2,0 twin":
        assert "Edit: it is as an edit left it" in life(f"why {asked}").stdout
    life("edit twin --step --set 20,20")
    assert "Edit: " in life("why 20,20 twin").stdout
    assert "Survival: " in life("why 1,0 twin").stdout
