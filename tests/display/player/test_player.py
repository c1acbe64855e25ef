import asyncio
import html
import re
import sqlite3
import threading
from contextlib import closing

import pytest
from internals import Player, Playhead, thinning
from reference import GLIDER, cells_of, history
from textual.events import MouseDown, MouseMove, Paste

from lifestore import DamageError, Grid, Pattern, builtin_pattern

# So slow that nothing moves until a key says so.
STANDSTILL = 0.001


class User:
    """Sits at the player, and knows only what is on the screen."""

    def __init__(self, pilot):
        self.pilot, self.press = pilot, pilot.press

    def screen(self):
        lines = {}
        for y, text in re.findall(r"-line-(\d+)\)\">([^<]*)<", self.pilot.app.export_screenshot()):
            lines[y] = lines.get(y, "") + html.unescape(text).replace("\xa0", " ").rstrip("\n")
        return "\n".join(lines.values())

    async def sees(self, pattern):
        for _ in range(6000):  # A minute or more, since the kernel may have to be compiled.
            if re.search(pattern, self.screen()):
                return
            await self.pilot.pause(0.01)
        pytest.fail(f"Never saw {pattern!r} in:\n{self.screen()}")

    async def types(self, text):
        await self.press(*text, "enter")

    async def pastes(self, text):
        self.pilot.app.post_message(Paste(text))
        await self.pilot.pause()

    async def uses_mouse(self, kind, x, y, button=0):
        """As a terminal tells the player of it. The pilot's mouse goes straight to a widget."""
        self.pilot.app.post_message(kind(None, x, y, 0, 0, button, False, False, False))
        await self.pilot.pause()

    def squares(self):
        """The live cells inside the world's border."""
        rows = re.findall("│(.*)│", self.screen())
        return cells_of("/".join(row[::2].replace("█", "o").replace("#", "o") for row in rows))


@pytest.fixture
def watch(store):
    def run(script, *, live=False, fps=STANDSTILL, size=(80, 24), numbers=None, against=None):
        async def session(player):
            async with player.run_test(size=size) as pilot:
                await User(pilot).sees("gen ")
                await script(User(pilot))

        world = store.world()
        with Playhead(world, numbers or range(world.generation + 1), live, against) as head:
            player = Player(store, head, fps)
            asyncio.run(session(player))
        return player

    return run


@pytest.fixture
def glider(store):
    world = store.create("glider", Grid("16x12", GLIDER))
    world.evolve(100)
    return world


def test_a_replay_plays_to_its_end_and_back_and_writes_nothing(watch, glider, db):
    async def script(user):
        await user.sees("gen 100 of 100.*paused")
        assert user.squares() == set(glider[100].grid)
        await user.press("r")
        await user.sees("gen 0 of 100.*paused")
        await user.press("e", "p", "q")

    before = db.read_bytes()
    watch(script, fps=1000)
    assert db.read_bytes() == before


def test_on_the_open_plane_the_player_says_where_it_is_looking(watch, store):
    async def script(user):
        await user.sees("at 1,1  following")
        await user.press("end")
        await user.sees("at 101,101  following")

    store.create("open", "glider").evolve(400)
    watch(script)


def test_keys_and_clicks_travel_in_time(watch, glider):
    async def script(user):
        for keys, generation in [
            (["right", "right", "right", "left"], 2),
            (["end"], 100),
            (["right", "left"], 99),
            (["home"], 0),
            (["g", "4", "2", "enter"], 42),
        ]:
            await user.press(*keys)
            await user.sees(f"gen {generation} of")
            assert user.squares() == set(glider[generation].grid)
        await user.pilot.click(offset=(79, 21))
        await user.sees("gen 100 of")
        await user.types("g101")
        await user.sees("a number from 0 to 100")

    watch(script)


def test_a_replay_keeps_to_its_range_and_step(watch, glider):
    async def script(user):
        await user.press("left", "right")
        await user.sees("gen 15 of 25")

    watch(script, numbers=range(10, 28, 5))


def test_the_speed_doubles_and_halves(watch, glider):
    async def script(user):
        await user.press("space", "up", "up", "down")
        await user.sees("paused 2/s")

    watch(script, fps=1)


def test_the_fastest_speed_jumps_both_ways_and_stops_at_the_last_generation(watch, store):
    world = store.create("glider", Grid("16x12", GLIDER))
    world.evolve(to=10**18 - 3 * 2**40)

    async def script(user):
        await user.press("up", "up")
        await user.sees("gen 1,000,000,000,000,000,000 of.*paused 3.5 x 10.13/s")
        await user.press("r")
        await user.sees("gen 999,9.* of 1,000,000,000,000,000,000")

    watch(script, live=True, fps=2**45, size=(140, 24))
    assert world.generation == 10**18


def test_zooming_out_goes_through_half_blocks_and_braille_to_shades(watch, store):
    store.create("soup", Pattern.random("16x12", seed=1))

    async def script(user):
        for keys, glyphs in ("-", "[▀▄]"), ("-", "[⠁-⣿]"), ("----", "│[·░▒▓]│"), ("f", "██"):
            await user.press(*keys)
            await user.sees(glyphs)

    watch(script)


def test_the_view_follows_a_pattern_until_the_user_pans(watch, store):
    store.create("free", Grid(None, GLIDER)).evolve(1000)

    async def script(user):
        await user.press("end")
        await user.sees("gen 1,000 of.*following")
        assert user.screen().count("██") >= 5
        await user.press(*"d" * 9)
        assert "following" not in user.screen()
        assert "██" not in user.screen().split("\n", 1)[1].rsplit("\n", 4)[0]
        await user.press("c")
        await user.sees("(?s)following.*· ██")

    watch(script)


@pytest.mark.parametrize(("no_color", "marks"), [(False, "░░"), (True, r"(?s)--.*\+\+")])
def test_births_and_deaths_can_be_highlighted(watch, glider, monkeypatch, no_color, marks):
    if no_color:
        monkeypatch.setenv("NO_COLOR", "1")

    async def script(user):
        await user.press("right")
        await user.sees("gen 1 of")
        assert not re.search(marks, user.screen())
        await user.press("b")
        await user.sees(marks)

    watch(script)


def test_the_world_is_fitted_again_after_a_resize(watch, glider):
    async def script(user):
        await user.pilot.resize_terminal(200, 50)
        await user.sees("magnified 3x")
        await user.pilot.resize_terminal(30, 14)
        await user.sees("╭─{16}╮")
        await user.pilot.resize_terminal(3, 3)

    watch(script)


def test_playing_records_all_that_was_shown_as_one_entry_in_the_log(watch, store):
    world, shown = store.create("gun", builtin_pattern("gosper-gun")), []

    async def script(user):
        await user.sees(r"gen [\d,]{3,} of")
        await user.press("space")
        await user.sees("paused")
        shown.append(int(re.search(r"gen ([\d,]+)", user.screen())[1].replace(",", "")))
        await user.press("q")

    watch(script, live=True, fps=100)
    assert world.generation >= shown[0]
    assert [entry.kind for entry in world.log()] == ["created", "evolved"]


def stored_generations(db):
    with closing(sqlite3.connect(db)) as connection:
        return {number for (number,) in connection.execute("SELECT generation FROM snapshots")}


@pytest.mark.parametrize("jump", [1, 2, 64, 2048, 2**40])
def test_only_generations_that_were_shown_are_stored(store, db, monkeypatch, jump):
    monkeypatch.setattr(thinning, "COMMIT_SECONDS", 600)  # No checkpoints on a slow machine.
    world = store.create("gun", builtin_pattern("gosper-gun"))
    start, numbers = world.grid, range(jump, 21 * jump, jump)
    with Playhead(world, range(1), live=True) as head:
        for frame, number in enumerate(numbers):
            with_before = frame % 5 > 1
            head.go(number, with_before)
            assert head.shown.grid == start.step(number)
            if with_before:
                assert head.shown.before == start.step(number - 1)
    assert world.generation == numbers[-1]
    assert stored_generations(db) <= {0, *numbers}
    assert jump > 1 or stored_generations(db) == {0, *numbers}


def test_births_and_deaths_after_a_jump_are_counted_only_when_asked_for(watch, store):
    world = store.create("gun", builtin_pattern("gosper-gun"))
    born, died, _ = world.grid.step(499).diff(world.grid.step(500))

    async def script(user):
        await user.types("g500")
        await user.sees("gen 500 of 500")
        assert "+" not in user.screen().splitlines()[0]
        await user.press("b")
        await user.sees(rf"gen 500 of 500  pop \d+ \+{born.population} -{died.population}")

    watch(script, live=True)


def test_keys_are_answered_while_a_frame_is_being_computed(watch, glider, monkeypatch):
    go, has_begun, may_end = Playhead.go, threading.Event(), threading.Event()

    def held_up(head, number, with_before):
        if number > 100:
            has_begun.set()
            may_end.wait()
        go(head, number, with_before)

    async def script(user):
        try:
            await asyncio.to_thread(has_begun.wait, 60)
            await user.press("down")
            await user.sees("gen 100 of.*▶ 40,960/s")
            await user.press("space")
            await user.sees("gen 100 of.*paused")
        finally:
            may_end.set()

    monkeypatch.setattr(Playhead, "go", held_up)
    watch(script, live=True, fps=81_920)


def test_a_drawing_becomes_one_edit_and_is_marked_on_the_timeline(watch, store):
    world = store.create("blank", size="16x12")

    async def script(user):
        await user.press("e", "space", "right", "space", "space", "down", "space", "up", "up", "up")
        await user.types("pblock")
        await user.press("enter", "right")
        await user.sees("(?s)gen 2 of.*◆")

    watch(script, live=True)
    assert set(world[1].grid) == {(8, 6), (9, 7), (9, 4), (10, 4), (9, 5), (10, 5)}
    assert world[1].edited


def test_a_stamp_is_a_preview_that_moves_turns_flips_and_steps_before_it_lands(watch, store):
    world = store.create("blank", size="16x12")
    flipped = {(-x, y) for x, y in history(GLIDER, 1)[1]}
    turned = {(3 - y + 15, x + 2) for x, y in flipped}

    async def script(user):
        await user.types("pblock")
        await user.sees("stamping at 8,6")
        await user.press("escape")
        await user.types("pglider")
        await user.press("full_stop", "x", "r")
        await user.uses_mouse(MouseMove, 52, 4)
        await user.sees("stamping at 14,0")
        await user.press("right", "space")
        await user.sees("drawing at 15,0")
        await user.press("enter")

    watch(script, live=True)
    assert set(world[1].grid) == {(x % 16, y) for x, y in turned}


def test_the_player_steps_on_a_klein_bottle_and_says_what_it_cannot_do_there(watch, store):
    store.create("klein", Grid("8x8", GLIDER, edges="klein"))

    async def script(user):
        await user.sees("The top joins the bottom with a twist")
        await user.types("g32")
        await user.sees("gen 32")
        await user.press("o", "o")
        await user.sees("Blame does not work on a Klein bottle")

    watch(script, live=True)
    assert set(store["klein"][32].grid) == {(7 - x, y) for x, y in GLIDER}


def test_a_blank_world_under_b0_plays_and_takes_a_stamp(watch, store):
    world = store.create("flashing", size="16x12", rule="B017/S1")

    async def script(user):
        await user.sees("space pause")
        await user.types("pblock")
        await user.sees("stamping at 8,6")
        await user.press("space", "enter")

    watch(script, live=True)
    assert set(world[1].grid) == {(8, 6), (9, 6), (8, 7), (9, 7)}


@pytest.mark.parametrize("keys", ["", "e", "p"])
def test_pasted_rle_becomes_a_paste_preview(watch, store, keys):
    world = store.create("blank", size="16x12")

    async def script(user):
        await user.press(*keys)
        await user.pastes("#N Glider\rx = 3, y = 3, rule = B3/S23\rbo$2bo$3o!\r")
        await user.sees("stamping at 8,6")
        await user.press("enter")

    watch(script, live=True)
    assert set(world[1].grid) == {(x + 8, y + 6) for x, y in GLIDER}


def test_what_cannot_be_pasted_or_landed_is_explained_and_the_player_goes_on(watch, store):
    world = store.create("small", size="4x4", edges="dead")

    async def script(user):
        for text, remark in ("x = 1, y = 1\nq!", "is not RLE"), ("lwss", "does not fit"):
            await user.pastes(text)
            await user.sees(remark)
        await user.pastes("glider")
        await user.press("enter")
        await user.sees("at 2,2 it is outside")
        await user.press("left", "up", "enter")

    watch(script, live=True)
    assert set(world[1].grid) == {(x + 1, y + 1) for x, y in GLIDER}


def test_strokes_are_undone_one_by_one_and_a_drawing_can_keep_the_clock(watch, store):
    world = store.create("w", Grid("16x12", GLIDER))

    async def script(user):
        await user.press("e", "space", "right", "space", "right")
        await user.types("pblock")
        await user.press("space", "u", "u", "n")
        await user.sees("drawing on gen 1 at")
        await user.press("enter")

    watch(script, live=True)
    assert set(world[1].grid) == history(GLIDER, 1)[1] | {(8, 6)}


def test_going_to_a_generation_not_reached_yet_runs_there_until_a_key_stops_it(watch, store):
    world = store.create("w", Pattern.random("200x200", seed=1), rule="B34/S34")

    async def script(user):
        await user.types("g2500")
        await user.sees("gen 2,500 of 2,500")
        await user.types("g1000000000")
        await user.sees("running: [0-9,]+ of 1,000,000,000")
        await user.press("space")
        await user.sees(r"gen ([0-9,]+) of \1 .*paused")

    watch(script, live=True)
    assert world[2500].grid == world[0].grid.step(2500)


def test_a_click_draws_quitting_keeps_the_drawing_and_escape_discards_it(watch, store):
    world = store.create("blank", size="16x12")

    async def script(user):
        await user.press("e", "space", "escape")
        await user.uses_mouse(MouseDown, 24, 4, button=1)
        await user.sees("drawing at 0,0")
        await user.press("q")

    watch(script, live=True)
    assert [generation.cells for generation in world] == [[], [(0, 0)]]


def test_drawing_on_the_past_offers_a_fork_and_rewrites_nothing(watch, store, glider):
    before = list(glider)

    async def script(user):
        await user.press("left", "e")
        await user.sees("Generation 99 is history")
        await user.types("glider")
        await user.sees("exists already")
        await user.types(" [b]")
        await user.press("space", "enter")
        await user.sees(r"glider \[b\]  gen 99 of 99 edited")

    watch(script, live=True)
    assert list(glider) == before
    assert glider[99].grid.diff(store["glider [b]"].latest.grid).born.cells == [(8, 6)]


def test_a_drawing_that_another_writer_overtakes_becomes_a_fork(watch, store, glider):
    async def script(user):
        await user.press("e", "space")
        glider.evolve(5)
        await user.press("enter")
        await user.sees("world-1  gen 100 of 100 edited")

    watch(script, live=True)
    assert glider.generation == 105


def test_damage_ends_the_player_with_an_error(watch, glider, tamper):
    tamper("DELETE FROM snapshots WHERE generation = 100")

    async def script(user):
        while user.pilot.app.failure is None:
            await asyncio.sleep(0.01)

    assert isinstance(watch(script, fps=1000).failure, DamageError)


def test_keys_jump_between_tags(store, watch):
    world = store.create("w", Grid("12x9", GLIDER))
    world.evolve(30)
    world.tag("early", 7), world.tag("late", 21)

    async def script(user):
        for key, shown in ("t", "(?s)gen 7 .*▲early"), ("t", "(?s)gen 21 .*▲late"), ("T", "gen 7 "):
            await user.press(key)
            await user.sees(shown)

    watch(script)


def test_against_another_world_the_board_shows_what_only_that_has(store, watch, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    other = store.create("other", Grid("12x9", GLIDER | {(8, 6), (9, 6), (10, 6)}))
    store.create("w", Grid("12x9", GLIDER))

    async def script(user):
        await user.sees("w against other")
        await user.sees(r"(\+\+){3}")

    watch(script, against=other)


def test_kept_drawings_are_undone_one_by_one_by_further_edits(store, watch):
    world = store.create("w", size="8x8")

    async def script(user):
        for number in 1, 2:
            await user.press("e", *["right"] * number, "space", "enter")
            await user.sees(f"gen {number} of.*pop {number}")
        for number in 3, 4:
            await user.sees("u undo")
            await user.press("u")
            await user.sees(f"gen {number} of")
        await user.press("u")
        await user.sees("can be undone")

    watch(script, live=True)
    assert [generation.population for generation in world] == [0, 1, 2, 1, 0]
    assert world[3].grid == world[1].grid


def test_a_drawing_is_not_undone_once_the_world_has_moved_on(glider, watch):
    async def script(user):
        await user.press("e", "space", "enter")
        await user.sees("gen 101 of")
        await user.press("right")
        await user.sees("gen 102 of")
        await user.press("u")
        await user.sees("can be undone")

    watch(script, live=True)
    assert glider.generation == 102


@pytest.mark.parametrize(("live", "keys"), [(False, "o left o"), (False, "o enter"), (True, "e o")])
def test_a_key_tells_the_story_of_an_object_and_goes_to_its_birth(watch, store, live, keys):
    world = store.create("crash", Grid(None, GLIDER | {(11 - x, y + 3) for x, y in GLIDER}))
    world.evolve(40)

    async def script(user):
        await user.press("o")
        await user.sees("pointing at")
        await user.press("escape", *keys.split())
        await user.sees("(?s)gen 16 of 40.*a block at 6,8.*a glider heading south-west")
        await user.press("x", "right")
        await user.sees("gen 17 of 40.*paused")

    watch(script, live=live, numbers=range(30 * (not live), 41))
    assert world.generation == 40


@pytest.mark.parametrize("steps", [0, 2**56])
def test_the_view_zooms_out_and_pans_to_the_end_of_the_plane(watch, store, steps):
    store.create("gun", builtin_pattern("gosper-gun")).evolve(steps, jump=True)

    async def script(user):
        for _ in range(70):
            await user.pilot.app.run_action("zoom(1)", user.pilot.app.focused)
        await user.press("d", "d")
        await user.sees(r"2\^60 x 2\^61 cells(?s:.*) ·")
        await user.press("e")
        await user.sees("drawing at 2000000000000000000,")

    assert watch(script, live=True, size=(160, 24)).failure is None


def test_a_narrow_status_line_leaves_out_whole_figures(watch, store):
    store.create("gun", builtin_pattern("gosper-gun")).evolve(10**18, jump=True)

    async def script(user):
        await user.sees(r"gen 1(,000){6}  pop 1.7 x 10\^17 +▶")

    watch(script, live=True)
