"""How C spells the types that cross a function's boundary."""

from __future__ import annotations

import re
from typing import NamedTuple

from xdsl.dialects.builtin import IntegerType, MemRefType, Signedness, VectorType
from xdsl.ir import Attribute

from odsgen.generated import llvm
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.types import type_functions as types

_FLOATS = {"f16": "_Float16", "f32": "float", "f64": "double"}
# Where `long double` is not the architecture's widest float.
_SHORT_LONG_DOUBLE = re.compile(
    r"^(aarch64|arm64).*-(apple|windows)|-msvc|^(x86_64|i.86).*-android"
)


class NotInC(Exception):
    """C has no way to say it. The message tells why."""


class Struct(NamedTuple):
    members: list[str]


class Vector(NamedTuple):
    element: str
    bytes: int


def declarator(type: str, name: str) -> str:
    return f"{type}{name}" if type.endswith("*") else f"{type} {name}".rstrip()


class CTypes:
    def __init__(self, converter: TypeConverter) -> None:
        self._converter = converter
        self._target = converter.target
        self.typedefs: dict[str, Struct | Vector] = {}
        """Those that the types spelled so far need, by name."""

    @property
    def index(self) -> str:
        bits = self._converter.index_bits
        is_word = bits == self._target.get("pointer_bits")
        return "intptr_t" if is_word else self._scalar(types.integer(bits))

    def value(self, type: Attribute) -> str:
        """Of an argument, a result or a member of a struct."""
        if isinstance(type, MemRefType):
            return self._descriptor(type)
        if isinstance(type, VectorType):
            return self._vector(type)
        if isinstance(self._converter.convert(type), llvm.PtrType):
            return "void *"
        return self._scalar(type)

    def stored(self, type: Attribute) -> str:
        """Of an element in memory, where the bits will do if C lacks the type."""
        if (
            isinstance(type, types.FLOATS)
            and type.name not in _FLOATS
            and types.bits(type) < 64
        ):
            return f"uint{max(types.bits(type), 8)}_t"
        return self.value(type)

    def pointer_to_elements(self, memref: Attribute, is_const: bool = False) -> str:
        try:
            element = self.stored(types.elem(memref))
        except NotInC:
            element = "void"
        if element.endswith("*"):
            return f"{element}const *" if is_const else f"{element}*"
        return f"const {element} *" if is_const else f"{element} *"

    def _scalar(self, type: Attribute) -> str:
        if type == types.INDEX:
            return self.index
        if type.name in _FLOATS:
            return _FLOATS[type.name]
        has_long_double = not _SHORT_LONG_DOUBLE.search(self._target.get("triple"))
        if type.name == "f80" and has_long_double:
            return "long double"
        if type.name == "f128" and self._target.has("x86"):
            return "__float128"
        is_quad = has_long_double and any(map(self._target.has, ("aarch64", "riscv")))
        if type.name == "f128" and is_quad:
            return "long double"
        if isinstance(type, IntegerType):
            is_unsigned = type.signedness.data is Signedness.UNSIGNED
            if type.bitwidth == 1:
                return "bool"
            if type.bitwidth in (8, 16, 32, 64):
                return f"{'u' * is_unsigned}int{type.bitwidth}_t"
            # On Windows, C passes one by address and LLVM in registers.
            is_pair = self._target.get("pointer_bits") == 64 and not (
                self._target.has("x86") and "-windows" in self._target.get("triple")
            )
            if type.bitwidth == 128 and is_pair:
                return f"__{'u' * is_unsigned}int128_t"
        raise NotInC(f"C has no type that is passed as {type} is")

    def _vector(self, type: VectorType) -> str:
        # Other widths travel as the C compiler's own options say, or in ways C lacks.
        is_x86_64 = self._target.has("x86") and self._target.get("pointer_bits") == 64
        widths = (64, 128) if self._target.has("aarch64.neon") else (128,) * is_x86_64
        lowered = self._converter.lowered(type)
        is_row = isinstance(lowered, VectorType) and not types.scalable(type)
        is_row = (
            is_row and types.lanes(type) > 1 and types.bits(types.elem(lowered)) >= 8
        )
        if not is_row or types.bits(lowered) not in widths:
            raise NotInC(f"C has no type that is passed as {type} is")
        name = f"odsgen_vector_{types.lanes(type)}x{type.element_type}"
        element = self._scalar(type.element_type)
        self.typedefs[name] = Vector(element, types.bits(lowered) // 8)
        return name

    def _descriptor(self, type: MemRefType) -> str:
        pointer, rank = self.pointer_to_elements(type), types.rank(type)
        element = "void" if pointer == "void *" else str(type.element_type)
        name = f"odsgen_memref_{rank}d_{'_'.join(re.findall('[A-Za-z0-9]+', element))}"
        if self.index != "intptr_t":
            name += f"_index{self._converter.index_bits}"
        arrays = [f"sizes[{rank}]", f"strides[{rank}]"] if rank else []
        members = [declarator(pointer, each) for each in ("allocated", "aligned")]
        members += [f"{self.index} {each}" for each in ("offset", *arrays)]
        return self.struct(name, members)

    def struct(self, name: str, members: list[str]) -> str:
        self.typedefs[name] = Struct(members)
        return name
