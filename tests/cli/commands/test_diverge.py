import pytest

pytestmark = pytest.mark.usefixtures("guns")


def test_diverge_tells_and_charts_the_damage(life, lines):
    assert life.json("diverge gun broken")["first"] == 40
    rows = life("diverge gun broken --csv").stdout.splitlines()
    assert (rows[:2], len(rows)) == (["generation,cells,x,y,width,height", "0,0,,,,"], 202)
    assert "They first differ at generation 40." in lines("diverge gun broken")
    assert "are equal" in life("diverge gun broken --to 39").stdout
