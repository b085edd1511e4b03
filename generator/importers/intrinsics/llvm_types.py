"""The types that intrinsics take, with their spelling in LLVM IR and in `.ods`."""

from __future__ import annotations

import re
from typing import NamedTuple

_FLOATS = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
}
_OPAQUE = {
    "token": ("token", "!llvm.token"),
    "x86amx": ("x86_amx", "!llvm.x86_amx"),
    "ppcf128": ("ppc_fp128", "!llvm.ppc_fp128"),
    "aarch64svcount": ('target("aarch64.svcount")', '!llvm.target<"aarch64.svcount">'),
}
_SYNONYMS = {"x86mmx": "v1i64", "externref": "p10", "funcref": "p20"}
_WIDER = {"f16": "f32", "bf16": "f32", "f32": "f64", "f64": "f128"}
_NARROWER = {"f32": "f16", "f64": "f32", "f128": "f64"}


class Type(NamedTuple):
    """An element such as `i8`, `bf16` or `p3`, alone or in a vector of `lanes`."""

    elem: str
    lanes: int = 0
    scalable: bool = False
    fields: int = 0
    """How many such vectors a RISC-V tuple holds."""

    @property
    def is_number(self) -> bool:
        """Whether it is an integer, a float or a vector of them."""
        return not self.fields and (self.is_integer or self.elem in _FLOATS)

    @property
    def is_integer(self) -> bool:
        return self.elem[0] == "i" and not self.fields

    @property
    def is_pointer(self) -> bool:
        return self.elem[0] == "p" and self.elem[1:].isdigit()

    @property
    def is_vector(self) -> bool:
        return self.lanes > 0 and not self.fields

    @property
    def elem_bits(self) -> int:
        return int(self.elem.lstrip("bfi")) if self.is_number else 0

    @property
    def bits(self) -> int:
        return self.elem_bits * max(self.lanes, 1)

    def with_elem(self, elem: str) -> Type:
        return self._replace(elem=elem)

    def widened(self) -> Type | None:
        elem = f"i{self.elem_bits * 2}" if self.is_integer else _WIDER.get(self.elem)
        return self.with_elem(elem) if elem else None

    def narrowed(self) -> Type | None:
        if self.is_integer and self.elem_bits % 2 == 0:
            return self.with_elem(f"i{self.elem_bits // 2}")
        return self.with_elem(_NARROWER[self.elem]) if self.elem in _NARROWER else None

    @property
    def llvm(self) -> str:
        if self.fields:
            field = self._replace(fields=0).llvm
            return f'target("riscv.vector.tuple", {field}, {self.fields})'
        if self.lanes:
            scale = "vscale x " if self.scalable else ""
            return f"<{scale}{self.lanes} x {Type(self.elem).llvm}>"
        if self.is_pointer:
            return "ptr" if self.elem == "p0" else f"ptr addrspace({self.elem[1:]})"
        if self.elem in _OPAQUE:
            return _OPAQUE[self.elem][0]
        return _FLOATS.get(self.elem, self.elem)

    @property
    def ods(self) -> str:
        if self.fields:
            field = self._replace(fields=0).ods
            return f'!llvm.target<"riscv.vector.tuple", {field}, {self.fields}>'
        if self.lanes:
            lanes = f"[{self.lanes}]" if self.scalable else self.lanes
            return f"vector<{lanes}x{Type(self.elem).ods}>"
        if self.is_pointer:
            return "!llvm.ptr" if self.elem == "p0" else f"!llvm.ptr<{self.elem[1:]}>"
        return _OPAQUE[self.elem][1] if self.elem in _OPAQUE else self.elem

    @property
    def order(self) -> tuple[object, ...]:
        """Scalars before vectors, integers before floats, small before large."""
        kind = (self.fields, self.lanes > 0, self.scalable, not self.is_integer)
        return (*kind, self.elem_bits, self.elem == "bf16", self.elem, self.lanes)


Types = tuple[Type, ...]


def parse_type(name: str) -> Type | None:
    """From LLVM's short name for it, such as `nxv4f32`. None if we have no such type."""
    name = _SYNONYMS.get(name, name)
    if name in _OPAQUE:
        return Type(name)
    match = re.fullmatch(r"(?:(nx)?v(\d+))?([ip]\d+|b?f\d+)", name)
    return Type(match[3], int(match[2] or 0), bool(match[1])) if match else None
