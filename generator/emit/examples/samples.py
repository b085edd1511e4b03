"""Picks types and attributes that a definition allows, for examples."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any, TypeVar, cast

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.check.expressions.evaluation import Evaluator
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Attr, Enum, Kind, Op, Parametric
from odsgen.generator.model.library import Function, Library
from odsgen.generator.model.python import kind_code
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.expressions.constants import make_attribute
from odsgen.generator.runtime.expressions.functions import Choices
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_functions import with_encoding
from odsgen.generator.runtime.types.type_sets import TypeSet, as_set

_T = TypeVar("_T")

_SCALARS = ["i32", "f32", "i64", "index", "i1", "i8", "i16", "f16", "f64", "bf16"]
_SHAPES = ["vector<4x{}>", "memref<4x{}>", "tensor<4x{}>", "vector<[4]x{}>"]
_SHAPES += ["vector<4x4x{}>", "memref<4x4x{}>", "tensor<4x4x{}>", "memref<{}>"]
_SHAPES += ["vector<[4]x[4]x{}>", "tensor<4x4x4x4x{}>"]
_TYPES = [
    *_SCALARS,
    *(shape.format(scalar) for shape in _SHAPES for scalar in _SCALARS),
    *("si32", "ui32", "complex<f32>", "complex<f64>", "tuple<i32, f32>"),
    *("tuple<i32>", "tuple<f32>", "tuple<>"),
    *("() -> ()", "(i32) -> i32", "memref<*xf32>", "tensor<*xf32>"),
]
_VALUES: dict[str, Sequence[Any]] = {
    "number": [1, 0, 2, 3, 4, 7, 8, 16, -1],
    "BOOL": [True, False],
    "UNIT": [True],
    "STRING": ["text", "", "private", 'a "b"\né'],
    "SYMBOL": ["other", "outer::@inner"],
    "FLAT_SYMBOL": ["other"],
    "SYMBOL_NAME": ["name", "two words"],
    "DIMS": [4, 1, 0, 8, 16, DYNAMIC_INDEX],
}
_SPELLED = {
    "AFFINE_MAP": ["affine_map<(d0) -> (d0)>"],
    "AFFINE_SET": ["affine_set<(d0) : (d0 >= 0)>"],
    "ANY_FLOAT": ["1.0 : f32", "-0.5 : f64"],
    "ANY_INTEGER": ["1 : i32", "-2 : i64", "true"],
    "ATTRIBUTE": ["1 : i32", '"text"', "[1, 2]", "i32", "@name", "2", "false"],
    "DICTIONARY": ["{key = 1 : i32}"],
    "ELEMENTS": ["dense<1> : vector<4xi32>"],
    "TYPED": ["1 : i32", "1.0 : f32", "dense<1> : vector<4xi32>"],
}
# By a word in an attribute's name: what takes in the whole of the first shapes.
_USUAL = {"offset": 0, "size": 4, "stride": 1}
_VAST = 1 << 16
_DEEPEST = 4


def _interfaces(parametric: Parametric) -> list[str]:
    return [each.interface.name for each in parametric.implements]


class Samples:
    """With no seed it takes the first of every choice; with one it leans to the first."""

    def __init__(
        self, library: Library, evaluator: Evaluator, runs_externs: bool
    ) -> None:
        self._library = library
        self._runs_externs = runs_externs
        self._evaluator = evaluator
        self._random: Random | None = None
        self._depth = 0

    def restart(self, seed: int | None) -> None:
        self._random = None if seed is None else Random(seed)
        self._depth = 0

    def pick(self, choices: Sequence[_T]) -> _T:
        draw = self._random.random() ** 2 if self._random else 0
        return choices[int(draw * len(choices))]

    def type(self, allowed: TypeSet | Attribute, about: Ref | None = None) -> Attribute:
        allowed = as_set(allowed)
        if allowed.members is not None:
            return self.pick(allowed.members)
        start = self.pick(range(len(_TYPES)))
        for text in () if about else (*_TYPES[start:], *_TYPES[:start]):
            if (plain := self._evaluator.literal(text)) in allowed:
                return cast(Attribute, plain)
        if about is None and "encoding" in str(allowed):
            return self._encoded(allowed)
        kinds = [
            ref
            for ref, kind in self._library.definitions.items()
            if isinstance(kind, Parametric) and kind.is_type
            if kind.name == allowed.family
            or any(name in str(allowed) for name in (kind.name, *_interfaces(kind)))
        ]
        found = [own := self._instance(about or self.pick(kinds))]
        if own not in allowed:
            found = []
            for shape in _SHAPES[:3]:
                with suppress(ValueError):  # Not every container takes every element.
                    found.append(self._evaluator.literal(shape.format(own)))
        return self.pick([each for each in found if each in allowed])

    def _encoded(self, allowed: TypeSet) -> Attribute:
        """A tensor, with one of the library's attributes or a builtin one as its encoding."""
        encodings = list(map(self._evaluator.literal, _SPELLED["ATTRIBUTE"]))
        for ref, kind in self._library.definitions.items():
            if isinstance(kind, Parametric) and not kind.is_type:
                with suppress(ValueError, VerifyException):
                    encodings.append(self._instance(ref))
        plain = [self._evaluator.literal(t) for t in _TYPES if t.startswith("tensor<4")]
        found = (with_encoding(type, each) for type in plain for each in encodings)
        return self.pick([type for type in found if type in allowed])

    def attribute(self, attr: Attr, scope: Scope) -> Any:
        """A Python value for it, or None to leave it out."""
        if not attr.is_required and not self.pick([False, True]):
            return None
        if attr.generic:
            return make_attribute(1, getattr(scope, field_name(attr.generic)))
        allowed = None
        if attr.allowed:
            formula = self._evaluator.python.formula(attr.allowed)
            with suppress(Unknown):
                allowed = self._evaluator.run(formula)(scope)
        return self._value(attr.name, attr.kind, allowed)

    def _value(self, name: str, kind: Kind, allowed: Any) -> Any:
        if kind.choices:
            return self._wrapped(name, self.pick(kind.choices))
        if kind.item or kind.form == "DIMS":
            count = self.pick([1, 2, 0, 3])
            return [self._item(name, kind.item or kind, allowed) for _ in range(count)]
        return self._one(kind, allowed)

    def _item(self, name: str, kind: Kind, allowed: Any) -> Any:
        usual = [number for word, number in _USUAL.items() if word in name.lower()]
        is_number = kind.form in ("number", "DIMS")
        if usual and is_number and allowed is None and self.pick([True, False]):
            return usual[0]
        return self._one(kind, allowed) if is_number else self._value("", kind, allowed)

    def _one(self, kind: Kind, allowed: Any) -> Any:
        if isinstance(allowed, Choices):
            ends = [end for pair in allowed.ranges for end in pair]
            is_vast = any(isinstance(end, int) and abs(end) > _VAST for end in ends)
            small = [n for n in _VALUES["number"] if is_vast and n in allowed]
            return self.pick(sorted(small, key=abs) or ends)
        if allowed is not None:
            return self.pick(allowed)
        about = kind.sort.about
        if kind.form == "type":
            among = kind.value and self._evaluator.value(kind.value, None)
            return self.type(among or self._evaluator.run("ods.Any"), about)
        if about and isinstance(enum := self._library.definitions[about], Enum):
            cases = self._evaluator.object_of(about)
            return cases[enum.members[self.pick(enum.cases).name]]
        if about:
            return self._instance(about)
        if kind.form in _VALUES:
            return self.pick(_VALUES[kind.form])
        if kind.form == "interface":
            return self._implementing(kind)
        if kind.form == "named":
            raise ValueError(f"there is no sample of {kind.text}")
        return self._evaluator.literal(self.pick(_SPELLED[kind.form]))

    def _implementing(self, kind: Kind) -> Attribute:
        assert isinstance(kind.value, ex.InterfaceRef)
        definitions, interface = self._library.definitions, kind.value.ref
        own = [
            ref
            for ref, each in definitions.items()
            if isinstance(each, Parametric) and interface.name in _interfaces(each)
        ]
        if own:
            return self._instance(self.pick(own))
        return self._wrapped("", self.pick(self._library.extensions(interface)).among)

    def _wrapped(self, name: str, kind: Any) -> Attribute:
        made = self._evaluator.run(kind_code(self._evaluator.python, kind))
        return cast(Attribute, made.wrap(self._value(name, kind, None)))

    def _instance(self, ref: Ref) -> Attribute:
        kind = self._library.definitions[ref]
        assert isinstance(kind, Parametric)
        if self._depth > _DEEPEST or not self._evaluator.can_spell(kind.format):
            raise ValueError(f"there is no sample of {kind.name}")
        self.refuse_python(kind)
        self._depth += 1
        scope, values = Scope(), {}
        for attr in kind.parameters:
            values[field_name(attr.name)] = self.attribute(attr, scope)
            vars(scope).update(values)
        self._depth -= 1
        found: Attribute = self._evaluator.object_of(ref)(**values)
        return found

    def refuse_python(self, owner: Op | Parametric) -> None:
        """An instance cannot be shown to be valid without running the externs it needs."""
        attrs = owner.attributes if isinstance(owner, Op) else owner.parameters
        slots = owner.slots if isinstance(owner, Op) else ()
        pending = [check.condition for check in owner.checks]
        pending += [a.allowed for a in attrs if a.allowed] + [s.type for s in slots]
        seen: set[Ref] = set()
        while pending and not self._runs_externs:
            called = {e.ref for e in pending.pop().walk() if isinstance(e, ex.Call)}
            for found in map(self._library.evaluable, called - seen):
                if isinstance(found, Function):
                    if not found.body:
                        raise ValueError(f"{owner.name} needs the extern {found.name}")
                    pending.append(found.body)
            seen |= called
