"""Compile each kernel once on a machine, and load its machine code without Numba ever after.

Numba's own cache needs Numba imported and initialised, which takes longer than most large
jobs do. So the machine code is kept as a plain object file, and loaded by llvmlite alone.

A kernel is a module of this package with a `cfunc` named `run`. That takes the address of a
structure of arguments, returns a number, and runs without the GIL.
"""

import contextlib
import ctypes
import importlib
import logging
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import llvmlite
import platformdirs
from llvmlite import binding as llvm
from xxhash import xxh3_128

Kernel = Callable[[int], int]

_ENTRY = "lifestore_entry"
_CHECKSUM_BYTES = 16

_loading = threading.Lock()


def kernel(name: str) -> Kernel:
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> Kernel:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=cpu, features=features, opt=3, jit=True
    )
    stamp = xxh3_128(f"{machine.triple} {cpu} {features} {llvmlite.__version__}".encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        stamp.update(source.read_bytes())
    path = platformdirs.user_cache_path("lifestore") / f"{name}-{stamp.hexdigest()}.o"

    code = _read(path) or _compile(name, machine, path)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(_ENTRY)
    engine.detach()  # The code must stay mapped for as long as any thread may run it.
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)


def _compile(name: str, machine: llvm.TargetMachine, path: Path) -> bytes:
    logging.getLogger(__name__).warning(
        "Compiling the engine for this machine. This takes a few seconds, once."
    )
    compiled = importlib.import_module(f"{__package__}.{name}").run
    assembly = llvm.parse_assembly(compiled.inspect_llvm())
    assembly.get_function(compiled.native_name).name = _ENTRY
    _drop_unreachable(assembly, machine)
    code: bytes = machine.emit_object(assembly)
    # Code that calls into Numba's runtime could not be loaded by a process without Numba.
    if all(f.name.startswith("llvm.") for f in assembly.functions if f.is_declaration):
        with contextlib.suppress(OSError):  # A half-written file fails its checksum.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(xxh3_128(code).digest() + code)
    return code


def _drop_unreachable(assembly: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    """Remove Numba's exception handling, which a function that cannot raise never reaches."""
    for function in assembly.functions:
        if not function.is_declaration and function.name != _ENTRY:
            function.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(assembly, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def _read(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        saved = path.read_bytes()
        checksum, code = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
        if xxh3_128(code).digest() == checksum:
            return code
    return None
