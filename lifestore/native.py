"""Compile a Numba `cfunc` once, and load its machine code without Numba ever after.

Numba's own cache needs Numba imported and initialised, which takes longer than most large
jobs do. So the machine code is kept as a plain object file, much as Python keeps bytecode,
and loaded by llvmlite alone.
"""

import contextlib
import ctypes
import importlib
import logging
from collections.abc import Callable
from pathlib import Path

import llvmlite
import platformdirs
from llvmlite import binding as llvm
from xxhash import xxh3_128

_ENTRY = "lifestore_entry"
_CHECKSUM_BYTES = 16


def load(module: str, function: str, arguments: int) -> Callable[..., int]:
    """The `cfunc` of that name. It takes addresses and integers, and runs without the GIL."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=cpu, features=features, opt=3, jit=True
    )
    package = Path(__file__).parent.joinpath(*module.split(".")[1:-1])
    stamp = xxh3_128(f"{machine.triple} {cpu} {features} {llvmlite.__version__}".encode())
    for source in sorted(package.glob("*.py")):
        stamp.update(source.read_bytes())
    folders = package / "__pycache__", platformdirs.user_cache_path("lifestore")
    paths = [folder / f"{function}-{stamp.hexdigest()}.o" for folder in folders]

    code = _read(paths) or _compile(module, function, machine, paths)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(_ENTRY)
    engine.detach()  # The code must stay mapped for as long as any thread may run it.
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)
    return prototype(address)


def _compile(module: str, function: str, machine: llvm.TargetMachine, paths: list[Path]) -> bytes:
    logging.getLogger(__name__).warning(
        "Compiling the engine for this machine. This takes a few seconds, once."
    )
    compiled = getattr(importlib.import_module(module), function)
    assembly = llvm.parse_assembly(compiled.inspect_llvm())
    assembly.get_function(compiled.native_name).name = _ENTRY
    _drop_unreachable(assembly, machine)
    code: bytes = machine.emit_object(assembly)
    # Code that calls into Numba's runtime could not be loaded by a process without Numba.
    if all(f.name.startswith("llvm.") for f in assembly.functions if f.is_declaration):
        _write(paths, code)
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


def _read(paths: list[Path]) -> bytes | None:
    for path in paths:
        with contextlib.suppress(OSError):
            saved = path.read_bytes()
            checksum, code = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
            if xxh3_128(code).digest() == checksum:
                return code
    return None


def _write(paths: list[Path], code: bytes) -> None:
    """Save the code in the first place that takes it. A half-written file fails its checksum."""
    for path in paths:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(xxh3_128(code).digest() + code)
            return
