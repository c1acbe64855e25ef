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


def test_a_file_stands_for_either_side_and_is_placed_as_new_would_place_it(life, tmp_path):
    life("new w --size 5x5 --pattern blinker")
    life("evolve")
    (tmp_path / "answer.txt").write_text("...../..o../..o../..o../.....")
    (tmp_path / "wrong@home").write_text("...../..o../..o../...../.....")
    for words in "w@1 answer.txt", "answer.txt w", "w 1 answer.txt", "answer.txt 1", "answer.txt":
        life(f"diff {words} --exit-code", code=0)
    life("diff w - --exit-code", stdin="o$o$o!", code=0)
    assert life.json("diff w wrong@home") == {"born": [], "died": [[2, 3]]}
    assert life.json("diff wrong@home w") == {"born": [[2, 3]], "died": []}
    assert life.json("diff wrong@home answer.txt") == {"born": [[2, 3]], "died": []}
    assert "1 only in w@1" in life("diff w wrong@home").stdout
    assert "No such file" in life("diff w missing.txt", code=1).stderr
    life("diff 0 1 answer.txt", code=2)


def test_a_file_is_read_with_the_options_of_new(life, tmp_path):
    life("new w --text ..../oo../oo../....")
    (tmp_path / "whole.txt").write_text("OOOO\nXXOO\nXXOO\nOOOO")
    assert "--alive" in life("diff w whole.txt", code=1).stderr
    assert life("diff w whole.txt --alive X --exit-code").stderr == ""


def test_a_world_or_a_generation_goes_before_a_file_of_its_name(life, tmp_path):
    life("new w")
    for name in "w", "0", "w@0":
        (tmp_path / name).write_text("o")
        life(f"diff w@0 {name} --exit-code", code=0)


def test_a_diff_of_equal_grids_says_that_they_are_the_same(life):
    life("new a --size 5x5 --pattern blinker")
    life("evolve --steps 2")
    life("fork a b")
    assert life("diff a b").stdout.startswith("a@2 to b@2: the cells are the same\n")
    assert life("diff a 0 2").stdout.startswith("a, generation 0 to 2: the cells are the same\n")
    assert "the same in that region" in life("diff a 0 1 --region 0,0,5x1").stdout
    assert "the same" not in life("diff a 0 1").stdout
