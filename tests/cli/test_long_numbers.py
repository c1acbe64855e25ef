import pytest

from lifestore.errors import InputError
from lifestore.text import figure
from lifestore.worlds.references import parse_count


@pytest.mark.parametrize(
    ("typed", "count"),
    [
        ("1e9", 10**9),
        ("1.5e6", 1_500_000),
        ("9.99999999999999999e17", 10**18 - 1),
        ("2^30", 2**30),
        ("1_000_000", 10**6),
        ("1,000,000", 10**6),
    ],
)
def test_a_count_is_read_exactly(typed, count):
    assert parse_count(typed) == count


@pytest.mark.parametrize("typed", ["9^999999999", "1e999999999", "1e19", "1.55e1", "1,2", "-1e3"])
def test_what_is_no_count_is_refused(typed):
    with pytest.raises(InputError, match="whole number"):
        parse_count(typed)


def test_only_a_very_long_figure_is_shortened():
    assert figure(166_666_666_666_666_713) == "166,666,666,666,666,713"
    assert figure(68 * 10**29 + 1) == "6.8 x 10^30"
