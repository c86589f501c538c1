"""Integer codes: values packed at a fixed width, frames that state their width, and varints.

A `bit` is an address counted in bits. Writing touches up to 8 bytes past the last value.
"""

import numpy as np

from arcomem.common.jit import inner_loop, routine
from arcomem.common.jit.instructions import bit_length, load8, load64, store8, store64

FRAME_HEADER = 5  # bits, which hold the width of the frame's values
OVERREAD = 512  # bytes past the last value that reading may touch, as it unpacks whole blocks


@inner_loop
def read_bits(bit: int, width: int) -> int:
    return (load64(bit >> 3) >> (bit & 7)) & ((1 << width) - 1)


@inner_loop
def width_of(values: np.ndarray, start: int, stop: int) -> int:
    union = 0
    for i in range(start, stop):
        union |= values[i]
    return bit_length(union)


@inner_loop
def write_bits(bit: int, values: np.ndarray, start: int, stop: int, width: int) -> int:
    """Packs values[start:stop], and returns the bit after them."""
    address, used = bit >> 3, bit & 7
    word = load8(address) & ((1 << used) - 1)
    for i in range(start, stop):
        word |= np.int64(values[i]) << used
        store64(address, word)
        used += width
        address += used >> 3
        word >>= used & ~7
        used &= 7
    return address * 8 + used


@routine
def write_frame(bit: int, values: np.ndarray, size: int) -> int:
    """Packs values[:size] after their width, for which values[size] is borrowed."""
    width = width_of(values, 0, size)
    values[size] = width
    bit = write_bits(bit, values, size, size + 1, FRAME_HEADER)
    return write_bits(bit, values, 0, size, width)


@inner_loop
def open_frame(bit: int) -> tuple[int, int]:
    """The bit of a frame's first value, and the values' width."""
    return bit + FRAME_HEADER, read_bits(bit, FRAME_HEADER)


@routine
def write_varint(address: int, value: int) -> int:
    while value > 127:
        store8(address, value | 128)
        value >>= 7
        address += 1
    store8(address, value)
    return address + 1


@inner_loop
def read_varint(address: int) -> tuple[int, int]:
    """The value, and the address after it."""
    value = shift = 0
    while load8(address) > 127:
        value |= (load8(address) & 127) << shift
        shift += 7
        address += 1
    return value | load8(address) << shift, address + 1
