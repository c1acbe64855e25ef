def test_a_named_object_can_be_previewed(life):
    assert "mango: still life: xs8_69ic" in life("patterns Mango").stdout
