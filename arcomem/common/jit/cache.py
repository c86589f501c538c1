"""Keeps each kernel's machine code for as long as its source and this machine stay the same."""

import functools
import marshal
import os
import sys
import tempfile
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path

from llvmlite import binding as llvm
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from arcomem.common.jit import Routine, edition_of
from arcomem.common.jit.loader import MachineCode, extension, processor_features

_SEAL = 8  # bytes of checksum, over the sources' stamp and the rest of the file


def machine_code(kernel: Routine, kinds: Hashable, examples: Sequence) -> MachineCode:
    """Reads the code for arguments like the examples, or else compiles and keeps it."""
    source, variant = kernel.source, xxh3_64_hexdigest(repr([kinds, _machine()]).encode())
    name = f"{source.__module__}.{source.__name__}.{variant}.kernel"
    folders, stamp = _folders(Path(source.__code__.co_filename).parent), _stamp(kernel)
    for folder in folders:
        with suppress(OSError):
            kept = (folder / name).read_bytes()
            if kept[:_SEAL] == xxh3_64_digest(stamp + kept[_SEAL:]):
                return MachineCode(*marshal.loads(kept[_SEAL:]))

    home = next(filter(_is_writable, folders), None)
    _announce("once" if home else "each time, until NUMBA_CACHE_DIR names a writable folder")
    from arcomem.common.jit.compiler import compile_kernel

    code = compile_kernel(source, kernel.options, examples)
    if home:
        content = marshal.dumps(tuple(code))
        with suppress(OSError):  # A full disk costs the next run time, not this one.
            (home / name).write_bytes(xxh3_64_digest(stamp + content) + content)
    return code


@functools.cache
def _machine() -> list[object]:
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    settings = [setting for setting in settings if setting[0] != "NUMBA_CACHE_DIR"]
    return [sys.implementation.cache_tag, llvm.get_host_cpu_name(), processor_features(), settings]


def _folders(package: Path) -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen)]
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return [package / "__pycache__", users / "arcomem" / xxh3_64_hexdigest(bytes(package))]


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return True
    return False


def _stamp(kernel: Routine) -> bytes:
    """Changes with numba, with this package, and with any file that the kernel can reach."""
    reached = [kernel]
    for caller in reached:
        for name in caller.source.__code__.co_names:
            callee = caller.source.__globals__.get(name)
            if isinstance(callee, Routine) and callee not in reached:
                reached.append(callee)
    tools = [extension("numba._helperlib").__file__, *sorted(Path(__file__).parent.glob("*.py"))]
    return repr([*(each.edition for each in reached), *map(edition_of, tools)]).encode()


@functools.cache
def _announce(how_often: str) -> None:
    print(f"Compiling for this machine. This takes a few seconds, {how_often}.", file=sys.stderr)
