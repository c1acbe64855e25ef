"""Surveys of each kind of start, and inputs that need no history: at one size, and ten times it."""

import math
from pathlib import Path

import numpy as np
from harness import fresh, row, table
from others import command_and_call
from PIL import Image

from lifestore import Pattern, Store, builtin_pattern, read_pattern, save


def jobs(scale):
    """Each command line, and the same as a call. Their files are made on the way."""
    soups, side = 1000 * scale, round(1000 * math.sqrt(scale))
    shades = np.random.default_rng(1).integers(256, size=(side // 20, side // 20), dtype=np.uint8)
    Image.fromarray(shades).resize((side, side)).save("photo.jpg")
    gun = builtin_pattern("gosper-gun")
    guns = gun.place()
    for number in range(1, scale):
        guns |= gun.place(at=(100 * number, 0))
    save(guns, "guns.rle")
    with Store() as store:
        lines = [each.start for each in store.survey("m", soups, collide=["glider"] * 3)]
        store.survey("c1", soups)
        edited = store.create("e", Pattern.random((30 * scale, 30), 0.3, seed=3)).latest.grid
    Path("starts.txt").write_text("\n".join(lines))

    def survey(*count, **options):
        return lambda store: store.survey("s", *count, **options)

    return {
        "A million pixels": (
            "new --file photo.jpg --size 300x300",
            lambda store: store.create(None, read_pattern("photo.jpg"), size="300x300"),
        ),
        "A gun": ("identify --file guns.rle", lambda _store: guns.identify()),
        "1,000 symmetric soups": (
            f"survey s --soups {soups} --symmetry D2_x",
            survey(soups, symmetry="D2_x"),
        ),
        "1,000 meetings": (
            f"survey s --soups {soups}" + " --collide glider" * 3,
            survey(soups, collide=["glider"] * 3),
        ),
        "900 edits": ("survey s --edits e", survey(edits=edited)),
        "1,000 lines": ("survey s --starts starts.txt", survey(starts=lines)),
        "1,000 rows": (
            "survey c1 --leaves loaf --csv",
            lambda store: list(store.survey("c1").leaving("loaf")),
        ),
    }


def starts():
    def forget():
        with Store() as store:
            if "s" in [survey.name for survey in store.surveys()]:
                store.remove("s")

    results = {}
    for scale in 1, 10:
        fresh("")
        for work, (line, job) in jobs(scale).items():
            cells = results.setdefault(work, [f"`{line}`"])
            cells.append(command_and_call(line, job, forget))
    table("Seconds for the command / for the call", "Input", "Command", "That", "Ten times that")
    for work, cells in results.items():
        row(work, *cells)
