import pytest
from internals import Created, Edited, EditNote, Evolved, Forked, Packed, Setup
from reference import GLIDER, history

from lifestore import Cycle, Grid, InputError, Origin, Symbols

BLANK = Grid("7x5")
SETUP = Setup(BLANK, Symbols(), Origin())


def test_events_alone_give_the_latest_generation():
    grid = BLANK
    for event in [
        Created(SETUP, Packed.of(Grid(None, GLIDER))),
        Evolved(140),
        Evolved(140 * 10**9 + 3, None, Cycle(0, 140)),
        Edited(Packed.of(Grid(None, [(6, 4)])), EditNote(set=1, cleared=0)),
    ]:
        grid = event.applied(grid, Grid.step)
    assert set(grid) == history(GLIDER, 3, (7, 5), "wrap")[-1] | {(6, 4)}


@pytest.mark.parametrize(
    "make",
    [
        lambda: Evolved(0),
        lambda: Evolved(5, every=0),
        lambda: Evolved(5, every=None),
        lambda: Evolved("5"),
        lambda: Evolved(5, None, Cycle(0, 0)),
        lambda: Evolved(-1, None, Cycle(0, 1)),
        lambda: Forked(SETUP, parent=1, generation=3, last_edit=4),
        lambda: EditNote(1, 0, stamped="\x1b[31m"),
        lambda: Setup(BLANK, Symbols("\x1b", "."), Origin()),
    ],
)
def test_an_event_that_makes_no_sense_cannot_be_made(make):
    with pytest.raises(InputError):
        make()
