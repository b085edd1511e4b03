"""An attribute's numbers as a constant of LLVM IR."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    IntegerType,
    StringAttr,
    VectorType,
)
from xdsl.ir import Attribute

from odsgen.dialects.pipeline.llvm_ir.spelling import quoted, spell_type
from odsgen.generator.runtime import dense
from odsgen.generator.runtime import type_functions as types
from odsgen.generator.runtime.constants import signed
from odsgen.generator.runtime.float_bits import float_to_bits

_HEX_LETTERS = {"f16": "H", "bf16": "R", "f80": "K"}


def is_splat(value: Attribute) -> bool:
    if not isinstance(value, DenseIntOrFPElementsAttr):
        return False
    data = value.data.data
    size = len(data) // max(types.lanes(value.type), 1)
    return data[size:] == data[: len(data) - size]


def spell_constant(value: Any, type: Any) -> str:
    if isinstance(value, StringAttr | BytesAttr):
        return f"c{quoted(value.data)}"
    if isinstance(value, ArrayAttr):
        members = getattr(type, "members", None) or [type.elem] * len(value)
        items = [spell_constant(*pair) for pair in zip(value, members, strict=True)]
        return aggregate(type, members, items)
    if not isinstance(value, DenseIntOrFPElementsAttr):
        return spell_number(value.value.data, type)
    if not any(value.data.data):
        return "zeroinitializer"
    return spell_numbers(dense.dense_numbers(value), type)


def spell_numbers(numbers: Sequence[Any], type: Any) -> str:
    """In row-major order. One number stands for all the lanes of a vector."""
    if isinstance(type, VectorType):
        element = type.element_type
        lanes = [f"{spell_type(element)} {spell_number(n, element)}" for n in numbers]
        return (
            f"splat ({lanes[0]})" if len(set(lanes)) == 1 else f"<{', '.join(lanes)}>"
        )
    if type.name not in ("llvm.array", "llvm.struct"):
        return spell_number(numbers[0], type)
    members = getattr(type, "members", None) or [type.elem] * type.size
    size = len(numbers) // max(len(members), 1)
    items = [
        spell_numbers(numbers[at * size : (at + 1) * size], member)
        for at, member in enumerate(members)
    ]
    return aggregate(type, members, items)


def aggregate(type: Any, members: Sequence[Attribute], items: Sequence[str]) -> str:
    pairs = zip(members, items, strict=True)
    body = ", ".join(f"{spell_type(member)} {item}" for member, item in pairs)
    if type.name == "llvm.array":
        return f"[{body}]"
    return f"<{{ {body} }}>" if type.packed else f"{{ {body} }}"


def spell_number(number: Any, type: Any) -> str:
    if isinstance(type, IntegerType):
        if type.bitwidth == 1:
            return "true" if number else "false"
        return str(signed(int(number), type.bitwidth))
    if type.name == "llvm.ppc_fp128":
        return f"0xM{_double_bits(number):016X}{0:016X}"
    bits = float_to_bits(float(number), type)
    if type.name in _HEX_LETTERS:
        return f"0x{_HEX_LETTERS[type.name]}{bits:0{type.bitwidth // 4}X}"
    if type.name == "f128":
        return f"0xL{bits % (1 << 64):016X}{bits >> 64:016X}"
    # LLVM spells a float as the double of the same value.
    return f"0x{_double_bits(dense.number_of(bits, type)):016X}"


def _double_bits(number: float) -> int:
    return int.from_bytes(struct.pack(">d", number))
