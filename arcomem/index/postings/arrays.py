"""Small files of named arrays, compressed and checksummed, that are read whole."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import zstandard

from arcomem.index.postings.pages import damaged, map_file


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    contents = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    parts = [json.dumps(contents).encode(), b"\n", *(array.tobytes() for array in arrays.values())]
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    # A reader may have the old file mapped, so that is never written over.
    partial = path.with_suffix(".partial")
    partial.write_bytes(compressor.compress(b"".join(parts)))
    partial.replace(path)


class ArraysFile:
    """Such a file, mapped now and read when it is needed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = map_file(path)

    def read(self) -> dict[str, np.ndarray]:
        decompressor = zstandard.ZstdDecompressor().decompressobj()
        try:
            data = decompressor.decompress(self._content.data)
        except zstandard.ZstdError as error:
            raise damaged(self._path, str(error)) from None
        if not decompressor.eof:
            raise damaged(self._path, "it is cut short")
        offset = data.index(b"\n") + 1
        arrays = {}
        for name, (dtype, shape) in json.loads(data[:offset]).items():
            arrays[name] = np.ndarray(shape, dtype, data, offset).copy()
            offset += arrays[name].nbytes
        return arrays
