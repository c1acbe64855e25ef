import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("guns")


def test_a_heat_map_is_an_array_a_picture_or_a_drawing(life, lines):
    life("heatmap gun --region 0,0,40x12 -o heat.npy")
    counts = np.load("heat.npy")
    assert (counts.shape, counts.max()) == ((12, 40), 201)
    printed = life("heatmap gun --region 0,0,40x12").stdout
    assert (np.loadtxt(printed.splitlines()) == counts).all()
    life("heatmap gun --count changes -o heat.png")
    with Image.open("heat.png") as picture:
        assert len(picture.getcolors(10**6)) > 20
    assert any("██" in line for line in lines("heatmap gun"))
    life("heatmap gun -o heat.jpg", code=2)
