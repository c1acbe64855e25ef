"""What is going to be refused is refused before the long work."""

from pathlib import Path

import pytest

from lifestore import LimitError, builtin_pattern

SPOIL, UNREADABLE = "UPDATE snapshots SET cells = flipped(cells)", "Cannot read generation"


@pytest.fixture
def gun(store):
    world = store.create("gun", builtin_pattern("gosper-gun"))
    world.evolve(100_000, jump=True)
    return world


@pytest.fixture
def unreadable_gun(gun, tamper):
    """Any work on its history fails, so another refusal must have come before the work."""
    tamper(SPOIL)


def too_late(*_arguments, **_options):
    pytest.fail("The work began before the refusal.")


def test_a_heat_map_that_is_too_large_is_refused_before_history_is_read(gun):
    with pytest.raises(LimitError, match="past the limit"):
        gun.heatmap(progress=too_late)


def test_an_array_is_refused_for_the_size_that_it_would_have_at_its_end(gun):
    with pytest.raises(LimitError, match=f"{11 * gun.latest.grid.bounds.area:,} cells"):
        gun.to_numpy(step=10_000)


def test_a_page_of_too_many_cells_is_refused_from_samples(life, gun):
    assert "Going by samples" in life("replay --to 99000 -o a.html", code=1).stderr


@pytest.mark.parametrize("ending", ["gif", "png"])
def test_a_replay_of_too_many_pixels_is_refused_by_its_ends(life, store, tamper, ending):
    store.create("gun", "gosper-gun").evolve(100_000, every=50_000)
    tamper(f"{SPOIL} WHERE generation = 50000")
    assert UNREADABLE in life("show --gen 50000", code=1).stderr
    assert "pixels" in life(f"replay --step 500 --cell 2 -o a.{ending}", code=1).stderr


def test_with_a_good_file_the_work_begins(life, unreadable_gun):
    for line in (
        "heatmap -o a.png --region 0,0,50x50",
        "blame 0,4 -o a.gif",
        "show -o a.rle",
        "diff 5 99999 -o a.png",
        "replay -o a.gif --to 90",
        "survey flips --edits gun@0 -o a.png",
    ):
        assert UNREADABLE in life(line, code=1).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("heatmap -o missing/a.png", "Cannot write"),
        ("heatmap -o folder.png", "Cannot write"),
        ("heatmap -o a.png --colors nocolour", "Expected a colour"),
        ("heatmap -o a.png --grid --cell 2", "size of a cell"),
        ("heatmap -o a.png --region 0,0,5000x5000 --cell 9", "pixels"),
        ("blame 0,4 -o missing/a.gif", "Cannot write"),
        ("blame 0,4 -o a.jpg", "ends in .gif"),
        ("show -o missing/a.rle", "Cannot write"),
        ("show -o a.png --colors nocolour", "Expected a colour"),
        ("diff 5 99999 -o missing/a.png", "Cannot write"),
        ("replay -o a.gif --to 9000 --colors nocolour", "Expected a colour"),
        ("survey flips --edits gun@0 -o missing/a.png", "Cannot write"),
    ],
)
def test_a_bad_file_or_look_is_refused_first(life, unreadable_gun, line, cause):
    Path("folder.png").mkdir()
    assert cause in life(line, code=1).stderr


def test_trying_a_file_leaves_it_as_it_was(life, gun):
    kept = Path("out/kept.png")
    kept.parent.mkdir()
    kept.write_text("precious")
    life("heatmap -o out/kept.png", code=1)
    assert (kept.read_text(), list(kept.parent.iterdir())) == ("precious", [kept])
