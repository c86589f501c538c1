"""Turns kernels, and the routines and instructions that they call, over to numba."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from unittest.mock import patch

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler import Flags, compile_extra
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.cpython import slicing
from numba.extending import intrinsic, models, register_model

from arcomem.common.jit.loader import MachineCode

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_WORD = ir.IntType(64)
_SCALARS = {None: types.void, ir.IntType(1): types.boolean, _WORD: types.int64}
_CALLEES: list[Any] = []  # to which numba's types refer only weakly


def compile_kernel(
    source: Callable[..., Any], options: Mapping[str, bool], examples: Sequence
) -> MachineCode:
    flags = cpu_target.options.parse_as_flags(Flags(), {"nopython": True, **_OPTIONS, **options})
    # No argument outlives the call, so the entry from Python needn't count references to them.
    borrowing = cpu_target.target_context.subtarget(enable_nrt=False).create_cpython_wrapper
    target = cpu_target.target_context.subtarget(create_cpython_wrapper=borrowing)
    kinds = tuple(map(numba.typeof, examples))
    with global_compiler_lock, patch.object(slicing, "fix_index", _unwrapped):
        compiled = compile_extra(cpu_target.typing_context, target, source, kinds, None, flags, {})
    if compiled.environment.consts or compiled.library.has_dynamic_globals:
        raise TypeError(f"{source.__name__} returns an array, or needs another Python object")
    _, _, (content, _) = compiled.library.serialize_using_object_code()
    return MachineCode(content, compiled.fndesc.llvm_cpython_wrapper_name, compiled.fndesc.env_name)


def _unwrapped(builder: Any, index: Any, size: Any) -> Any:
    """Allowing for a negative index would slow each access, and keep loops from vector code."""
    return index


def callee_type(source: Callable[..., Any], **options: bool) -> Any:
    dispatcher = numba.njit(source, no_cpython_wrapper=True, **_OPTIONS, **options)
    # Numba would compile it again for every constant that a caller passes.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve((*map(types.unliteral, args),), kws)
    _CALLEES.append(dispatcher)
    return types.Dispatcher(dispatcher)


def instruction_type(emit: Callable[..., Any], result: ir.Type | None) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            Array(context, builder, kind, value) if isinstance(kind, types.Buffer) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *operands) or context.get_dummy_value()

    def typer(typing: Any, *kinds: Any) -> Any:
        widened = (types.int64 if isinstance(kind, types.Integer) else kind for kind in kinds)
        return (_SCALARS.get(result) or _Vector(result))(*widened), generate

    typer.__name__ = emit.__name__
    typer.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
    _CALLEES.append(defined := intrinsic(typer))
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(defined)


def has_feature(name: str) -> bool:
    """Whether code is being made for a processor with, say, `avx2`."""
    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    return f"+{name}" in features.split(",")


class Array:
    """An instruction's operand."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder = context, builder
        self._fields = context.make_array(kind)(context, builder, value)
        self.data = self._fields.data

    def pointer(self, at: Any, kind: ir.Type, elements: int) -> Any:
        """To a value that covers so many elements from `at`. Tests check that it is in bounds."""
        builder = self._builder
        if self._context.enable_boundscheck:
            last = builder.add(at, _WORD(elements - 1))
            cgutils.do_boundscheck(self._context, builder, last, self._fields.nitems)
        return builder.bitcast(builder.gep(self.data, [at]), kind.as_pointer())


class _Vector(types.Type):
    def __init__(self, kind: ir.Type) -> None:
        super().__init__(str(kind))
        self.kind = kind


register_model(_Vector)(lambda manager, vector: models.PrimitiveModel(manager, vector, vector.kind))
