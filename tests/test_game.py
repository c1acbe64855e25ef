import pytest

from lifestore import InputError, create_game


def evolved(text, **options):
    game = create_game(text, **options)
    game.evolve()
    return game.render()


def test_a_game_of_any_size_wraps_at_its_edges():
    assert evolved("0***000\n0000000\n0000000\n0000000") == "00*0000\n00*0000\n0000000\n00*0000"


def test_a_game_may_have_dead_edges():
    assert evolved("***\n000\n000", edges="dead") == "0*0\n0*0\n000"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("....\n.oo.\n.o..\n....\n", "....\n.oo.\n.oo.\n....\n"),
        ("----\n-XX-\n-X--\n----", "----\n-XX-\n-XX-\n----"),
        ("0 0 0\n0 * 0\n0 0 0", "0 0 0\n0 0 0\n0 0 0"),
        ("***\n***\n***", "000\n000\n000"),
    ],
)
def test_a_game_keeps_its_symbols_separator_and_final_newline(before, after):
    assert evolved(before) == after


@pytest.mark.parametrize("text", ["", "00\n0", "0*0\n0?0"])
def test_bad_text_makes_no_game(text):
    with pytest.raises(InputError):
        create_game(text)
