import pytest

pytestmark = pytest.mark.usefixtures("guns")


def test_stats_of_a_region(life):
    rows = life("stats gun --region 0,4,2x2 --to 1 --csv").stdout.splitlines()
    assert [row.split(",")[1] for row in rows[1:]] == ["4", "4"]
