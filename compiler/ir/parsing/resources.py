"""What a file holds in `{-# ... #-}`: the blobs of `dense_resource`, and others' data."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr

from odsgen.compiler.ir.parsing.raw_text import STRING
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.attribute_printer import key_text
from odsgen.generator.runtime.support.diagnostics import Span, error

_BLOBS = ("dialect_resources", "builtin")
# A blob begins with its alignment, in four bytes.
_BLOB = re.compile(r'"0x([0-9A-Fa-f]{8})([0-9A-Fa-f]*)"')
_HANDLE = re.compile(rf"dense_resource<\s*({STRING}|[\w$.]+)")


class Resources:
    def __init__(self) -> None:
        self._owners: dict[tuple[str, str], dict[str, Span]] = {}

    def add(self, section: str, owner: str, key: str, value: Span) -> None:
        if (section, owner) == _BLOBS:
            blob = _BLOB.fullmatch(value.source.text, value.start, value.end)
            if blob is None or (value.end - value.start) % 2:
                message = "a hex string that starts with its alignment, in 4 bytes"
                raise error(f"expected {message}, for the resource '{key}'", value)
            if int.from_bytes(bytes.fromhex(blob[1]), "little").bit_count() > 1:
                raise error(f"the alignment of '{key}' is no power of two", value)
        self._owners.setdefault((section, owner), {})[key] = value

    def elements(self, handle: str, type: Any) -> DenseIntOrFPElementsAttr:
        blob = self._owners.get(_BLOBS, {}).get(handle)
        if blob is None:
            raise ValueError(f"the file has no data for the resource '{handle}'")
        if not dense.is_numeric(type.element_type):
            raise ValueError(f"the elements of the resource '{handle}' are not numbers")
        data = bytes.fromhex(blob.text[len('"0x') + 8 : -1])
        if len(data) != (wanted := dense.stored_bytes(type)):
            raise ValueError(
                f"the resource '{handle}' has {len(data)} bytes, and a {type} takes {wanted}"
            )
        return dense.dense_of_bytes(type, data, splat=False)

    def text(self, module: str) -> str:
        """What follows the module's text. As in MLIR, a blob goes with its last use."""
        used = set(_HANDLE.findall(module)) if _BLOBS in self._owners else set()
        sections: dict[str, dict[str, Mapping[str, Any]]] = {}
        for (section, owner), entries in self._owners.items():
            kept = {
                key: value.text
                for key, value in entries.items()
                if (section, owner) != _BLOBS or used & {key_text(key), f'"{key}"'}
            }
            if kept:
                sections.setdefault(section, {})[owner] = kept
        return f"\n{{-#\n{_entries(sections, '  ')}\n#-}}\n" if sections else ""


def _entries(entries: Mapping[str, Any], indent: str) -> str:
    def spelled(value: Any) -> str:
        if isinstance(value, str):
            return value
        return f"{{\n{_entries(value, indent + '  ')}\n{indent}}}"

    lines = (f"{indent}{key_text(k)}: {spelled(v)}" for k, v in entries.items())
    return ",\n".join(lines)
