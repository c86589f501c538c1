"""Machine instructions that numba has no spelling for: unaligned access, and counting bits.

Addresses and values are all int64. Nothing is checked, so a kernel reads a mapped file only once
that is verified, and the array behind an address must be one of the kernel's arguments.
"""

from typing import Any

from llvmlite import ir

from arcomem.common.jit import instruction

WORD = ir.IntType(64)
_DEFINED_FOR_ZERO = ir.IntType(1)(0)


def call_llvm(builder: Any, name: str, result: ir.Type, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), operands)


@instruction(WORD)
def address_of(builder: Any, array: Any) -> Any:
    return builder.ptrtoint(array.data, WORD)


def _loader(bits: int) -> Any:
    @instruction(WORD)
    def load(builder: Any, address: Any) -> Any:
        pointer = builder.inttoptr(address, ir.IntType(bits).as_pointer())
        return builder.zext(builder.load(pointer, align=1), WORD)

    return load


def _storer(bits: int) -> Any:
    @instruction()
    def store(builder: Any, address: Any, value: Any) -> None:
        pointer = builder.inttoptr(address, ir.IntType(bits).as_pointer())
        builder.store(builder.trunc(value, ir.IntType(bits)), pointer, align=1)

    return store


load8, load32, load64 = _loader(8), _loader(32), _loader(64)
store8, store32, store64 = _storer(8), _storer(32), _storer(64)


@instruction()
def prefetch(builder: Any, address: Any) -> None:
    pointer = builder.inttoptr(address, ir.IntType(8).as_pointer())
    to_read_and_keep = map(ir.IntType(32), (0, 3, 1))
    call_llvm(builder, "llvm.prefetch", ir.VoidType(), pointer, *to_read_and_keep)


@instruction(WORD)
def bit_length(builder: Any, value: Any) -> Any:
    return builder.sub(WORD(64), builder.ctlz(value, _DEFINED_FOR_ZERO))


@instruction(WORD)
def count_bits(builder: Any, value: Any) -> Any:
    return builder.ctpop(value)


@instruction(WORD)
def lowest_bit(builder: Any, value: Any) -> Any:
    return builder.cttz(value, _DEFINED_FOR_ZERO)
