"""The symbols of a little-endian ELF object file."""

from __future__ import annotations

import struct
from typing import NamedTuple

from odsgen.generator.runtime.support.diagnostics import error

_ARCHITECTURES = {3: "i686", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
_SYMBOL_TABLE = 2
_LOCAL, _GLOBAL = 0, 1
_LINKER_DEFINED = {"_GLOBAL_OFFSET_TABLE_"}


class _Layout(NamedTuple):
    """Formats that skip to the fields that are read."""

    header: str  # machine, offset of the section headers, the size of one, their number
    section: str  # type, offset, size, linked section
    symbol: str  # name, binding and type, visibility, section


_LAYOUTS = {
    b"\x7fELF\x01\x01": _Layout("<18xH12xI10xHH", "<4xI8xIII", "<I8xBBH"),
    b"\x7fELF\x02\x01": _Layout("<18xH20xQ10xHH", "<4xI16xQQI", "<IBBH16x"),
}


class Symbols(NamedTuple):
    architecture: str | None
    exported: list[str]
    undefined: list[str]


def read_symbols(code: bytes) -> Symbols:
    try:
        return _read_symbols(code, _LAYOUTS[code[:6]])
    except (LookupError, ValueError, struct.error):
        raise error("this is not a little-endian ELF object file") from None


def _read_symbols(code: bytes, layout: _Layout) -> Symbols:
    machine, table, stride, count = struct.unpack_from(layout.header, code)
    sections = [
        struct.unpack_from(layout.section, code, table + index * stride)
        for index in range(count)
    ]
    symbols = Symbols(_ARCHITECTURES.get(machine), [], [])
    for kind, offset, size, link in sections:
        if kind != _SYMBOL_TABLE:
            continue
        entries = struct.iter_unpack(layout.symbol, code[offset : offset + size])
        for name_offset, info, visibility, section in entries:
            start = sections[link][1] + name_offset
            name = code[start : code.index(0, start)].decode()
            binding = info >> 4
            if section and binding != _LOCAL and visibility & 3 == 0:
                symbols.exported.append(name)
            elif not section and binding == _GLOBAL and name not in _LINKER_DEFINED:
                symbols.undefined.append(name)
    return symbols
