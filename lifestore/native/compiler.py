"""A kernel's source to machine code: `python -m lifestore.native.compiler NAME > FILE`."""

import gc
import importlib
import signal
import sys

from llvmlite import binding as llvm
from xxhash import xxh3_128

ENTRY = "lifestore_entry"
_CHECKSUM_BYTES = 16


def host() -> tuple[llvm.TargetMachine, str]:
    """This machine as LLVM's target, and a description that tells it from others."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=cpu, features=features, opt=3, jit=True
    )
    return machine, f"{machine.triple} {cpu} {features} {llvm.llvm_version_info}"


def with_checksum(code: bytes) -> bytes:
    return xxh3_128(code).digest() + code


def checked_code(data: bytes) -> bytes | None:
    """The code, if it is whole and nothing else came with it."""
    code = data[_CHECKSUM_BYTES:]
    return code if with_checksum(code) == data else None


def _compiled(name: str) -> bytes:
    function = importlib.import_module(f"lifestore.{name}").run
    machine, assembly = host()[0], llvm.parse_assembly(function.inspect_llvm())
    assembly.get_function(function.native_name).name = ENTRY
    _drop_unreachable(assembly, machine)
    for needed in assembly.functions:
        if needed.is_declaration and not needed.name.startswith("llvm."):
            sys.exit(f"the kernel calls {needed.name}, which a process without Numba lacks")
    code: bytes = machine.emit_object(assembly)
    return code


def _drop_unreachable(assembly: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    """Remove Numba's exception handling, which a function that cannot raise never reaches."""
    for function in assembly.functions:
        if not function.is_declaration and function.name != ENTRY:
            function.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(assembly, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


if __name__ == "__main__":
    # Ctrl-C is for the caller, which would take a death by it for a compiler that cannot work.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # The process is short, and nearly all that it makes stays in use.
    sys.stdout.buffer.write(with_checksum(_compiled(sys.argv[1])))
    sys.stdout.buffer.flush()
