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
from collections.abc import Callable, Iterator
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from xxhash import xxh3_128

from lifestore.native.threads import output_of

# Each release has its own machine code, and so has each machine that shares the folder.
_MOST_KEPT = 8
_CANNOT_RUN = "Compiled code cannot run here (%s). NumPy takes over, and is slow."

_log = logging.getLogger(__name__)
_loading = threading.Lock()
# Each kernel that has been asked for, or None if it cannot run here.
_kernels: dict[str, Callable[[int], int] | None] = {}


def run(name: str, arguments: ctypes.Structure) -> int:
    """For a kernel that `can_run`."""
    kernel = _kernels[name]
    assert kernel
    return kernel(ctypes.addressof(arguments))


def can_run(name: str, *likely_next: str) -> bool:
    """If it has to be compiled, the kernels that are `likely_next` are too, on other cores."""
    with _loading:
        if name not in _kernels:
            try:
                _kernels[name] = _loaded(name, likely_next)
            except Exception as error:
                _kernels[name] = None
                _log.warning(_CANNOT_RUN, str(error) or type(error).__name__)
        return _kernels[name] is not None


def _loaded(name: str, likely_next: tuple[str, ...]) -> Callable[[int], int]:
    from llvmlite import binding as llvm

    from lifestore.native import compiler

    llvm.check_jit_execution()  # Where memory may not be executable, a call would crash.
    code = _cached(name) or _compiled(name, [each for each in likely_next if not _cached(each)])
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), compiler.host()[0])
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(compiler.ENTRY)
    engine.detach()  # The code must stay mapped for as long as any thread may run it.
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)


def _path(name: str) -> Path:
    import platformdirs

    from lifestore.native.compiler import host

    stamp = xxh3_128(host()[1].encode())
    for package in sorted({"engine", "native", name.rpartition(".")[0].replace(".", "/")}):
        for source in sorted((Path(__file__).parent.parent / package).glob("*.py")):
            stamp.update(source.read_bytes())
    folder = platformdirs.user_cache_path("lifestore", appauthor=False)
    return folder / f"{name}-{stamp.hexdigest()}.o"


def _cached(name: str) -> bytes | None:
    from lifestore.native.compiler import checked_code

    with contextlib.suppress(OSError):
        return checked_code(_path(name).read_bytes())
    return None


def _compiled(name: str, others: list[str]) -> bytes:
    part = "more of the engine" if any(_kernels.values()) else "the engine"
    _log.warning("Compiling %s for this machine. This takes a few seconds, once.", part)
    with contextlib.ExitStack() as stack:
        compilers = {each: stack.enter_context(_compiler(each)) for each in (name, *others)}
        code = _kept(name, compilers[name])
        for other in others:
            with contextlib.suppress(RuntimeError):  # It is reported if it is ever needed.
                _kept(other, compilers[other])
    return code


@contextlib.contextmanager
def _compiler(name: str) -> Iterator[Popen[bytes]]:
    """Its process, which none of the user's settings for Numba reaches."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment["PYTHONPATH"] = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    command = [sys.executable, "-P", "-m", "lifestore.native.compiler", name]
    with Popen(
        command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=environment, cwd=Path(__file__).parent
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _kept(name: str, compiler: Popen[bytes]) -> bytes:
    """A compiler's machine code, which goes into the cache too."""
    from lifestore.native.compiler import checked_code

    output, errors = output_of(compiler)
    # The checksum decides, and not the exit code, since a process may crash as it exits.
    if not (code := checked_code(output)):
        last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(
            last_words or f"the compiler gave none, and ended with code {compiler.returncode}"
        )
    path = _path(name)
    with contextlib.suppress(OSError):  # A half-written file fails its checksum.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(output)
        alike = sorted(path.parent.glob(f"{name}-*.o"), key=lambda file: file.stat().st_mtime)
        for old in alike[:-_MOST_KEPT]:
            old.unlink()
    return code
