"""Compile functions with numba on first use, and keep the machine code for later runs."""

import contextlib
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.core.types import unliteral

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any], **options: bool) -> Any:
    """Compile a function that Python calls. It runs without the GIL and checks no bounds.

    Each new combination of argument types is another compilation, so keep to one.
    """
    compiled = numba.njit(function, **_OPTIONS, **options)
    try:
        compiled._cache = _KernelCache(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        compiled._cache = _NoCache()
    return compiled


def flat_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel that makes and returns no arrays, so counts no references."""
    return kernel(function, _nrt=False)


def compiled_for(function: Any, *examples: Any) -> Callable[..., Any]:
    """A kernel's code for arguments of just these types. It checks none, so a call is quick."""
    return function.compile(tuple(map(numba.typeof, examples)))


def routine(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code calls, which takes less time than a kernel."""
    return _callee(function, forceinline=False)


def flat_routine(function: Callable[..., Any]) -> Any:
    """Compile a routine that makes and returns no arrays, so counts no references."""
    return _callee(function, forceinline=False, _nrt=False)


def inner_loop(function: Callable[..., Any]) -> Any:
    """Compile an inlined routine that makes and returns no arrays, so counts no references."""
    return _callee(function, forceinline=True, _nrt=False)


def _callee(function: Callable[..., Any], **options: bool) -> Any:
    compiled = numba.njit(function, no_cpython_wrapper=True, **_OPTIONS, **options)
    # Numba would compile it again for every constant that a caller passes.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(unliteral, args)), kws)
    return compiled


class _KernelCache(FunctionCache):
    """Numba's cache, made to notice edits to callees and to load without waking the compiler."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        sources = sorted(_source_files(self._py_func))
        stamps = [(source.stat().st_mtime, source.stat().st_size) for source in sources]
        self._cache_file._source_stamp = (stamps, numba.config.BOUNDSCHECK)
        rtsys.initialize(target_context)
        compiled = self._load_overload(sig, target_context)
        if compiled is None:
            _announce_compilation("once")
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # A full disk costs the next run time, not this one.
            self._save_overload(sig, data)


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce_compilation("each time, until NUMBA_CACHE_DIR names a writable folder")


def _source_files(function: Any) -> set[Path]:
    """Find the files of a function and of all the compiled functions that it can reach."""
    reached = [function]
    for caller in reached:
        for name in caller.__code__.co_names:
            callee = getattr(caller.__globals__.get(name), "__wrapped__", None)
            if isinstance(callee, FunctionType) and callee not in reached:
                reached.append(callee)
    return {Path(each.__code__.co_filename) for each in reached}


@functools.cache
def _announce_compilation(how_often: str) -> None:
    print(f"Compiling for this machine. This takes a few seconds, {how_often}.", file=sys.stderr)
