"""Lanes: a vector of 32-bit integers, which the processor handles at once.

It is LLVM code for any processor. Beside lanes, an integer stands for as many copies of it.
"""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8
_PERMUTE = "llvm.x86.avx512.permvar.si.512" if LANES == 16 else "llvm.x86.avx2.permd"

_LANE, _WORD = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_LANE, LANES)
_NUMBERS = _VECTOR(list(range(LANES)))


class _LanesType(types.Type):
    pass


register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES = _LanesType("lanes")


def _instruction(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Lets kernels call a function that emits code. It gets an array as a pointer to its data."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return emit(builder, *operands) or context.get_dummy_value()

        def typer(typing: Any, *kinds: Any) -> Any:
            widened = (types.int64 if isinstance(k, types.Integer) else k for k in kinds)
            return result(*widened), generate

        typer.__name__ = emit.__name__
        typer.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        return intrinsic(typer)

    return decorate


@_instruction(_LANES)
def read_lanes(builder: Any, bit: Any, width: Any) -> Any:
    """Values that are packed from a bit on. It always touches 4 * (LANES + 1) bytes."""
    address, phase = builder.lshr(bit, _WORD(3)), builder.and_(bit, _WORD(7))
    width = _vector(builder, width)
    bits = builder.add(builder.mul(_NUMBERS, width), _vector(builder, phase))
    words, halves = builder.lshr(bits, _VECTOR(5)), []
    for offset in (4, 0):
        pointer = builder.inttoptr(builder.add(address, _WORD(offset)), _VECTOR.as_pointer())
        halves.append(_permuted(builder, builder.load(pointer, align=1), words))
    mask = builder.sub(builder.shl(_VECTOR(1), width), _VECTOR(1))
    return builder.and_(_call(builder, f"llvm.fshr.v{LANES}i32", *halves, bits), mask)


@_instruction(_LANES)
def load_lanes(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(array, [at]), _VECTOR.as_pointer()), align=4)


@_instruction(types.void)
def store_lanes(builder: Any, array: Any, at: Any, lanes: Any) -> None:
    """The array's integers have 32 or 64 bits."""
    kind = ir.VectorType(array.type.pointee, LANES)
    pointer = builder.bitcast(builder.gep(array, [at]), kind.as_pointer())
    builder.store(builder.sext(lanes, kind), pointer, align=4)


@_instruction(_LANES)
def plus(builder: Any, first: Any, second: Any) -> Any:
    return builder.add(first, _vector(builder, second))


@_instruction(_LANES)
def times(builder: Any, first: Any, second: Any) -> Any:
    return builder.mul(first, second)


@_instruction(_LANES)
def running_sum(builder: Any, lanes: Any, start: Any) -> Any:
    for power in range(LANES.bit_length() - 1):
        later = _VECTOR([LANES + lane - 2**power for lane in range(LANES)])
        lanes = builder.add(lanes, builder.shuffle_vector(_VECTOR(0), lanes, later))
    return builder.add(lanes, _vector(builder, start))


@_instruction(_LANES)
def first_lanes(builder: Any, lanes: Any, count: Any, filler: Any) -> Any:
    """So many of the lanes, and the filler in the rest."""
    kept = builder.icmp_signed("<", _NUMBERS, _vector(builder, count))
    return builder.select(kept, lanes, _vector(builder, filler))


@_instruction(types.int64)
def last_lane(builder: Any, lanes: Any) -> Any:
    return builder.sext(builder.extract_element(lanes, _LANE(LANES - 1)), _WORD)


@_instruction(types.int64)
def count_below(builder: Any, lanes: Any, value: Any) -> Any:
    return builder.ctpop(_comparison(builder, "<", lanes, value))


@_instruction(types.boolean)
def holds(builder: Any, lanes: Any, value: Any) -> Any:
    return builder.icmp_signed("!=", _comparison(builder, "==", lanes, value), _WORD(0))


def _permuted(builder: Any, lanes: Any, choices: Any) -> Any:
    if "+avx2" in _FEATURES:  # LLVM seldom sees that the loop below is this one instruction.
        return _call(builder, _PERMUTE, lanes, choices)
    chosen = _VECTOR(0)
    for lane in map(_LANE, range(LANES)):
        value = builder.extract_element(lanes, builder.extract_element(choices, lane))
        chosen = builder.insert_element(chosen, value, lane)
    return chosen


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)


def _comparison(builder: Any, relation: str, lanes: Any, value: Any) -> Any:
    flags = builder.icmp_signed(relation, lanes, _vector(builder, value))
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)


def _vector(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(0), builder.trunc(value, _LANE), _LANE(0))
    return builder.shuffle_vector(first, first, _VECTOR(0))
