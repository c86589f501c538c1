"""Operations on many bytes at once, for the kernels that scan text.

They are portable LLVM vector code. Each may touch up to WIDTH bytes from its offset, which is why
`Texts` are padded.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from arcomem.common.jit import inner_loop

WIDTH = 32

_BYTE, _INTEGER = ir.IntType(8), ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, WIDTH)


@intrinsic
def within(_: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """A mask whose bit i says whether low <= data[at + i] <= high."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature.args[0], arguments[:2], WIDTH)
        vector = builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=1)
        least, most = (_repeated(builder, bound) for bound in arguments[2:])
        hits = builder.icmp_unsigned("<=", builder.sub(vector, least), builder.sub(most, least))
        return builder.zext(builder.bitcast(hits, ir.IntType(WIDTH)), _INTEGER)

    return types.int64(data, types.int64, types.int64, types.int64), generate


@intrinsic
def copy_vector(_: Any, source: Any, at: Any, target: Any, to: Any) -> Any:
    """Copies WIDTH bytes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        origin = _address(context, builder, signature.args[0], arguments[:2], WIDTH)
        destination = _address(context, builder, signature.args[2], arguments[2:], WIDTH)
        cgutils.raw_memcpy(builder, destination, origin, _INTEGER(WIDTH), 1)
        return context.get_dummy_value()

    return types.void(source, types.int64, target, types.int64), generate


@intrinsic
def eight_bytes(_: Any, data: Any, at: Any) -> Any:
    """data[at : at + 8] as a little-endian integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature.args[0], arguments, 8)
        return builder.load(builder.bitcast(address, _INTEGER.as_pointer()), align=1)

    return types.int64(data, types.int64), generate


@inner_loop
def equal(data: np.ndarray, at: int, byte: int) -> int:
    return within(data, at, byte, byte)


@inner_loop
def first(mask: int) -> int:
    """The place of the lowest bit that is set, or WIDTH."""
    return trailing_zeros(mask | 1 << WIDTH)


@inner_loop
def find(data: np.ndarray, at: int, end: int, byte: int) -> int:
    """Where the byte next occurs, or `end`."""
    while at < end:
        step = first(equal(data, at, byte))
        at += step
        if step < WIDTH:
            break
    return min(at, end)


def _address(context: Any, builder: Any, array_type: Any, place: Any, size: int) -> Any:
    value, at = place
    array = context.make_array(array_type)(context, builder, value)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(at, _INTEGER(size - 1)), array.nitems)
    return builder.gep(array.data, [at])


def _repeated(builder: Any, integer: Any) -> Any:
    single = builder.insert_element(_VECTOR(None), builder.trunc(integer, _BYTE), _INTEGER(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), WIDTH)(None))
