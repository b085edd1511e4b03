"""How LLVM IR spells an attribute as a constant of a type."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    VectorType,
)
from xdsl.ir import Attribute

from odsgen.compiler.backend.llvm_ir.spelling import quoted, spell_type
from odsgen.dialects.llvm.constants import (
    ARRAY,
    FILLERS,
    STRUCT,
    members_of,
    scalars_of,
)
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.float_bits import float_to_bits
from odsgen.generator.runtime.attributes.verbatim import Elements, as_dense
from odsgen.generator.runtime.expressions.constants import signed
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types import type_sets

_HEX_LETTERS = {"f16": "H", "bf16": "R", "f80": "K"}
_PLAIN_SCALARS = (IntegerType.name, "f16", "bf16", "f32", "f64")
_LONG_ARRAY = 4096
_BIT = IntegerType(1)


def _as(scalar: Attribute, numbers: Sequence[Any], given: Any) -> Sequence[Any]:
    if given == _BIT:
        return [number & 1 for number in numbers]
    if isinstance(scalar, IntegerType) and given in type_sets.Float:
        return [float_to_bits(number, given) for number in numbers]
    return numbers


def spell_constant(value: Any, type: Any) -> str:
    if isinstance(value, StringAttr | BytesAttr):
        return f"c{quoted(value.data)}"
    if value.name in FILLERS:
        return FILLERS[value.name]
    if isinstance(value, ArrayAttr):
        return aggregate(type, list(map(spell_constant, value, members_of(type))))
    if isinstance(value, IntegerAttr | FloatAttr):
        return spell_numbers(_as(type, [value.value.data], value.type), type)
    data = as_dense(value).data.data
    if data.count(0) == len(data):
        return "zeroinitializer"
    given, _ = dense.scalar_of(value.type.element_type)
    _, scalar, _ = scalars_of(type)
    size = dense.stored_size(given)

    # Weights repeat, and a splat of any size costs one number and a repeated string.
    @cache
    def spelled(stored: bytes) -> str:
        number = _as(scalar, dense.unpack(stored, given, size), given)[0]
        return spell_number(number, scalar)

    if dense.repeats(data, size):
        return _nested([spelled(data[:size])], type)
    scalars = [spelled(data[at : at + size]) for at in range(0, len(data), size)]
    return _nested(scalars, type)


def memory_image(value: Any, type: Any, is_big_endian: bool) -> bytes | None:
    """The bytes of a long array of plain numbers, which LLVM reads far sooner as a string."""
    while type.name == ARRAY:
        type = type.elem
    if not isinstance(value, Elements) or types.lanes(value.type) < _LONG_ARRAY:
        return None
    if type != value.type.element_type or type.name not in _PLAIN_SCALARS:
        return None
    data: bytes = as_dense(value).data.data
    if types.bits(type) not in (8, 16, 32, 64) or data.count(0) == len(data):
        return None
    if not is_big_endian:
        return data
    size, swapped = types.bits(type) // 8, bytearray(data)
    for at in range(size):
        swapped[at::size] = data[size - 1 - at :: size]
    return bytes(swapped)


def spell_numbers(numbers: Sequence[Any], type: Any) -> str:
    """In row-major order. One number stands for all."""
    _, scalar, _ = scalars_of(type)
    return _nested([spell_number(number, scalar) for number in numbers], type)


def _nested(scalars: Sequence[str], type: Any) -> str:
    if isinstance(type, VectorType):
        element = spell_type(type.element_type)
        if len(set(scalars)) == 1:
            return f"splat ({element} {scalars[0]})"
        return f"<{element} {f', {element} '.join(scalars)}>"
    if type.name not in (ARRAY, STRUCT):
        return scalars[0]
    members = members_of(type)
    if len(scalars) == 1:
        first = [_nested(scalars, each) for each in members[:1]]
        return aggregate(type, first * len(members))
    size = len(scalars) // max(len(members), 1)
    if size > 1 or (members and members[0].name in (ARRAY, STRUCT, VectorType.name)):
        rows = (scalars[at * size : (at + 1) * size] for at in range(len(members)))
        scalars = list(map(_nested, rows, members))
    return aggregate(type, scalars)


def aggregate(type: Any, items: Sequence[str]) -> str:
    if type.name == ARRAY:
        element = spell_type(type.elem)
        return f"[{element} {f', {element} '.join(items)}]" if items else "[]"
    pairs = zip(type.members, items, strict=True)
    body = ", ".join(f"{spell_type(member)} {item}" for member, item in pairs)
    return f"<{{ {body} }}>" if type.packed else f"{{ {body} }}"


def spell_number(number: Any, type: Any) -> str:
    if isinstance(type, IntegerType):
        if type.bitwidth == 1:
            return "true" if int(number) & 1 else "false"
        return str(signed(int(number), type.bitwidth))
    if type.name == "llvm.ppc_fp128":
        return f"0xM{_double_bits(number):016X}{0:016X}"
    bits = float_to_bits(number if isinstance(number, float) else float(number), type)
    if type.name in _HEX_LETTERS:
        return f"0x{_HEX_LETTERS[type.name]}{bits:0{type.bitwidth // 4}X}"
    if type.name == "f128":
        return f"0xL{bits % (1 << 64):016X}{bits >> 64:016X}"
    # LLVM spells a float as the double of the same value.
    return f"0x{_double_bits(dense.number_of(bits, type)):016X}"


def _double_bits(number: float) -> int:
    return int.from_bytes(struct.pack(">d", number))
