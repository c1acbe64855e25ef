"""Whatever option a refusal names, the command has it, and giving it removes that cause."""

from pathlib import Path

import pytest
from advice import lacking_options

from lifestore import InputError, parse_pattern

FILES = {
    "b0.rle": "x = 3, y = 1, rule = B0/S8\n3o!",
    "walled.rle": "x = 3, y = 1, rule = B0/S8:P8,8\n3o!",
    "strip.rle": "x = 3, y = 1, rule = B3/S23:T0,20\n3o!",
    "wires.rle": "x = 3, y = 1, rule = Wireworld\n3o!",
    "high.rle": "x = 3, y = 1, rule = B36/S23\n3o!",
    "low.rle": "x = 3, y = 1, rule = B3/S2\n3o!",
    "wide.lif": "#Life 1.06\n0 0\n4 0",
    "letters.txt": "ab\nba",
    "missized.txt": "4x4\n.o.\n..o\nooo",
}


@pytest.fixture(autouse=True)
def _files_and_a_world(store):
    for name, text in FILES.items():
        Path(name).write_text(text)
    store.create("w", size="8x8")


@pytest.mark.parametrize(
    ("line", "advice", "value"),
    [
        ("new --file b0.rle", "--size", "8x8"),
        ("new --file walled.rle", "--edges wrap", ""),
        ("new --file strip.rle", "--edges", "open"),
        ("new --file wires.rle", "--rule", "Life"),
        ("new --file letters.txt", "--alive b", ""),
        ("new --text .o/..o/ooo", "--read-as picture", ""),
        ("new --text '9 8/1 0/2 1'", "--read-as coordinates", ""),
        ("new --text '9 8/1 0/2 1'", "--read-as sized-coordinates", ""),
        ("new --size 6x6 --file wide.lif", "--at 0,0", ""),
        ("new --stamp high.rle --stamp low.rle", "--rule", "Life"),
        ("new w", "--replace", ""),
        ("edit w --file letters.txt", "--alive b", ""),
        ("fork w v --text '(-1,0),(2,3)'", "--at 0,0", ""),
        ("identify --steps 4 --file b0.rle", "--rule B0/S8:T64,64", ""),
        ("identify --steps 4 --file walled.rle", "--rule B0/S8:T64,64", ""),
        ("identify --file wires.rle", "--rule", "Life"),
        ("census --file letters.txt", "--alive b", ""),
        ("show w -o w.foo", "--format", "rle"),
    ],
)
def test_a_command_works_once_its_advice_is_followed(life, line, advice, value):
    assert advice in life(line, code=1).stderr
    life(f"{line} {advice} {value}")


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("diff b0.rle b0.rle", "Put a size such as :T64,64 after the rule in the file."),
        ("diff strip.rle strip.rle", "since a side of 0 is endless."),
        ("diff w -o w.foo", "Use .txt, .rle, .mc, .cells, .json or .png."),
        ("identify --file missized.txt", "Correct that, or remove it."),
        (
            "survey s --collide letters.txt --collide glider",
            "To say how to read it, use `life new --file`.",
        ),
        ("new --stamp letters.txt", "To say how to read it, use `life new --file`."),
        ("edit w --stamp ab/ba", "To say how to read it, use `life new --text`."),
    ],
)
def test_an_option_that_is_lacking_or_would_not_apply_is_not_advised(life, line, ending):
    assert life(line, code=1).stderr.endswith(f"{ending}\n")


def test_a_call_that_cannot_be_told_how_to_read_text_advises_one_that_can(store):
    with pytest.raises(InputError, match=r"To say how to read it, use `parse_pattern\(\)`\.$"):
        store.create("v", "ab/ba")
    with pytest.raises(InputError, match="`alive='b'`"):
        parse_pattern("ab/ba")
    assert store.create("v", parse_pattern("ab/ba", alive="b"))[0].grid.population == 2


def test_the_check_on_every_refusal_finds_an_option_of_the_wrong_command():
    message = "No --oops. Give --size or --rule, or run `life new --size 5x5` or `life rm --at`."
    assert lacking_options(["identify", "--oops"], message) == {"--size", "--at"}
