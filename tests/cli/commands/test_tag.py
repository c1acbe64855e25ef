import pytest

pytestmark = pytest.mark.usefixtures("guns")


def test_a_tag_works_wherever_a_generation_does(life):
    life("use gun")
    life("tag gun@30 peak")
    for place in "gun@peak", "peak", "@peak", "--gen peak":
        assert life.json(f"show {place}")["generation"] == 30
    assert life.json("info gun")["tags"] == {"peak": 30}
    assert "peak" in life("log gun").stdout
    life("tag gun peak --delete")
    assert "no tag 'peak'" in life("show gun@peak", code=1).stderr


def test_a_bare_word_is_a_world_before_it_is_a_tag(life):
    life("use gun")
    life("tag gun@30 other")
    life("new other --pattern block")
    life("use gun")
    assert life.json("show other")["generation"] == 0
    assert life.json("show @other")["generation"] == 30


@pytest.mark.parametrize("label", ["12", "1e6", "a@b", "''"])
def test_a_label_that_could_be_mistaken_is_refused(life, label):
    life(f"tag gun@3 {label}", code=1)
    assert life.json("info gun")["tags"] == {}


def test_tags_are_inherited_up_to_the_fork_and_travel_in_dumps(life):
    life("tag gun@39 early")
    life("tag gun@40 late")
    life("tag broken@41 nudge")
    life("dump broken -o broken.jsonl")
    life("load broken.jsonl copy")
    for name in "broken", "copy":
        assert life.json(f"info {name}")["tags"] == {"early": 39, "nudge": 41}
    assert "inherited" in life("tag broken early --delete", code=1).stderr
    assert "already" in life("tag gun@7 early", code=1).stderr


def test_a_damaged_tag_is_noticed_and_its_loss_is_reported(life, tamper):
    life("tag gun@40 early")
    tamper("UPDATE tags SET generation = 39")
    assert "damaged" in life("show gun@early", code=1).stderr
    life("verify", code=1)
    assert "table tags was damaged" in life("verify --repair", code=1).stdout
    assert life.json("info gun")["tags"] == {}
