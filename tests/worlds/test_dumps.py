import io

import pytest
from support import dump_lines, dumped, history_rows, sql, with_right_checksums

from lifestore import InputError, Pattern, Store


@pytest.fixture
def fork(store):
    world = store.create("soup", Pattern.random("64x64", seed=3))
    world.evolve(300)
    fork = world.fork("fork", 120, alive=[(0, 0)])
    fork.evolve(100, every=7)
    return fork


@pytest.fixture
def dump(fork):
    return dumped(fork)


@pytest.fixture
def other():
    with Store("other.db") as other:
        yield other


def test_a_fork_loads_into_another_store_as_a_world_of_its_own(fork, dump, other):
    loaded = other.load(io.BytesIO(dump))
    assert list(loaded) == list(fork)
    assert other.names() == ["fork"]
    assert loaded.info().forked_from is None


def test_a_dump_is_about_the_size_of_its_first_generation(store, tmp_path):
    world = store.create("soup", Pattern.random("256x256", seed=3))
    world.evolve(500)
    world.dump("soup.jsonl")
    assert (tmp_path / "soup.jsonl").stat().st_size < 2 * 256 * 256 / 8


def test_a_dump_survives_windows_line_ends_and_encodings(fork, dump, other):
    resaved = dump.decode().replace("\n", "\r\n").encode("utf-16")
    assert other.load(io.BytesIO(resaved)).latest == fork.latest


def without_line(index):
    def change(dump):
        lines = dump.splitlines(keepends=True)
        del lines[index]
        return b"".join(lines)

    return change


@pytest.mark.parametrize(
    "change",
    [
        *map(without_line, [0, 1, 2, -2, -1]),
        lambda dump: dump[: len(dump) // 2],
        lambda dump: dump + dump,
        lambda dump: dump.replace(b"B3/S23", b"B36/S23"),
        lambda dump: dump.replace(b'"generation": 119', b'"generation": 118'),
        lambda dump: dump.replace(b'"name": "fork"', b'"name": "work"'),
        lambda dump: dump.replace(b'"version": 4', b'"version": 5'),
        lambda dump: b"",
    ],
)
def test_a_cut_off_or_altered_dump_is_refused_and_leaves_nothing(dump, other, change):
    with pytest.raises(InputError, match="dump"):
        other.load(io.BytesIO(change(dump)))
    assert not other.path.exists()


def test_a_dump_is_in_the_newest_version_even_if_it_needs_nothing_new(store):
    assert dump_lines(store.create("plain"))[0]["version"] == 4


def test_a_dump_is_checksummed_as_the_manual_says(fork, dump):
    assert with_right_checksums(dump_lines(fork)) == dump


@pytest.mark.parametrize("lie", [{"digest": "00" * 16}, {"population": 1}], ids=str)
@pytest.mark.parametrize("kind", ["evolved", "edited"])
def test_a_checksummed_dump_that_fails_in_its_replay_is_refused_and_leaves_nothing(
    fork, other, kind, lie
):
    lines = dump_lines(fork)
    [line for line in lines if line.get("kind") == kind][-1].update(lie)
    other.create("kept")
    before = history_rows(other.path)
    with pytest.raises(InputError, match="do not lead to the generation"):
        other.load(io.BytesIO(with_right_checksums(lines)))
    assert sql(other.path, "SELECT name FROM worlds") == [("kept",)]
    assert history_rows(other.path) == before
    assert other.world().name == "kept"


def test_an_event_of_an_unknown_kind_is_refused(fork, other):
    lines = dump_lines(fork)
    lines[2]["kind"] = "teleported"
    with pytest.raises(InputError, match="line 3"):
        other.load(io.BytesIO(with_right_checksums(lines)))
