import io
import re
import signal

import pytest
from internals import thinning
from support import dumped, read_screen, wait_until

from lifestore import Grid, InputError, Pattern, builtin_pattern

GUN = builtin_pattern("gosper-gun")
FAR = 30 * 2**20


@pytest.fixture
def gun(store):
    world = store.create("gun", GUN)
    world.evolve(to=FAR, jump=True)
    return world


def test_a_jump_stores_its_end_and_is_a_real_history(store, gun):
    assert gun.info().population == 36 + FAR // 6
    assert gun[3030].grid == GUN.place().step(3030)
    later, early = gun[30 * 10**5 + 7], gun[307]
    assert later.population - early.population == 5 * (10**5 - 10)
    assert later.births - later.deaths == early.births - early.deaths
    assert gun.fork("fork", 600_000).evolve(30).population == 36 + 600_030 // 6
    assert store.load(io.BytesIO(dumped(gun)), "again").latest.grid == gun.latest.grid
    assert all(verdict.sound and verdict.snapshots < 40 for verdict in store.verify())


def test_the_end_of_a_jump_has_its_births_and_deaths(store):
    latest = store.create("gun", GUN)
    latest.evolve(100_001, jump=True)
    born, died, _ = GUN.place().step(100_000).diff(GUN.place().step(100_001))
    assert (latest.latest.births, latest.latest.deaths) == (born.population, died.population)


def test_every_multiple_is_stored_through_a_long_run(store):
    world = store.create("gun", GUN)
    world.evolve(3_000_000, every=300_000)
    assert [f.population for f in world.stats(step=300_000)] == [36 + 50_000 * n for n in range(11)]
    assert store.verify()[0].snapshots >= 11


def test_going_to_a_generation_is_safe_to_repeat(life, db):
    life("new --pattern acorn")
    assert life.json("evolve --to 70")["generation"] == 70
    before = db.read_bytes()
    assert [life.json(f"evolve --to {n}")["generation"] for n in (70, 9)] == [70, 70]
    assert db.read_bytes() == before
    assert life.json("evolve --to 500 --jump")["generation"] == 500
    assert "430 steps, in a jump" in life("log").stdout
    life("evolve --to 5 --steps 5", code=2)
    life("evolve --jump --every 5", code=2)


@pytest.mark.parametrize("options", [{"steps": 1, "to": 1}, {"jump": True, "every": 2}, {"to": -1}])
def test_options_that_contradict_are_refused(store, options):
    with pytest.raises(InputError):
        store.create().evolve(**options)


def test_a_summary_of_too_long_a_span_says_that_it_is_of_samples(life, gun):
    summary = gun.summary(parts=4)
    assert (summary.minimum, summary.maximum.generation) == ((36, 0), FAR)
    assert 8 <= summary.samples < 300
    assert summary.highs == sorted(summary.highs)
    assert re.search(r"Maximum .* from \d+ samples", life("stats").stdout)
    assert gun.summary(1000, 3000).samples is None
    assert "samples" not in life("stats --to 100").stdout


@pytest.mark.parametrize("step", [1, 7, 64, 500])
@pytest.mark.parametrize("every", [1, 100])
def test_stats_take_a_step_and_each_row_is_exact(life, step, every):
    life("new --pattern b-heptomino")
    life(f"evolve --steps 1500 --every {every}")
    assert life.json_lines(f"stats --from 3 --step {step}") == life.json_lines("stats")[3::step]
    assert ("samples" in life(f"stats --step {step}").stdout) == (step > 1)


@pytest.fixture
def soup(store, monkeypatch):
    """Its rows are about 9 kB each, and it thins out after a few of them."""
    monkeypatch.setattr(thinning, "THINNING_BYTES", 4_000_000)
    return store.create("soup", Pattern.random("256x256", seed=1), rule="B34/S34")


def test_by_default_a_run_thins_out_says_so_and_every_generation_stays_readable(
    store, soup, caplog
):
    assert soup.evolve(20_000).bytes < 6_500_000
    start = soup.log()[-1].details["thinned_from"] - 1
    assert f"from generation {start:,} on it stores one generation in 1,000" in caplog.text
    assert soup[12_345].grid == soup[0].grid.step(12_345)
    (verdict,) = store.verify()
    assert verdict.sound
    assert start < verdict.snapshots < start + 40


def test_an_explicit_every_is_always_obeyed(store, soup, caplog):
    soup.evolve(1200, every=1)
    assert (store.verify()[0].snapshots, caplog.text) == (1201, "")


def test_a_long_jump_shows_progress_commits_and_stops_on_ctrl_c(store, start):
    world = store.create(
        "chaos", Grid(None, Pattern.random("99x99", seed=1).place(), rule="B34/S34")
    )
    process, screen = start("evolve --steps 1000000000 --jump")
    assert "of 1,000,000,000" in read_screen(screen, until=rb"of 1,000,000,000")
    wait_until(lambda: read_screen(screen, until=b".") and world.generation, process)
    process.send_signal(signal.SIGINT)
    assert "kept up to generation" in read_screen(screen)
    assert process.wait() == 130


def test_the_progress_bar_shows_the_size_to_expect(store, start):
    store.create("soup", Pattern.random("700x700", seed=1), rule="B34/S34")
    for options, expected in ("--every 1", rb"MB of about [\d.]+ GB"), ("", rb"thins by 500.0 MB"):
        process, screen = start(f"evolve --steps 1000000 {options}", columns=120)
        assert re.search(expected.decode(), read_screen(screen, until=expected))
        process.kill()
