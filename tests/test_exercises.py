"""The three exercises that lifestore grew from, point by point."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from reference import cells_of
from support import sql

from lifestore import Grid, InputError, create_game

CENTRE = 2, 2


class TestAWorld:
    def test_it_starts_all_dead(self, store):
        assert store.create("w", size="10x10").grid.is_empty

    def test_it_is_not_empty_once_a_cell_lives(self, store):
        world = store.create("w", size="10x10")
        world.edit(alive=[(3, 4)])
        assert not world.grid.is_empty
        assert world.grid.is_alive((3, 4))

    @pytest.mark.parametrize("size", [(0, 5), (5, 0), (-1, 5), (5, -1)])
    def test_its_size_must_be_positive(self, store, size):
        with pytest.raises(InputError, match="positive"):
            store.create("w", size=size)

    @pytest.mark.parametrize("position", [(-1, 0), (0, -1), (6, 0)])
    def test_a_position_must_be_inside_it_and_so_not_negative(self, store, position):
        with pytest.raises(InputError, match="outside the 6x6 world"):
            store.create("w", [(0, 0), position], size="6x6")
        with pytest.raises(InputError, match="outside the 6x6 world"):
            store.create("w", size="6x6").edit(alive=[position])
        with pytest.raises(InputError, match="outside the 6x6 world"):
            Grid("6x6").neighbours(position)

    def test_it_gives_the_eight_neighbours_of_a_position(self):
        around = Grid("5x5").neighbours(CENTRE)
        assert set(around) == cells_of("...../.ooo./.o.o./.ooo./.....")

    def test_neighbours_lie_across_edges_that_wrap(self):
        grid = Grid("5x5", [(4, 4)])
        assert set(grid.neighbours((0, 0))) == cells_of(".o..o/oo..o/...../...../oo..o")
        assert sum(map(grid.is_alive, grid.neighbours((0, 0)))) == 1

    def test_there_are_none_past_a_dead_edge(self):
        assert Grid("5x5", edges="dead").neighbours((0, 0)) == [(1, 0), (0, 1), (1, 1)]

    @pytest.mark.parametrize("size", ["10x10", "50x80", "1x1"])
    def test_it_takes_any_size(self, life, size):
        life(f"new w --size {size} --text o")
        width, height = map(int, size.split("x"))
        assert [len(row) for row in life("show").stdout.split()] == [width] * height

    def test_it_takes_a_text_state_and_is_drawn_in_the_console(self, life, screen):
        life("new w --text .../ooo/...")
        assert [line[2:] for line in screen("show")[-5:]] == [
            "╭──────╮",
            "│· · · │",
            "│██████│",
            "│· · · │",
            "╰──────╯",
        ]

    def test_each_generation_is_stored_as_a_snapshot(self, life, db):
        life("new w --text ...../...../.ooo./...../.....")
        life("evolve --steps 5")
        assert sql(db, "SELECT generation FROM snapshots") == [(n,) for n in range(6)]
        assert life.cells("--gen 3") == cells_of("...../..o../..o../..o../.....")


class TestTheFourRules:
    def lives_on(self, is_alive, live_neighbours):
        grid = Grid("5x5", [CENTRE] if is_alive else [])
        grid = grid.with_cells(grid.neighbours(CENTRE)[:live_neighbours])
        return grid.step().is_alive(CENTRE)

    @pytest.mark.parametrize("live_neighbours", [0, 1])
    def test_a_live_cell_with_fewer_than_two_live_neighbours_dies(self, live_neighbours):
        assert not self.lives_on(True, live_neighbours)

    @pytest.mark.parametrize("live_neighbours", [2, 3])
    def test_a_live_cell_with_two_or_three_lives_on(self, live_neighbours):
        assert self.lives_on(True, live_neighbours)

    @pytest.mark.parametrize("live_neighbours", [4, 5, 6, 7, 8])
    def test_a_live_cell_with_more_than_three_dies(self, live_neighbours):
        assert not self.lives_on(True, live_neighbours)

    def test_a_dead_cell_comes_alive_with_exactly_three(self):
        assert [count for count in range(9) if self.lives_on(False, count)] == [3]


def board(rows):
    return rows.replace("/", "\n")


def evolved(text):
    game = create_game(text)
    game.evolve()
    return game.render()


@st.composite
def boards(draw):
    bits = draw(st.integers(0, 2**25 - 1))
    cells = np.array(list(f"{bits:025b}".replace("1", "*"))).reshape(5, 5)
    return "\n".join(map("".join, cells))


class TestABoardOfFiveByFive:
    def test_it_comes_out_as_it_went_in(self):
        text = board("00000/00*00/0***0/00*00/00000")
        assert create_game(text).render() == text

    def test_its_next_generation_comes_out_in_the_same_form(self):
        before, after = "00000/00*00/0***0/00*00/00000", "00000/0***0/0*0*0/0***0/00000"
        assert evolved(board(before)) == board(after)

    def test_it_wraps(self):
        before, after = "**00*/00000/00000/00000/00000", "*0000/*0000/00000/00000/*0000"
        assert evolved(board(before)) == board(after)

    def test_it_wraps_even_if_its_shape_has_a_name(self):
        before, after = "0*000/*0*00/0*0*0/00*0*/000*0", "0**00/*0*00/**0**/00*0*/00**0"
        assert evolved(board(before)) == board(after)

    def test_an_empty_board_stays_empty(self):
        empty = board("00000/00000/00000/00000/00000")
        assert evolved(empty) == empty

    @settings(max_examples=25)
    @given(text=boards())
    @example(text=board("00000/00000/00000/00000/00000"))
    @example(text=board("*****/*****/*****/*****/*****"))
    @example(text=board("0*000/*0*00/0*0*0/00*0*/000*0"))
    def test_the_command_and_the_game_agree(self, life, text):
        life("new w --replace --file -", stdin=text)
        life("evolve")
        assert life("show").stdout == evolved(text) + "\n"


class TestABoardThatIsTypedIn:
    BLINKER = "3", "4", "....", "ooo.", "...."

    def session(self, life, *answers):
        return life("interactive", stdin="".join(f"{answer}\n" for answer in answers))

    def test_it_is_typed_row_by_row(self, life):
        shown = self.session(life, *self.BLINKER, "q").stdout
        assert "so far:\n....\nooo.\n" in shown
        assert shown.endswith("\n....\nooo.\n....\n")

    @pytest.mark.parametrize("wrong", ["ooo", "ooo..", "oxo."])
    def test_a_wrong_row_is_asked_for_again(self, life, wrong):
        result = self.session(life, "3", "4", "....", wrong, "ooo.", "....", "q")
        assert result.stderr.count("Row 2 of 3") == 2
        assert result.stdout.endswith("\n....\nooo.\n....\n")

    def test_the_user_can_step_it(self, life):
        shown = self.session(life, *self.BLINKER, "n", "n", "q").stdout
        assert "generation 1: population 3\n.o..\n.o..\n.o..\n" in shown
        assert shown.endswith("generation 2: population 3\n....\nooo.\n....\n")

    def test_the_user_can_start_another_board(self, life):
        shown = self.session(life, *self.BLINKER, "b", "1", "2", "o.", "q").stdout
        assert shown.endswith("generation 0: population 1\no.\n")

    def test_the_user_can_quit(self, life):
        shown = self.session(life, *self.BLINKER, "q", "n").stdout
        assert "generation 1" not in shown
