"""Compile each kernel once on a machine, and load its machine code without Numba ever after.

Numba's own cache needs Numba imported and initialised, which takes longer than most large
jobs do. So the machine code is kept as a plain object file, and loaded by llvmlite alone.

A kernel is a module, such as `native.tile_kernel`, with a `cfunc` named `run`. That takes the
address of a structure of arguments, returns a number, and runs without the GIL.
"""

import contextlib
import ctypes
import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from xxhash import xxh3_128

from lifestore.native.threads import output_of

# Each release has its own machine code, and so has each machine that shares the folder.
_MOST_KEPT = 8

_log = logging.getLogger(__name__)
_loading = threading.Lock()


def run(name: str, arguments: ctypes.Structure) -> int:
    return _kernel(name)(ctypes.addressof(arguments))


def can_run(name: str) -> bool:
    with _loading:
        return _loads(name)


@cache
def _loads(name: str) -> bool:
    try:
        _kernel(name)
    except Exception as error:
        reason = str(error) or type(error).__name__
        _log.warning("Compiled code cannot run here (%s). NumPy takes over, and is slow.", reason)
        return False
    return True


@cache
def _kernel(name: str) -> Callable[[int], int]:
    import platformdirs
    from llvmlite import binding as llvm

    from lifestore.native import compiler

    llvm.check_jit_execution()  # Where memory may not be executable, a call would crash.
    machine, description = compiler.host()
    stamp = xxh3_128(description.encode())
    for package in sorted({"engine", "native", name.rpartition(".")[0].replace(".", "/")}):
        for source in sorted((Path(__file__).parent.parent / package).glob("*.py")):
            stamp.update(source.read_bytes())
    folder = platformdirs.user_cache_path("lifestore", appauthor=False)
    path = folder / f"{name}-{stamp.hexdigest()}.o"

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(_read(path) or _compile(name, path)))
    engine.finalize_object()
    address = engine.get_function_address(compiler.ENTRY)
    engine.detach()  # The code must stay mapped for as long as any thread may run it.
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)


def _read(path: Path) -> bytes | None:
    from lifestore.native.compiler import unsealed

    with contextlib.suppress(OSError):
        return unsealed(path.read_bytes())
    return None


def _compile(name: str, path: Path) -> bytes:
    from lifestore.native.compiler import unsealed

    _log.warning("Compiling the engine for this machine. This takes a few seconds, once.")
    output, complaint = _run_compiler(name)
    if not (code := unsealed(output)):  # The seal decides, since a process may crash as it exits.
        raise RuntimeError(complaint)
    with contextlib.suppress(OSError):  # A half-written file fails its checksum.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(output)
        alike = sorted(path.parent.glob(f"{name}-*.o"), key=lambda file: file.stat().st_mtime)
        for old in alike[:-_MOST_KEPT]:
            old.unlink()
    return code


def _run_compiler(name: str) -> tuple[bytes, str]:
    """Its output, and the reason to give if that is of no use. No setting for Numba reaches it."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    command = [sys.executable, "-P", "-m", "lifestore.native.compiler", name]
    with Popen(
        command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=environment, cwd=Path(__file__).parent
    ) as process:
        output, errors = output_of(process)
    last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
    return output, last_words or f"the compiler gave none, and ended with code {process.returncode}"
