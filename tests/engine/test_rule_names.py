"""Rules by name, and with the endings that other programs give them."""

import pytest
from internals import named_rules

from lifestore import InputError, Rule, parse_pattern


def test_every_name_gives_its_rule_in_the_spelling_by_which_the_name_is_found_again():
    assert {name: str(Rule.of(name)) for name in named_rules()} == named_rules()


@pytest.mark.parametrize(
    ("typed", "rule"),
    [
        ("MAZE", "B3/S12345"),
        ("dry-life", "B37/S23"),
        ("htrees", "B1/S012345678"),
        ("day&night", "B3678/S34678"),
        ("Day_and_Night", "B3678/S34678"),
        ("conways game of life", "B3/S23"),
        ("conway", "B3/S23"),
        ("CONWAY--", "B3/S2-ei3"),
        ("olife", "B2in3/S2-in3"),
        ("LifeSuper", "B3/S23"),
        ("B36/S23History", "B36/S23"),
        ("HighLifeHistory", "B36/S23"),
        ("B3/S23/C2", "B3/S23"),
        ("23/3/2", "B3/S23"),
        ("g2b3s23", "B3/S23"),
        ("34/2/2H", "B2/S34H"),
        ("MAPAsuper", "MAPAsupeg"),
    ],
)
def test_a_rule_is_known_however_it_is_typed(typed, rule):
    assert str(Rule.of(typed)) == rule


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Olife", "could be 'olife' .* or 'OLife'"),
        ("Conway-", "could be 'Conway--' .* or 'Conway'"),
        ("Morely", "Did you mean 'Morley'"),
        ("B4/S345L", "triangular grids"),
        ("B3/S23/C20", "multi-state"),
        ("History", "no rule at all"),
    ],
)
def test_a_tie_a_typo_or_another_grid_is_refused_by_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        Rule.of(typed)


@pytest.mark.parametrize("name", ["2x2", "34 Life", "Life without Death", "Vote 4/5", "Ben's rule"])
def test_a_header_may_name_its_rule(name):
    for text in (
        "x = 1, y = 1, rule = {}\no!",
        "#r {}\nx = 1, y = 1\no!",
        "#Life 1.05\n#R {}\n*",
        "[M2]\n#R {}:T20,20\n*$\n4 0 0 0 1",
        "!Rule: {}\nO",
        "rule={}\no.",
    ):
        assert parse_pattern(text.format(name)).place().rule == Rule.of(name)


def test_other_words_after_a_rule_tag_stay_a_remark():
    pattern = parse_pattern("#R found by hand\n#R Day and Night\nx = 1, y = 1\no!")
    assert (pattern.place().rule.name, len(pattern.origin.comments)) == ("Day & Night", 1)


@pytest.mark.parametrize("rule", ["B36/S23History", "HighLifeHistory"])
def test_any_history_rule_has_the_states_of_life_history(rule):
    grid = parse_pattern(f"x = 5, y = 1, rule = {rule}\nABCDE!").place()
    assert (set(grid), str(grid.rule)) == ({(0, 0), (2, 0), (4, 0)}, "B36/S23")


def test_a_rule_with_several_names_goes_by_the_best_known():
    names = [Rule.of(typed).name for typed in ("Conway", "Move", "Flakes", "B3/S8")]
    assert names == ["Life", "Morley", "Life without Death", None]


def test_info_names_the_rule_if_it_can(life):
    life("new a --rule maze")
    assert "B3/S12345 (Maze)\n" in life("info").stdout
    assert life.json("info")["rule_name"] == "Maze"
    assert life.json("new b --rule B3/S8")["rule_name"] is None
    assert "B3/S8\n" in life("info b").stdout
