"""Links a kernel's machine code into this process, with LLVM and numba's C helpers alone."""

import ctypes
import functools
import os
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any, NamedTuple

from llvmlite import binding as llvm


class MachineCode(NamedTuple):
    content: bytes  # an object file
    entry: str  # the function that takes Python's arguments
    environment: str  # the variable that must lead to a numba Environment


def load(code: MachineCode) -> Callable[..., Any]:
    engine, functions = _engine(), extension("numba._dynfunc")
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.content))
    engine.finalize_object()
    environment = functions.Environment({})
    variable = engine.get_global_value_address(code.environment)
    ctypes.c_void_p.from_address(variable).value = id(environment)
    entry = engine.get_function_address(code.entry)
    return functions.make_function(sys.modules[__name__], "kernel", "", entry, environment, ())


@functools.cache
def extension(name: str) -> Any:
    """One of numba's C modules, without the packages above it."""
    if name in sys.modules:
        return sys.modules[name]
    numba: Any = find_spec("numba")
    folder = os.path.join(*numba.submodule_search_locations, *name.split(".")[1:-1])
    spec: Any = PathFinder.find_spec(name, [folder])
    module = module_from_spec(spec)
    sys.modules.pop(name, None)  # so that numba, if it comes, imports it in the usual way
    return module


@functools.cache
def processor_features() -> str:
    try:
        return os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM can't tell on every platform
        return ""


@functools.cache
def _engine() -> Any:
    runtime = extension("numba.core.runtime._nrt_python")
    runtime.memsys_use_cpython_allocator()
    for name, address in runtime.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
    for name, address in extension("numba._helperlib").c_helpers.items():
        llvm.add_symbol(f"numba_{name}", address)
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
