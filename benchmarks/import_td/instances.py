"""Makes up instances of an op, in MLIR's generic form, from its imported definition."""

from __future__ import annotations

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import NoneAttr, UnregisteredAttr
from xdsl.ir import Attribute, TypeAttribute
from xdsl.parser import Parser
from xdsl.utils.exceptions import ParseError, VerifyException

from odsgen.generator.runtime.attributes.attribute_printer import attribute_text
from odsgen.generator.runtime.bases.enums import EnumKind
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields import dialect_kinds, kinds, list_kinds
from odsgen.generator.runtime.fields.declarations import Attr, Slot
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.types import type_sets
from odsgen.generator.runtime.types.type_functions import RANKED, shape
from odsgen.generator.runtime.types.type_sets import TypeSet

_FAULTS = (Error, ParseError, Unknown, VerifyException, *UNDEFINED)
_SCALARS = [
    "i1",
    "i8",
    "i16",
    "i32",
    "i64",
    "index",
    "f16",
    "bf16",
    "f32",
    "f64",
    "ui32",
    "si32",
    "f8E4M3FN",
]
_SHAPES = {
    "vector": "1 2 4 8 16 32 2x4 4x4 [1] [2] [4] [8] [16] [4]x[4] [8]x[8] [16]x[16]",
    "tensor": "1 2 4 ? 4x4 4x4x4 4x4x4x4 4x4x4x4x4",
    "memref": "1 4 ? 4x4 ?x?",
}
_OTHER_TYPES = [
    *(
        "i128",
        "complex<f32>",
        "complex<f64>",
        "tensor<f32>",
        "memref<f32>",
        "memref<*xf32>",
    ),
    *("memref<4x4xf16, 3>", "(i32) -> i32", "() -> ()"),
    *(f"!llvm.ptr<{space}>" for space in range(1, 9)),
    "!llvm.ptr",
    *("!llvm.struct<(i32, i1)>", "!llvm.struct<(i32, i32)>"),
]
_ATTRIBUTES = [
    *(
        '"a"',
        '"text"',
        "@a",
        "@a::@b",
        "unit",
        "true",
        "{}",
        "{a = 1 : i32}",
        "[]",
        "[1, 2]",
    ),
    *(f"{n} : {type}" for n in (0, 1, 4) for type in ("i32", "i64", "index")),
    *(
        "1.5 : f32",
        "2.0 : f64",
        "[1.5 : f32, 2.0 : f32]",
        "[1.5, 2.0]",
        "affine_map<(d0) -> (d0)>",
    ),
    *(f"dense<1> : {t}" for t in ("tensor<4xi32>", "tensor<2xi64>", "tensor<2xindex>")),
    *("dense<1> : vector<4xi32>", "dense<1.5> : tensor<4xf32>"),
]
_NUMBERS = (0, 0, 1, 1, 1, 2, 4, 4, 8, 16, 32, 100, -1)
_SHAPE_OF: dict[int, tuple[Attribute, tuple[int, ...] | None]] = {}
_ABSENT = NoneAttr()
_END = '"t.end"() : () -> ()'


class Instances:
    def __init__(self, context: Context, classes: Sequence[type[Attribute]]) -> None:
        """`classes` are the types and attributes of the dialect and of those it uses."""
        self._random = random.Random(0)
        shaped = (
            f"{word}<{shape}x{scalar}>"
            for word, shapes in _SHAPES.items()
            for shape in shapes.split()
            for scalar in _SCALARS
        )
        self._types = _parsed(context, [*_SCALARS, *_OTHER_TYPES, *shaped])
        self._attributes = _parsed(context, _ATTRIBUTES)
        self._members: dict[str, list[Attribute]] = {}
        made = []
        own_types = [found for found in classes if issubclass(found, TypeAttribute)]
        for found in own_types * 4:
            with suppress(*_FAULTS):
                made.append(self._instance(found, 0))
        self._types += dict.fromkeys(made)
        self._members.clear()

    def program(self, definition: Definition, name: str, seed: int) -> str | None:
        """One op in a function. Now and then a type in it breaks the definition."""
        self._random.seed(f"{definition.name} {seed}")
        try:
            parts = self._parts(definition, self._random.choice((0.0, 0.3, 0.6, 1.0)))
        except _FAULTS:
            return None
        filled = [slot for slot, types in parts.types.items() if types]
        if filled and seed % 5 == 4:
            slot = self._random.choice(filled)
            parts.types[slot] = [self._type(None, [])] * len(parts.types[slot])
        with suppress(VerifyException):
            return self._text(definition, parts, name)
        return None

    def _parts(self, definition: Definition, fullness: float) -> Parts:
        spec, parts = definition.spec, Parts(definition, {})
        for attr in spec.attributes:
            if attr.required or self._random.random() < fullness:
                parts.attributes[attr.name] = self._attribute(attr, 0)
        slots, length = (*spec.operands, *spec.results), self._random.choice((1, 1, 2))
        for slot in slots:
            is_there = not slot.arity or self._random.random() < fullness
            parts.values[slot.name] = (
                [None] * is_there * (length if slot.arity == "..." else 1)
            )
        signature = definition.signatures[0]
        for slot in sorted(slots, key=lambda slot: callable(slot.type)):
            signature.infer(parts)
            if slot.name not in parts.types:
                parts.types[slot.name] = self._types_of(definition, slot, parts)
        return parts

    def _types_of(
        self, definition: Definition, slot: Slot, parts: Parts
    ) -> list[Attribute]:
        spec, count = definition.spec, len(parts.values[slot.name])
        earlier = [type for types in parts.types.values() for type in types]
        if spec.overloads and slot.name in spec.overloads.columns:
            return [self._random.choice(spec.overloads.rows)[slot.name]] * count
        allowed: Any = slot.type
        if isinstance(allowed, str) and allowed not in spec.generics and spec.overloads:
            return [self._random.choice(spec.overloads.rows)[allowed]] * count
        if callable(allowed):
            allowed = allowed(Scope(parts))
        allowed = spec.generics.get(allowed, allowed)
        return [self._type(allowed, earlier)] * count if count else []

    def _type(
        self, allowed: TypeSet | Attribute | None, earlier: Sequence[Attribute]
    ) -> Attribute:
        """Verifiers in C++ like types that are simple, or like the op's others."""
        if isinstance(allowed, Attribute):
            return allowed
        allowed = allowed or type_sets.Any
        if str(allowed) not in self._members:
            fitting = (type for type in self._types if type in allowed)
            self._members[str(allowed)] = list(allowed.members or fitting)
        members = self._members[str(allowed)]
        if not members:
            raise Unknown("no type fits")
        shapes = {_shape(type) for type in earlier} - {None}
        for is_favoured, chance in (
            (lambda type: any(type is other for other in earlier), 0.5),
            (lambda type: _shape(type) in shapes, 0.7),
            (lambda type: "." in type.name, 0.4),
            (lambda type: _shape(type) is None, 0.6),
        ):
            if self._random.random() < chance:
                near = (type for type in earlier if type in allowed)
                if favoured := list(filter(is_favoured, (*near, *members))):
                    return self._random.choice(favoured)
        return self._random.choice(members)

    def _instance(self, of: Any, depth: int) -> Attribute:
        def parameter(attr: Attr) -> Attribute:
            is_given = attr.required or self._random.random() < 0.5 - depth / 2
            return self._attribute(attr, depth + 1) if is_given else _ABSENT

        if depth > 3:
            raise Unknown("it nests too deeply")
        made: Attribute = of.new([*map(parameter, of._described().spec.parameters)])
        return made

    def _attribute(self, attr: Attr, depth: int) -> Attribute:
        for _ in range(20):
            found = self._of_kind(attr.kind, depth)
            with suppress(*_FAULTS):
                attr.check_range("", found, Scope())
                break
        return found

    def _of_kind(self, kind: kinds.Kind, depth: int) -> Attribute:
        choose = self._random.choice
        if isinstance(kind, EnumKind):
            cases: list[Any] = list(kind.cases.__members__.values())
            combines = hasattr(cases[0], "__or__") and self._random.random() < 0.4
            return kind.store(
                choose(cases) | choose(cases) if combines else choose(cases)
            )
        if isinstance(kind, kinds.Number):
            return kind.store(choose((0, 1) if str(kind.type) == "i1" else _NUMBERS))
        if isinstance(kind, list_kinds.Array) and kind.item is not kinds.ATTRIBUTE:
            size = choose((0, 1, 1, 2, 2, 3, 4))
            return kind.store([self._of_kind(kind.item, depth) for _ in range(size)])
        if isinstance(kind, dialect_kinds.OfDialect):
            return self._instance(kind._find_class(), depth)
        if isinstance(kind, kinds.OfType):
            return self._type(kind._allowed, [])
        return choose(
            [found for found in self._attributes if kind.holds(found)] or [_ABSENT]
        )

    def _text(self, definition: Definition, parts: Parts, name: str) -> str:
        spec, properties = definition.spec, dict(parts.attributes)
        inputs = [
            *map(attribute_text, definition.operands.join(parts.types, properties))
        ]
        outputs = [
            *map(attribute_text, definition.results.join(parts.types, properties))
        ]
        values = [f"%arg{at}" for at in range(len(inputs))]
        entries = ", ".join(f"{k} = {attribute_text(v)}" for k, v in properties.items())
        regions = ", ".join(
            self._region(definition, found.ends) for found in spec.regions
        )
        blocks = [f"^bb{at + 1}" for at in range(len(spec.successors))]
        op = "".join(
            [
                f"%r:{len(outputs)} = " * bool(outputs),
                f'"{definition.name}"({", ".join(values)})',
                f"[{', '.join(blocks)}]" * bool(blocks),
                f" <{{{entries}}}>" * bool(entries),
                f" ({regions})" * bool(regions),
                " {t.mark}" * (self._random.random() < 0.2),
                f" : ({', '.join(inputs)}) -> ({', '.join(outputs)})",
            ]
        )
        lines = [op, *[_END] * (not definition.has(traits.Terminator))]
        lines += (f"{block}:\n{_END}" for block in blocks)
        body = "\n".join(lines)
        if definition.has(traits.Symbol) and not inputs:
            return f"module @{name} {{\n{op}\n}}\n"
        arguments = ", ".join(map(": ".join, zip(values, inputs, strict=True)))
        return f"func.func @{name}({arguments}) {{\n{body}\n}}\n"

    def _region(self, definition: Definition, ends: str | None) -> str:
        if self._random.random() < 0.2:
            return "{}"
        if definition.has(traits.NoTerminator):
            return "{\n^bb0:\n}"
        return f'{{\n"{ends}"() : () -> ()\n}}' if ends else f"{{\n{_END}\n}}"


def _shape(type: Attribute) -> tuple[int, ...] | None:
    if id(type) not in _SHAPE_OF:  # Hashing a type costs more than reading its shape.
        _SHAPE_OF[id(type)] = type, shape(type) if isinstance(type, RANKED) else None
    return _SHAPE_OF[id(type)][1]


def _parsed(context: Context, texts: Sequence[str]) -> list[Attribute]:
    found = []
    for text in texts:
        with suppress(*_FAULTS):
            found.append(Parser(context, text).parse_attribute())
    return [each for each in found if not isinstance(each, UnregisteredAttr)]
