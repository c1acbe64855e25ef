"""NumPy's `.npy` files."""

import io
import logging
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from lifestore.engine.checks import check_cell_array
from lifestore.errors import InputError
from lifestore.formats.pattern import Pattern, array_pattern


def read(data: bytes) -> Pattern:
    array = _without_channel(_array_in(data))
    if array.ndim == 3:
        if len(array) > 1:
            logging.getLogger(__name__).warning(
                "The array is taken as %d frames, [t, y, x]. Only the first is used.", len(array)
            )
        array = array[0]
    return array_pattern(check_cell_array(array, "A pattern"))


def _without_channel(array: NDArray[Any]) -> NDArray[Any]:
    """Programs that learn from images add an axis of length 1, after [y, x] or before it."""
    if array.ndim == 4:
        return array.squeeze(3 if array.shape[3] == 1 else 1)
    if array.ndim == 3 and array.shape[2] == 1 and len(array) > 1:
        logging.getLogger(__name__).warning(
            "The array of shape %s is taken as one image, [y, x, channel].", array.shape
        )
        return array.squeeze(2)
    return array


def _array_in(data: bytes) -> NDArray[Any]:
    """Unlike `numpy.load`, this allocates nothing for what a header merely claims."""
    stream = io.BytesIO(data)
    try:
        is_first_version = npy_format.read_magic(stream) == (1, 0)
        read_header = (
            npy_format.read_array_header_1_0
            if is_first_version
            else npy_format.read_array_header_2_0
        )
        shape, is_by_columns, dtype = read_header(stream)
    except Exception:  # The header is Python source, whose parser raises errors of many kinds.
        raise InputError("It is a damaged NumPy array: its header cannot be read.") from None
    if dtype.kind not in "biuf":
        raise InputError(f"It is a NumPy array of {dtype.name}, and not of numbers.")
    are_frames_with_channel = len(shape) == 4 and 1 in shape[1::2]
    if not (len(shape) in (2, 3) or are_frames_with_channel) or min(shape) < 1:
        raise InputError(f"It is a NumPy array of shape {shape}, and not [y, x] or [t, y, x].")
    if math.prod(shape) * dtype.itemsize > len(data) - stream.tell():
        raise InputError(f"It is a damaged NumPy array: it is too short for its shape, {shape}.")
    flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    return flat.reshape([int(side) for side in shape], order="F" if is_by_columns else "C")
