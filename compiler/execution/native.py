"""Runs a kernel on this CPU, in a child process that may crash."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from odsgen.compiler.backend.isolation import Died, Finished, isolated
from odsgen.compiler.execution.exchange import Report, exchange
from odsgen.compiler.execution.library import entry_point
from odsgen.compiler.execution.linking import LIBC, POINTER_SIZE, link, load_library
from odsgen.compiler.execution.signature import BUFFER_ALIGNMENT, Signature, round_up


def run_natively(
    code: bytes,
    signature: Signature,
    arguments: Sequence[Any],
    libraries: Sequence[str] = (),
) -> Finished[Report] | Died:
    def task() -> Report:
        # A library may crash or start threads as it loads, so only the child loads it.
        loaded = link(code, list(map(load_library, libraries)))
        process = _ThisProcess(entry_point(loaded, signature))
        return exchange(process, signature, arguments)

    return isolated(task)


class _ThisProcess:
    pointer_size = POINTER_SIZE

    def __init__(self, entry: Callable[[int], None]) -> None:
        self._entry = entry

    def allocate(self, size: int) -> int:
        rounded = round_up(size + 1, BUFFER_ALIGNMENT)
        return LIBC.aligned_alloc(BUFFER_ALIGNMENT, rounded) or 0

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(address, data, len(data))

    def read(self, address: int, size: int) -> bytes:
        return bytes((ctypes.c_char * size).from_address(address))

    def call(self, slots: int) -> None:
        self._entry(slots)
        # The child ends without `exit`, and a library may have buffered what it wrote.
        LIBC.fflush(None)
