import pytest
from internals import compare_worlds_with_little_work

pytestmark = pytest.mark.usefixtures("guns")


def test_diverge_tells_and_charts_the_damage(life, lines):
    assert life.json("diverge gun broken")["first"] == 40
    rows = life("diverge gun broken --csv").stdout.splitlines()
    assert (rows[:2], len(rows)) == (["generation,cells,x,y,width,height", "0,0,,,,"], 202)
    assert "They first differ at generation 40." in lines("diverge gun broken")
    assert "are equal" in life("diverge gun broken --to 39").stdout


def test_a_region_is_compared_alone(life):
    assert life.json("diverge gun broken --region -90,0,9x9") == dict.fromkeys(
        ["first", "rejoined", "peak", "samples"]
    )
    assert (
        "They are equal in -90,0,9x9 from" in life("diverge gun broken --region -90,0,9x9").stdout
    )
    assert life("diverge gun broken --region -90,0,9x9 --csv").stdout.endswith("200,0,,,,\n")


def test_an_answer_from_samples_says_what_is_not_proved(life, monkeypatch):
    compare_worlds_with_little_work(monkeypatch, 10**6)
    life("evolve gun --to 5000 --jump")
    life("fork gun@50 blinking --set -50,0 --set -50,1 --set -50,2")
    life("evolve blinking --to 5000 --jump")
    samples = life.json("diverge gun blinking")["samples"]
    whole = life("diverge gun blinking").stdout
    assert f"Among {samples:,} samples, the damage peaks at generation 50" in whole
    assert "between samples" not in whole
    assert "between samples" in life("diverge gun blinking --region -48,0,3x3").stdout


def test_an_edit_that_took_a_generation_is_said_to_put_its_world_behind(life):
    def said_after(edit, worlds="gun other"):
        life("fork gun@150 other")
        life(f"edit other {edit}")
        life("evolve other --to 200")
        said = " ".join(life(f"diverge {worlds}").stdout.split())
        life("rm other --yes")
        return said

    behind = "other was edited at generation 151. The edit took a generation, so other is a step"
    assert behind in said_after("--set 5,25")
    assert behind in said_after("--set 5,25", "other gun")
    assert "behind" not in said_after("--set 5,25 --step")
    assert "behind" not in said_after("--restore 20")


def test_worlds_that_both_spent_a_generation_on_an_edit_are_in_step(life):
    for name, cell in ("a", "5,25"), ("b", "9,25"):
        life(f"fork gun@150 {name}")
        life(f"edit {name} --set {cell}")
    said = life("diverge a b").stdout
    assert "first differ at generation 151" in said
    assert "behind" not in said
