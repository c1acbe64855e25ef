def test_rm_takes_several_worlds_and_removes_none_if_it_must_refuse_one(life, store):
    for line in "new a", "fork a b", "fork b c", "new d", "new e":
        life(line)
    assert "'b', 'c'" in life("rm d a --yes", code=1).stderr
    assert "no world 'x'" in life("rm d x --yes", code=1).stderr
    assert "'a', 'b', 'c' and 'd'" in life("rm d a --forks", code=1).stderr
    assert store.names() == ["a", "b", "c", "d", "e"]
    assert [world["name"] for world in life.json_lines("rm d c d --yes")] == ["c", "d"]
    life("rm a --forks --yes")
    assert store.names() == ["e"]
    life("verify")
