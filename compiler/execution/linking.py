"""Links object code against this process."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import Any

from odsgen.compiler.backend.binding import llvm, llvm_lock
from odsgen.compiler.backend.elf import read_symbols
from odsgen.compiler.backend.failures import failure_from_exception
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Place, error

# None is the process itself, with whatever was loaded into it with RTLD_GLOBAL.
_LIBRARIES = (None, "libm.so.6", "libgcc_s.so.1")

LIBC = ctypes.CDLL(None)
LIBC.free.argtypes = [ctypes.c_void_p]
LIBC.free.restype = None
LIBC.aligned_alloc.argtypes = [ctypes.c_size_t, ctypes.c_size_t]
LIBC.aligned_alloc.restype = ctypes.c_void_p

POINTER_SIZE = ctypes.sizeof(ctypes.c_void_p)
EntryPoint = ctypes.CFUNCTYPE(None, ctypes.c_void_p)

_SERIAL_NUMBERS = count()


class UndefinedSymbol(Error):
    """The code uses `symbol`, and nothing that it can be linked with defines it."""

    def __init__(
        self,
        symbol: str,
        searched: str = "this process or the C library",
        place: Place = None,
    ) -> None:
        message = f"@{symbol} is not defined in the module, nor in {searched}"
        super().__init__(Diagnostic(message, place))
        self.symbol = symbol
        self.searched = searched
        self.args = (symbol, searched, place)


@contextmanager
def placed_at(place: Place) -> Iterator[None]:
    """Object code has no places, so an undefined symbol is reported where the call starts."""
    try:
        yield
    except UndefinedSymbol as fault:
        raise UndefinedSymbol(fault.symbol, fault.searched, place) from None


def load_library(path: str) -> ctypes.CDLL:
    """Later libraries may use its symbols. A bare name that is no file here is searched for."""
    try:
        found = os.path.abspath(path) if os.path.exists(path) else path
        return ctypes.CDLL(found, ctypes.RTLD_GLOBAL)
    except OSError as fault:
        reason = str(fault).removeprefix(f"{found}: ")
        raise error(f"cannot load the shared library {path}: {reason}") from None


def link(code: bytes, libraries: Sequence[ctypes.CDLL] = ()) -> LoadedCode:
    """The code must be for this computer's architecture. The `libraries` are asked first."""
    symbols = read_symbols(code)
    imports = {}
    for name in symbols.undefined:
        if (address := host_address(name, libraries)) is None:
            searched = "the shared libraries" if libraries else "this process"
            raise UndefinedSymbol(name, f"{searched} or the C library")
        imports[name] = address
    return LoadedCode(code, imports, symbols.exported)


def host_address(name: str, libraries: Sequence[ctypes.CDLL] = ()) -> int | None:
    for library in (*libraries, *_libraries()):
        try:
            return ctypes.cast(library[name], ctypes.c_void_p).value
        except AttributeError:
            continue
    return None


@cache
def _libraries() -> list[ctypes.CDLL]:
    return [ctypes.CDLL(name) for name in _LIBRARIES]


class LoadedCode:
    """An object file that LLVM's ORC keeps mapped for as long as this object lives."""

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
