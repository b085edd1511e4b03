"""The symbols of an ELF object file."""

from __future__ import annotations

from io import BytesIO
from typing import NamedTuple

_LINKER_DEFINED = "_GLOBAL_OFFSET_TABLE_"


class Symbols(NamedTuple):
    exported: list[str]
    undefined: list[str]
    local: list[str]


def read_symbols(code: bytes) -> Symbols:
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import SymbolTableSection

    found = Symbols([], [], [])
    table = ELFFile(BytesIO(code)).get_section_by_name(".symtab")
    for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
        binding = symbol["st_info"]["bind"]
        if symbol["st_shndx"] == "SHN_UNDEF":
            if binding == "STB_GLOBAL" and symbol.name != _LINKER_DEFINED:
                found.undefined.append(symbol.name)
        elif binding == "STB_LOCAL":
            found.local.append(symbol.name)
        elif symbol["st_other"]["visibility"] == "STV_DEFAULT":
            found.exported.append(symbol.name)
    return found
