"""Loads object files into this process, with LLVM's ORC."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import count
from typing import Any

from odsgen.compiler.backend.binding import llvm, llvm_lock
from odsgen.compiler.backend.failures import failure_from_exception

_SERIAL_NUMBERS = count()


class LoadedCode:
    """Machine code that stays mapped for as long as this object lives."""

    def __init__(
        self, code: bytes, imports: Mapping[str, int], exports: Iterable[str]
    ) -> None:
        builder = llvm().JITLibraryBuilder().add_object_img(code)
        for name, address in imports.items():
            builder.import_symbol(name, address)
        for name in exports:
            builder.export_symbol(name)
        try:
            with llvm_lock():
                self._tracker = builder.link(_jit(), f"odsgen{next(_SERIAL_NUMBERS)}")
        except RuntimeError as exception:
            raise failure_from_exception(exception) from None

    def address(self, exported: str) -> int:
        return int(self._tracker[exported])


@cache
def _jit() -> Any:
    # JITLink keeps an object's sections within reach of the small code model.
    return llvm().create_lljit_compiler(use_jit_link=True, suppress_errors=True)
