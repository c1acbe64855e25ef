"""An animated GIF."""

import io
from collections.abc import Iterable
from typing import BinaryIO

from lifestore.display.images import LARGEST_SMALL, Drawn, image_of
from lifestore.display.look import Look
from lifestore.engine import Region

# A GIF is a header, a colour table, the blocks of its frames, and a trailer.
_GIF_HEADER_BYTES, _GIF_FLAGS_AT, _GIF_TRAILER = 13, 10, b";"


def write_gif(
    stream: BinaryIO, grids: Iterable[Drawn], frame: Region, fps: float, look: Look
) -> None:
    """Frame by frame, since Pillow would hold a whole animation in memory.

    Each frame is encoded as a GIF of its own. All have one size and one colour table, so the blocks
    of the later ones can follow those of the first.
    """
    # GIF counts in hundredths of a second, and browsers slow down anything quicker than two.
    milliseconds = 10 * min(max(round(100 / fps), 2), 60_000)
    for index, grid in enumerate(grids):
        still = io.BytesIO()
        looping = {} if index else {"loop": 0}
        image_of(grid, frame, look, LARGEST_SMALL).save(
            still, "gif", duration=milliseconds, optimize=False, interlace=False, **looping
        )
        gif = still.getvalue().removesuffix(_GIF_TRAILER)
        stream.write(_blocks_of(gif) if index else gif)
    stream.write(_GIF_TRAILER)


def _blocks_of(gif: bytes) -> bytes:
    flags = gif[_GIF_FLAGS_AT]
    has_table, colours = flags >> 7, 2 << (flags & 0b111)
    return gif[_GIF_HEADER_BYTES + has_table * colours * 3 :]
