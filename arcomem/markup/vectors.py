"""Operations on many bytes at once, for the kernels that scan text.

They are portable LLVM vector code. Each may touch up to WIDTH bytes from its offset, which is why
`Texts` are padded.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from arcomem.common.jit import inner_loop, instruction
from arcomem.common.jit.instructions import WORD, lowest_bit

WIDTH = 32

_BYTE = ir.IntType(8)
_VECTOR = ir.VectorType(_BYTE, WIDTH)


@instruction(WORD)
def within(builder: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """A mask whose bit i says whether low <= data[at + i] <= high."""
    vector = builder.load(data.pointer(at, _VECTOR, WIDTH), align=1)
    least, most = _repeated(builder, low), _repeated(builder, high)
    hits = builder.icmp_unsigned("<=", builder.sub(vector, least), builder.sub(most, least))
    return builder.zext(builder.bitcast(hits, ir.IntType(WIDTH)), WORD)


@instruction()
def copy_vector(builder: Any, source: Any, at: Any, target: Any, to: Any) -> None:
    """Copies WIDTH bytes."""
    vector = builder.load(source.pointer(at, _VECTOR, WIDTH), align=1)
    builder.store(vector, target.pointer(to, _VECTOR, WIDTH), align=1)


@instruction(WORD)
def eight_bytes(builder: Any, data: Any, at: Any) -> Any:
    """data[at : at + 8] as a little-endian integer."""
    return builder.load(data.pointer(at, WORD, 8), align=1)


@inner_loop
def equal(data: np.ndarray, at: int, byte: int) -> int:
    return within(data, at, byte, byte)


@inner_loop
def wide_within(data: np.ndarray, at: int, low: int, high: int) -> int:
    """For twice as many bytes."""
    return within(data, at, low, high) | within(data, at + WIDTH, low, high) << WIDTH


@inner_loop
def first(mask: int) -> int:
    """The place of the lowest bit that is set, or WIDTH."""
    return lowest_bit(mask | 1 << WIDTH)


@inner_loop
def find(data: np.ndarray, at: int, end: int, byte: int) -> int:
    """Where the byte next occurs, or `end`."""
    while at < end:
        step = first(equal(data, at, byte))
        at += step
        if step < WIDTH:
            break
    return min(at, end)


def _repeated(builder: Any, integer: Any) -> Any:
    single = builder.insert_element(_VECTOR(None), builder.trunc(integer, _BYTE), WORD(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), WIDTH)(None))
