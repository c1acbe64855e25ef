import numpy as np
from internals import save_edit_map
from PIL import Image

from lifestore import Grid


def test_an_edit_map_colours_each_outcome_and_marks_the_live_cells(tmp_path):
    outcomes = [(3, 0), (900, 0), (None, None), (2, 4), (50, 4), (1000, 4)]
    flips = [(x, 0, *outcome) for x, outcome in enumerate(outcomes)]
    save_edit_map(tmp_path / "map.png", Grid((7, 2), [(3, 0), (0, 1)]), flips, cell=20)
    with Image.open(tmp_path / "map.png") as image:
        pixels = np.asarray(image, int)
    corners, middles = (pixels[start:40:20, start:140:20] for start in (2, 10))
    died, died_late, unsettled, brief, longer, longest, untried = map(tuple, corners[0])
    assert died == died_late
    assert len({died, unsettled, brief, longer, longest, untried}) == 6
    assert sum(brief) > sum(longer) > sum(longest)
    assert np.argwhere((middles != corners).any(axis=2)).tolist() == [[0, 3], [1, 0]]
    legend = set(map(tuple, pixels[40:].reshape(-1, 3)))
    assert {died, unsettled, brief, longer, longest, untried} <= legend
