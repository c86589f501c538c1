"""Compiles functions with numba on first use, and runs the kept machine code without it.

Importing numba takes longer than most commands' work, so only `compiler` does.
"""

import functools
import os
import threading
from array import array
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

_LOADING = threading.Lock()


class Routine:
    """Python source that compiled code can call."""

    def __init__(self, source: Callable[..., Any], **options: Any) -> None:
        self.source, self.options = source, options
        self.edition = edition_of(source.__code__.co_filename)  # now, as an upgrade may follow

    @functools.cached_property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it meets the object in a function that it is compiling."""
        from arcomem.common.jit.compiler import callee_type

        return callee_type(self.source, **self.options)


class Instruction(Routine):
    @functools.cached_property
    def _numba_type_(self) -> Any:
        from arcomem.common.jit.compiler import instruction_type

        return instruction_type(self.source, **self.options)


class Kernel:
    """A routine that Python calls as machine code."""

    def __init__(self, source: Callable[..., Any], **options: bool) -> None:
        self._routine = Routine(source, **options)
        self._loaded: dict[Hashable, Callable[..., Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        return self.code_for(*arguments)(*arguments)

    def code_for(self, *examples: Any) -> Callable[..., Any]:
        """The code for arguments of just these types. It checks none, so a call is quicker."""
        kinds = tuple(map(_kind, examples))
        if code := self._loaded.get(kinds):
            return code
        from arcomem.common.jit.cache import machine_code
        from arcomem.common.jit.loader import load

        with _LOADING:
            if kinds not in self._loaded:
                self._loaded[kinds] = load(machine_code(self._routine, kinds, examples))
        return self._loaded[kinds]


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compiles a function that Python calls. It runs without the GIL and checks no bounds.

    It may fill arrays, but not return them, and no index or slice bound may be negative. Each new
    combination of argument types is another compilation, so keep to one.
    """
    return Kernel(function)


def flat_kernel(function: Callable[..., Any]) -> Kernel:
    """Compiles a kernel that makes no arrays, so counts no references."""
    return Kernel(function, _nrt=False)


def routine(function: Callable[..., Any]) -> Any:
    """Compiles a function that only compiled code calls."""
    return Routine(function, forceinline=False)


def flat_routine(function: Callable[..., Any]) -> Any:
    """Compiles a routine that makes and returns no arrays, so counts no references."""
    return Routine(function, _nrt=False, forceinline=False)


def inner_loop(function: Callable[..., Any]) -> Any:
    """Compiles a flat routine into each of its callers."""
    return Routine(function, _nrt=False, forceinline=True)


def instruction(result: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Lets compiled code call a function that emits LLVM code, with a result of this LLVM type.

    The function gets a builder and the operands: integers in 64 bits, arrays as `compiler.Array`.
    """
    return functools.partial(Instruction, result=result)


def edition_of(file: str | os.PathLike[str]) -> tuple[float, int]:
    status = os.stat(file)
    return status.st_mtime, status.st_size


def _kind(value: Any) -> Hashable:
    """All that numba's type for a value depends on."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.fnc, flags.writeable
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    return value.typecode if isinstance(value, array) else np.dtype(type(value))
