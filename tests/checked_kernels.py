"""A pytest plugin that runs the kernels with every access checked: `pytest -p checked_kernels`.

Numba holds each index to the shape that a kernel claims for an array. Each claim is in turn held to
the arrays that the caller put in the job, so the two cannot disagree unnoticed.
"""

import ctypes
import importlib
import os
import threading
from functools import cache

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numba
import numpy as np
from numba.extending import intrinsic, overload

from lifestore.native import jit, machine_code

# The start and the end of each array of the job that is running.
EXTENTS = np.zeros((64, 2), np.int64)
EXTENTS_AT, EXTENTS_SHAPE = EXTENTS.ctypes.data, EXTENTS.shape
ONE_AT_A_TIME = threading.Lock()

plain_carray, pointer = numba.carray, jit.pointer


@intrinsic
def address_of(_context, place):
    def cast(context, builder, _signature, arguments):
        return builder.ptrtoint(arguments[0], context.get_value_type(numba.int64))

    return numba.int64(place), cast


@numba.njit
def check_claim(start, size):
    extents = plain_carray(pointer(EXTENTS_AT), EXTENTS_SHAPE, np.int64)
    for n in range(len(extents)):
        if extents[n, 0] <= start and start + size <= extents[n, 1]:
            return
    if start and size:  # An array that a job lacks is at 0, where any access crashes.
        raise IndexError("A kernel claims more than its caller gave it.")


def checked_carray(place, shape, dtype):
    raise NotImplementedError("It exists only in compiled code.")


@overload(checked_carray)
def compiled_carray(place, shape, dtype):
    def checked(place, shape, dtype):
        array = plain_carray(place, shape, dtype)
        check_claim(address_of(place), array.nbytes)
        return array

    return checked


def entry(function):
    """Unlike a C function, this one can raise."""
    body = numba.njit(function, error_model="numpy")
    return numba.njit(lambda address: body(pointer(address)))


def run(name, job):
    extents = [(ctypes.addressof(job), ctypes.sizeof(job))]
    for field, array in job.arrays.items():
        assert array.flags.c_contiguous, field
        extents.append((array.ctypes.data, array.nbytes))
    with ONE_AT_A_TIME:
        EXTENTS[:] = 0
        EXTENTS[: len(extents)] = np.cumsum(extents, axis=1)
        return kernel(name)(ctypes.addressof(job))


@cache
def kernel(name):
    return importlib.import_module(f"lifestore.{name}").run


def pytest_configure():
    numba.carray = jit.carray = checked_carray
    jit.entry, machine_code.run, machine_code.can_run = entry, run, lambda *_names: True
