"""What the kernels share. Only the compiler imports this, and with it Numba.

Loops over rows are kept plain, so that LLVM turns them into vector instructions. Nothing allocates,
raises or recurses, so the machine code needs none of Numba's runtime.
"""

from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import carray, cfunc, types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from lifestore.engine import circuit, hashes, muxes
from lifestore.engine.circuit import AdderTable
from lifestore.engine.rule import CONWAY
from lifestore.engine.rule_circuit import circuit_of
from lifestore.engine.tiles import Words

# As constants, which LLVM folds into a shorter circuit.
CONWAY_TABLE = tuple(circuit_of(CONWAY).table)

_OPTIONS = {"error_model": "numpy", "boundscheck": False}
_WITHIN_KERNELS = {**_OPTIONS, "no_cfunc_wrapper": True}

_YES = ir.IntType(1)(1)  # That a word whose zeros are counted is not all zeros.

_Function = TypeVar("_Function")


def entry(function: Any) -> Any:
    return cfunc(types.int64(types.voidptr), **_OPTIONS)(function)


def inlined(function: _Function) -> _Function:
    register_jitable(forceinline=True, **_WITHIN_KERNELS)(function)
    return function


def called(function: _Function) -> _Function:
    """For a large function that is used in several places."""
    register_jitable(forceinline=False, **_WITHIN_KERNELS)(function)
    return function


# The kernels share these with the engine, which runs them on whole arrays.
for _shared in (
    *(circuit.beside, circuit.row_sums, circuit.next_row, circuit.next_state),
    *(circuit.outcome, circuit.add, circuit.choose),
    *(hashes.row_fingerprint, hashes.tile_salt, hashes.cell_hash, hashes.scrambled),
):
    inlined(_shared)


@intrinsic
def count_bits(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@intrinsic
def low_zeros(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _context, builder, _signature, args: builder.cttz(*args, _YES)


@intrinsic
def high_zeros(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _context, builder, _signature, args: builder.ctlz(*args, _YES)


@intrinsic
def pointer(_context: Any, address: Any) -> Any:
    def cast(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), cast


@intrinsic
def prefetch(_context: Any, address: Any) -> Any:
    """Ask for some memory now, so that several waits for it overlap.

    It goes to the second level of cache. Arm drops many requests for the first when it is busy.
    """

    def call(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        place, word = context.get_value_type(types.voidptr), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [place, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(hint, [builder.inttoptr(args[0], place), word(0), word(2), word(1)])
        return context.get_dummy_value()

    return types.void(address), call


# Threads that share an array use these four on it. Whatever a thread wrote before it released or
# swapped an item is seen by any thread that acquires that item.


def _item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of `args[0][args[1]]`."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    checks = context.enable_boundscheck
    return cgutils.get_item_pointer(context, builder, kind, array, [args[1]], boundscheck=checks)


@intrinsic
def acquire(_context: Any, array: Any, index: Any) -> Any:
    def load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = _item(context, builder, signature, args)
        return builder.load_atomic(item, "acquire", array.dtype.bitwidth // 8)

    return array.dtype(array, index), load


@intrinsic
def release(_context: Any, array: Any, index: Any, _value: Any) -> Any:
    def store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = _item(context, builder, signature, args)
        builder.store_atomic(args[2], item, "release", array.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return types.void(array, index, array.dtype), store


@intrinsic
def swap_if_zero(_context: Any, array: Any, index: Any, _value: Any) -> Any:
    """Set an item unless another thread has, and give what it held before."""

    def swap(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item, zero = _item(context, builder, signature, args), args[2].type(0)
        return builder.extract_value(builder.cmpxchg(item, zero, args[2], "acq_rel", "acquire"), 0)

    return array.dtype(array, index, array.dtype), swap


@intrinsic
def add_to(_context: Any, array: Any, index: Any, _value: Any) -> Any:
    """Add to an item, and give what it held before."""

    def add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw(
            "add", _item(context, builder, signature, args), args[2], "acq_rel"
        )

    return array.dtype(array, index, array.dtype), add


@inlined
def rule_at(address: int) -> AdderTable:
    """`RuleCircuit.table` as a tuple, so that it stays in registers."""
    t = carray(pointer(address), 18, np.uint64)
    birth = t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8]
    survival = t[9], t[10], t[11], t[12], t[13], t[14], t[15], t[16], t[17]
    return birth + survival


@inlined
def rows_at(job: Any, start: int) -> Words:
    """Some rows of the workspace for muxes."""
    rows: Words = carray(pointer(job.workspace + 8 * start), muxes.STRIDE, np.uint64)
    return rows


@inlined
def run_muxes(job: Any, count: int) -> Words:
    """The next state of so many rows, whose neighbours are in the workspace."""
    program = carray(pointer(job.muxes), (job.mux_count, 4), np.int64)
    for n in range(job.mux_count):
        result, condition = rows_at(job, program[n, 0]), rows_at(job, program[n, 1])
        yes, no = rows_at(job, program[n, 2]), rows_at(job, program[n, 3])
        for y in range(count):
            result[y] = circuit.choose(condition[y], yes[y], no[y])
    return rows_at(job, program[job.mux_count - 1, 0])
