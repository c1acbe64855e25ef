def test_cells_of_two_worlds_are_only_in_one_and_not_born_or_dead(life, lines):
    life("new a --text oo./.../...")
    life("new b --text o../.../ooo")
    shown = lines("diff a b")
    assert shown[0] == "a@0 to b@0: 3 only in b, 1 only in a"
    assert shown[-1] == "++ only in b  -- only in a  ██ unchanged"
    assert life.json("diff a b").keys() == {"born", "died"}


def test_a_diff_of_worlds_of_different_sizes_says_so(life):
    life("new a")
    life("new b --edges open")
    assert "'a' is 16x12, and 'b' is endless" in life("diff a b").stderr
