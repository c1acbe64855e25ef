def test_a_soup_is_made_from_its_seed_on_the_open_plane(life):
    assert life.json("new --soup lifestore0")["edges"] == "open"
    assert sum(found["count"] for found in life.json("census")["objects"]) == 28
