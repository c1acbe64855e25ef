import re
from hashlib import sha256

import numpy as np
import pytest

from lifestore import Grid, InputError, Pattern

SITE = "https://catagolue.hatsya.com"


@pytest.mark.parametrize(
    ("address", "rule"),
    [
        (f"{SITE}/hashsoup/C1/k_abc123/b3s23", "B3/S23"),
        (f" {SITE}/hashsoup/C1/k_abc123/b36s23/?from=forum#top\n", "B36/S23"),
        ("catagolue.appspot.com/hashsoup/C1/k_abc123/b2-as12", "B2-a/S12"),
        ("/hashsoup/C1/k%5Fabc123/b38s23", "B38/S23"),
        ("C1/k_abc123/b36s23", "B36/S23"),
        ("C1/k_abc123", "B3/S23"),
    ],
)
def test_an_address_gives_its_soup_under_its_rule(address, rule):
    assert Pattern.soup(address).place() == Pattern.soup("k_abc123").place(rule=rule)


def test_a_world_from_an_address_names_the_seed_and_may_have_another_rule(life):
    address = f"{SITE}/hashsoup/C1/k_abc123/b36s23"
    assert "B36/S23" in life(f"new --soup {address}").stderr
    made = life(f"new --soup {address} --rule B3/S23").stderr
    assert "B3/S23" in made
    assert "from Catagolue's soup k_abc123." in made


@pytest.mark.parametrize("symmetry", ["D8_1", "d8_1", "D4_+2", "D2_x", "C2_4", "8x32"])
@pytest.mark.parametrize("form", ["{}/k_abc123", SITE + "/hashsoup/{}/k_abc123/b3s23"])
def test_an_address_gives_the_symmetry(life, store, symmetry, form):
    life(f"new a --soup {form.format(symmetry)}")
    life(f"new b --soup k_abc123 --symmetry {symmetry}")
    assert store["a"][0].grid == store["b"][0].grid == Pattern.soup("k_abc123", symmetry).place()
    assert store["a"][0].grid != Pattern.soup("k_abc123").place()


@pytest.mark.parametrize(("named", "meant"), [("G1", "C1"), ("g2_4", "C2_4"), ("H4_+2", "D4_+2")])
def test_the_soups_of_g_and_h_are_those_of_c_and_d(named, meant):
    assert Pattern.soup(f"{named}/k_abc123").place() == Pattern.soup("k_abc123", meant).place()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--soup G3/k_abc123", "no symmetry G3,"),
        ("--soup k --symmetry D9", "no symmetry D9,"),
        ("--soup C2_4/k --symmetry D8_1", "both as C2_4 and as D8_1"),
    ],
)
def test_an_unknown_or_a_second_symmetry_is_refused(life, store, options, cause):
    assert cause in life(f"new {options}", code=1).stderr
    assert store.names() == []


@pytest.mark.parametrize("group", ["C2_", "C4_", "D2_+", "D4_+", "D4_x", "D8_"])
def test_a_soup_has_the_symmetry_of_its_name(group):
    images = {
        "C2_": [lambda a: a[::-1, ::-1]],
        "C4_": [np.rot90],
        "D2_+": [np.flipud],
        "D4_+": [np.flipud, np.fliplr],
        "D4_x": [np.transpose, lambda a: a[::-1, ::-1]],
        "D8_": [np.transpose, np.flipud],
    }
    odd, even = (
        np.array(Pattern.soup("k", group + n)) for n in ("1", "2" if "2_+" in group else "4")
    )
    assert (len(odd), len(even)) == (31, 32)
    for cells in odd, even:
        assert all((image(cells) == cells).all() for image in images[group])
        assert (cells == np.fliplr(cells)).all() == (group in ("D4_+", "D8_"))


def test_a_symmetric_soup_is_made_of_the_seeds_own_cells():
    own = np.array(Pattern.soup("k"))
    assert (np.array(Pattern.soup("k", "C2_4"))[16:, 16:] == own).all()
    assert (np.array(Pattern.soup("k", "4x64")) == own.reshape(4, 64)).all()
    assert (np.array(Pattern.soup("k", "D2_x")) == np.triu(own) | np.triu(own).T).all()
    assert [np.shape(Pattern.soup(seed, "C2_2")) for seed in ("k_", "l_")] == [(32, 31), (31, 32)]


@pytest.mark.parametrize(
    "text",
    [
        f"{SITE}/object/xs4_33/b3s23",
        f"{SITE}/hashsoup/C1",
        "catagolue.hatsya.com/census/b3s23",
        "C1/",
        "C1/a/b3s23/more",
    ],
)
def test_an_address_of_no_soup_is_refused(text):
    with pytest.raises(InputError, match="not the address of a soup"):
        Pattern.soup(text)


@pytest.mark.parametrize("seed", ["a/b", "C1", "D8_1", "50%25", "runs/C1/7"])
def test_other_text_is_a_seed_as_it_stands(seed):
    assert Pattern.soup(seed).origin.source == f"Catagolue's soup {seed}"


def test_a_seed_that_looks_like_an_address_is_given_in_one():
    assert Pattern.soup("C1/D8_1%2Fk_0").origin.source == "Catagolue's soup D8_1/k_0"


@pytest.mark.parametrize("root", ["D8_1/k_", "C1/a%2F?", f"{SITE}/hashsoup/C1/x/", "plain/"])
def test_a_survey_leads_to_its_own_soups_whatever_its_root(life, store, root):
    survey = store.survey("s", soups=1, root=root)
    digest = np.frombuffer(sha256(f"{root}0".encode()).digest(), np.uint8)
    soup = Grid.from_numpy(np.unpackbits(digest).reshape(16, 16), edges="open")
    assert survey.grid(survey[0]) == soup
    life(re.search(r"life (new --soup .*)", life("survey s").stdout)[1])
    assert store.world()[0].grid == soup
