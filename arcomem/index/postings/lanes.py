"""Lanes: a vector of 32-bit integers, which the processor handles at once.

It is LLVM code for any processor. Beside lanes, an integer stands for as many copies of it.
"""

from typing import Any

from llvmlite import ir

from arcomem.common.jit import instruction
from arcomem.common.jit.instructions import WORD, call_llvm
from arcomem.common.jit.loader import processor_features
from arcomem.index.postings.blocks import BLOCK

LANES = 16 if "+avx512f" in processor_features() else 8

_PERMUTE = {8: ("avx2", "llvm.x86.avx2.permd"), 16: ("avx512f", "llvm.x86.avx512.permvar.si.512")}
_LANE = ir.IntType(32)
_VECTOR = ir.VectorType(_LANE, LANES)
_NUMBERS = _VECTOR(list(range(LANES)))


@instruction(_VECTOR)
def read_lanes(builder: Any, bit: Any, width: Any) -> Any:
    """Values that are packed from a bit on. It always touches 4 * (LANES + 1) bytes."""
    address, phase = builder.lshr(bit, WORD(3)), builder.and_(bit, WORD(7))
    width = _vector(builder, width)
    bits = builder.add(builder.mul(_NUMBERS, width), _vector(builder, phase))
    words, halves = builder.lshr(bits, _VECTOR(5)), []
    for offset in (4, 0):
        pointer = builder.inttoptr(builder.add(address, WORD(offset)), _VECTOR.as_pointer())
        halves.append(_permuted(builder, builder.load(pointer, align=1), words))
    mask = builder.sub(builder.shl(_VECTOR(1), width), _VECTOR(1))
    return builder.and_(call_llvm(builder, f"llvm.fshr.v{LANES}i32", _VECTOR, *halves, bits), mask)


@instruction(_VECTOR)
def load_lanes(builder: Any, array: Any, at: Any) -> Any:
    pointer = builder.bitcast(builder.gep(array.data, [at]), _VECTOR.as_pointer())
    return builder.load(pointer, align=4)


@instruction()
def store_lanes(builder: Any, array: Any, at: Any, lanes: Any) -> None:
    """The array's integers have 32 or 64 bits."""
    kind = ir.VectorType(array.data.type.pointee, LANES)
    pointer = builder.bitcast(builder.gep(array.data, [at]), kind.as_pointer())
    builder.store(builder.sext(lanes, kind), pointer, align=4)


@instruction(_VECTOR)
def plus(builder: Any, first: Any, second: Any) -> Any:
    return builder.add(first, _vector(builder, second))


@instruction(_VECTOR)
def times(builder: Any, first: Any, second: Any) -> Any:
    return builder.mul(first, second)


@instruction(_VECTOR)
def running_sum(builder: Any, lanes: Any, start: Any) -> Any:
    for power in range(LANES.bit_length() - 1):
        later = _VECTOR([LANES + lane - 2**power for lane in range(LANES)])
        lanes = builder.add(lanes, builder.shuffle_vector(_VECTOR(0), lanes, later))
    return builder.add(lanes, _vector(builder, start))


@instruction(_VECTOR)
def first_lanes(builder: Any, lanes: Any, count: Any, filler: Any) -> Any:
    """So many of the lanes, and the filler in the rest."""
    kept = builder.icmp_signed("<", _NUMBERS, _vector(builder, count))
    return builder.select(kept, lanes, _vector(builder, filler))


@instruction(WORD)
def last_lane(builder: Any, lanes: Any) -> Any:
    return builder.sext(builder.extract_element(lanes, _LANE(LANES - 1)), WORD)


@instruction(WORD)
def count_below(builder: Any, block: Any, value: Any) -> Any:
    """How many of an array's BLOCK integers are less than the value."""
    kind = ir.VectorType(_LANE, BLOCK)
    numbers = builder.load(block.pointer(WORD(0), kind, BLOCK), align=4)
    return builder.ctpop(_comparison(builder, "<", numbers, value))


@instruction(ir.IntType(1))
def holds(builder: Any, lanes: Any, value: Any) -> Any:
    return builder.icmp_signed("!=", _comparison(builder, "==", lanes, value), WORD(0))


def _permuted(builder: Any, lanes: Any, choices: Any) -> Any:
    from arcomem.common.jit.compiler import has_feature

    feature, permute = _PERMUTE[LANES]
    if has_feature(feature):  # LLVM seldom sees that the loop below is this one instruction.
        return call_llvm(builder, permute, _VECTOR, lanes, choices)
    chosen = _VECTOR(0)
    for lane in map(_LANE, range(LANES)):
        value = builder.extract_element(lanes, builder.extract_element(choices, lane))
        chosen = builder.insert_element(chosen, value, lane)
    return chosen


def _comparison(builder: Any, relation: str, lanes: Any, value: Any) -> Any:
    flags = builder.icmp_signed(relation, lanes, _vector(builder, value, lanes.type))
    return builder.zext(builder.bitcast(flags, ir.IntType(lanes.type.count)), WORD)


def _vector(builder: Any, value: Any, kind: Any = _VECTOR) -> Any:
    if value.type == kind:
        return value
    first = builder.insert_element(kind(0), builder.trunc(value, _LANE), _LANE(0))
    return builder.shuffle_vector(first, first, kind(0))
