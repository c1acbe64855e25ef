from lifestore import builtin_names, builtin_pattern


def test_a_named_object_can_be_previewed(life):
    assert "mango: still life: xs8_69ic" in life("patterns Mango").stdout


def names(life, words):
    return [each["name"] for each in life.json(f"patterns {words}")]


def test_a_word_that_is_no_name_is_sought_among_them_all(life):
    found = names(life, "'Bee Shut'")
    assert found[0] == "queen-bee-shuttle"
    assert all("bee" in name and "shut" in name for name in found)
    listed = life("patterns 'Bee Shut'").stdout.splitlines()
    assert [line.split()[0] for line in listed] == found


def test_a_kind_finds_the_patterns_of_that_kind(life):
    assert {"acorn", "bunnies"} <= set(names(life, "methuselahs"))


def test_an_exact_name_is_previewed_unless_all_are_asked_for(life):
    assert names(life, "pond") == ["pond"]
    assert {"pond", "bi-pond"} <= set(names(life, "pond --all"))


def test_all_lists_every_name_and_each_gives_cells(life):
    listed = [line.split()[0] for line in life("patterns --all").stdout.splitlines()]
    assert len(listed) == len(set(listed)) > 1500
    assert set(listed) > {*builtin_names(), "mango"}
    assert all(builtin_pattern(name).population for name in listed)


def test_a_word_in_no_name_fails_with_the_nearest(life):
    assert "Did you mean 'glider'?" in life("patterns glidr", code=1).stderr
