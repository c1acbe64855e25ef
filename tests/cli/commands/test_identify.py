import pytest


def test_identify_prints_every_key_and_needs_no_store(life, db):
    assert life.json("identify --text .o./..o/ooo") == {
        "kind": "spaceship",
        "period": 4,
        "dx": 1,
        "dy": 1,
        "lifespan": 0,
        "apgcode": "xq4_153",
        "name": "Glider",
        "heat": 4,
        "volatility": None,
        **dict.fromkeys(("source", "emits", "trend", "seen_to", "strict_volatility")),
        "world_period": None,
        "mod": 2,
        "symmetry": "C1",
        "min_rule": "B3aijn/S2ae3jnr",
        "max_rule": "B2ikn34-r5-n678/S0234-k5678",
    }
    assert "c/4 diagonal" in life("identify -p xq4_153").stdout
    assert life.json("identify -p acorn --steps 100")["kind"] == "unknown"
    assert life.json("identify --text .o./..o/ooo --rule B2/S --steps 50")["name"] is None
    assert not db.exists()


def test_a_region_is_looked_at_by_itself(life):
    life("new --size 30x20 --pattern beacon --at 1,1")
    life("edit --pattern 'long boat' --at 20,10")
    assert life.json("identify --region 15,5,15x15")["name"] == "Long boat"
    assert life.json("census --region 0,0,9x9")["objects"][0]["name"] == "Beacon"


@pytest.mark.parametrize(
    "line", ["identify r -p block", "census --rule B2/S", "new --soup a -p tub"]
)
def test_options_that_do_not_go_together_are_refused(life, line):
    life(line, code=2)


def test_a_gun_is_told_by_what_it_fires(life):
    found, said = life.json("identify -p gosper-gun"), life("identify -p gosper-gun").stdout
    assert (found["kind"], found["source"], found["period"]) == ("grows", "gun", 30)
    assert found["emits"] == [
        {"apgcode": "xq4_153", "name": "Glider", "count": 1, "dx": 1, "dy": 1}
    ]
    assert "a glider to the south-east in each period" in said
    assert "Gosper glider gun" in life("census -p gosper-gun").stdout


def test_a_trend_is_worded_as_seen_and_not_as_known(life):
    found = life.json("identify --text o --rule B1/S1")
    assert (found["kind"], found["trend"], found["apgcode"]) == ("unknown", "quadratic", None)
    said = life("identify --text o --rule B1/S1").stdout
    assert f"nothing is proved by generation {found['seen_to']:,}" in said
    assert "as far as it was seen" in said


def test_an_object_and_its_finite_world_each_have_their_period(life):
    life("new --size 8x8 --pattern glider")
    found = life.json("identify")
    assert (found["period"], found["world_period"]) == (4, 32)
    assert "4 for the object, and 32 for its whole world\n" in life("identify").stdout
    life("new walled --size 12x12 --edges dead --pattern glider --at 1,1")
    assert "and 1 for its whole world from generation 35 on" in life("identify walled").stdout


def test_identify_tests_a_given_period(life):
    assert life.json("identify -p pulsar --period 30") == life.json("identify -p pulsar")
    assert "not the same after 4 generations" in life("identify -p pulsar --period 4").stdout


def test_an_object_is_given_all_its_names(life):
    lines = [line.split() for line in life("identify -p sir-robin").stdout.splitlines()]
    assert lines[:2] == [["Name", "Sir", "Robin"], ["Also", "called", "282P6H2V1"]]
    assert "Also called" not in life("identify -p glider").stdout
