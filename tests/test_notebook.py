"""What a notebook shows of a result."""

import io
from base64 import b64decode
from html.parser import HTMLParser

import pytest
from PIL import Image

from lifestore import Grid, Pattern, create_game


class Shown(HTMLParser):
    """The cells' texts, the pictures and the tags of a result's HTML."""

    def __init__(self, result):
        super().__init__()
        self.html, self.texts, self.pictures, self.tags = result._repr_html_(), [], [], set()
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            png = b64decode(dict(attributes)["src"].partition(",")[2])
            self.pictures.append(Image.open(io.BytesIO(png)))

    def handle_data(self, text):
        self.texts.append(text)

    def __contains__(self, words):
        return f"|{words}|" in f"|{'|'.join(self.texts)}|"


@pytest.fixture
def world(store):
    world = store.create("w", "glider", size="12x10")
    world.evolve(8)
    return world


@pytest.mark.parametrize(
    ("call", "words", "pictures"),
    [
        ("store", "w|12x10|wrap|B3/S23|8|5", 0),
        ("store.verify()", "sound|w", 0),
        ("world", "w|12x10|wrap|B3/S23|8|5", 1),
        ("world.info()", "size|12x10", 0),
        ("world.info().origin", "seed|None", 0),
        ("world.log()", "evolved|8", 0),
        ("world[2:5]", "w|4", 3),
        ("world[5:2]", "No rows", 0),
        ("world.summary()", "maximum|population: 5, generation: 0", 0),
        ("next(world.stats(3))", "generation|3|population|5", 0),
        ("world.why((0, 0))", "reason|stays dead", 1),
        ("world.find('glider')", "generation|x|y|stamp|0", 0),
        ("world.find('block')", "No rows", 0),
        ("world.diverge(world.fork('f', 4, toggle=[(0, 0)]))", "first|4", 0),
    ],
)
def test_a_result_shows_its_fields(store, world, call, words, pictures):
    shown = Shown(eval(call))
    assert words in shown
    assert len(shown.pictures) == pictures


def test_a_survey_shows_its_settings_and_its_objects(store):
    survey = store.survey("s", 3, size="8x8")
    commonest = survey.objects[0]
    assert "soups|3" in Shown(survey)
    for result in survey, survey.objects:
        assert f"{commonest.apgcode}|{commonest.name}|{commonest.count}" in Shown(result)
    for result in survey, survey.settings, survey[:2], survey.longest_lived():
        assert "B3/S23|8|8|0.5" in Shown(result)
    assert repr(survey) in Shown(store.surveys())


def test_a_game_shows_its_grid():
    game = create_game(".o.\n.o.\n.o.")
    assert game._repr_png_() == game.grid._repr_png_()


def test_what_users_wrote_stays_text(store):
    name = '<script>alert(1)</script> &amp; "x"'
    world = store.create(name, f"#N {name}\n#C {name}\nx = 2, y = 2\n2o$2o!")
    world.tag(name)
    for result in store, world.info(), world.info().origin, world.log(), store.verify():
        shown = Shown(result)
        assert name in "".join(shown.texts)
        assert shown.tags == {"table", "tr", "th", "td"}


def test_a_huge_result_shows_a_small_part(store):
    comments = f"#C {'long ' * 1000}\n" * 100
    world = store.create("w", f"{comments}x = 3, y = 1\n3o!")
    world.evolve(to=10**15, jump=True)
    blocks = [(4 * n + x, y) for n in range(500) for x in (0, 1) for y in (0, 1)]
    matches = store.create("blocks", Grid(cells=blocks)).find("block")
    soup = store.create("soup", Pattern.random("2000x2000", seed=1))
    assert "The first 12 of 1,000,000,000,000,000" in Shown(world[1:])
    assert "The first 12 of 500" in Shown(matches)
    assert max(len(Shown(result).html) for result in (world.info(), matches)) < 10_000
    assert [picture.size for picture in Shown(soup).pictures] == [(48, 48)]
