import pytest

pytestmark = pytest.mark.usefixtures("guns")


def test_the_list_shows_forks_under_their_parents(life):
    life("new cat --pattern block")
    rows = life("list").stdout.splitlines()
    below = rows[1 + next(n for n, row in enumerate(rows) if " gun " in row)]
    assert "└ broken @40" in below
