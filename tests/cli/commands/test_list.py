import pytest

pytestmark = pytest.mark.usefixtures("guns")


def test_the_list_shows_forks_under_their_parents(life):
    life("new cat --pattern block")
    rows = life("list").stdout.splitlines()
    below = rows[1 + next(n for n, row in enumerate(rows) if " gun " in row)]
    assert "└ broken @40" in below


@pytest.mark.parametrize(
    ("options", "kept", "dropped"),
    [("--size 9x9", "edges", "rule"), ("--edges open --rule highlife", "rule", "edges")],
)
def test_a_narrow_list_first_drops_what_is_the_same_for_all(life, screen, options, kept, dropped):
    life(f"new cat --pattern block {options}")
    just_too_narrow = max(map(len, screen("list", columns=200)[:-1])) - 1
    header = screen("list", columns=just_too_narrow)[0].split()
    assert kept in header
    assert dropped not in header
