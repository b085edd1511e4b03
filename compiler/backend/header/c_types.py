"""How C spells the types that cross a function's boundary."""

from __future__ import annotations

import re
from typing import NamedTuple

from xdsl.dialects.builtin import (
    IntegerType,
    MemRefType,
    Signedness,
    UnrankedMemRefType,
    VectorType,
)
from xdsl.ir import Attribute

from odsgen.compiler.target.machine_description import fact
from odsgen.generated import llvm
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.types import type_functions as types

_FLOATS = {"f16": "_Float16", "f32": "float", "f64": "double"}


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

    @property
    def _index_suffix(self) -> str:
        return "" if self.index == "intptr_t" else f"_index{self._converter.index_bits}"

    def value(self, type: Attribute) -> str:
        """Of an argument, a result or a member of a struct."""
        if isinstance(type, MemRefType):
            return self._descriptor(type)
        if isinstance(type, UnrankedMemRefType):
            members = [f"{self.index} rank", "void *descriptor"]
            return self.struct(f"odsgen_unranked_memref{self._index_suffix}", members)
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
        if type.name == "f128" and (name := fact(self._target, "c_types", "f128")):
            return str(name)
        if type.name == fact(self._target, "c_types", "long_double"):
            return "long double"
        if isinstance(type, IntegerType):
            is_unsigned = type.signedness.data is Signedness.UNSIGNED
            if type.bitwidth == 1:
                return "bool"
            if type.bitwidth in (8, 16, 32, 64):
                return f"{'u' * is_unsigned}int{type.bitwidth}_t"
            if type.bitwidth == 128 and fact(self._target, "c_types", "has_int128"):
                return f"__{'u' * is_unsigned}int128_t"
        raise NotInC(f"C has no type that is passed as {type} is")

    def _vector(self, type: VectorType) -> str:
        widths = fact(self._target, "c_types", "vector_bits")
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
        arrays = [f"sizes[{rank}]", f"strides[{rank}]"] if rank else []
        members = [declarator(pointer, each) for each in ("allocated", "aligned")]
        members += [f"{self.index} {each}" for each in ("offset", *arrays)]
        return self.struct(name + self._index_suffix, members)

    def struct(self, name: str, members: list[str]) -> str:
        self.typedefs[name] = Struct(members)
        return name
