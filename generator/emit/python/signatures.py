"""The accessors and the builder's parameters of an op, a type or an attribute."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from odsgen.generator.emit.python.names import Names
from odsgen.generator.model.definitions import Attr, Op, Parametric, Slot, Successor
from odsgen.generator.model.expressions import Constant
from odsgen.generator.model.python import plain
from odsgen.generator.runtime.support.python_names import field_name

_Accessor = tuple[str, str]
_OPERANDS = {False: "ods.SSAValue", True: "tuple[ods.SSAValue, ...]"}


class Parameter(NamedTuple):
    name: str
    annotation: str
    default: str | None = None

    def __str__(self) -> str:
        default = f" = {self.default}" if self.default else ""
        return f"{self.name}: {self.annotation}{default}"


class Signature(NamedTuple):
    accessors: tuple[_Accessor, ...]
    """Each name, with its annotation."""
    positional: tuple[Parameter, ...]
    keyword_only: tuple[Parameter, ...]


def op_signature(names: Names, op: Op) -> Signature:
    def of(parts: Iterable[Slot | Successor], one: str) -> list[_Accessor]:
        return [_accessor(part.name, one, part.arity) for part in parts]

    accessors = [
        *(_accessor(s.name, _OPERANDS[s in op.nested], s.arity) for s in op.operands),
        *(_attr_accessor(names, attr) for attr in op.attributes),
        *of(op.results, "ods.OpResult"),
        *(_accessor(r.name, "ods.Region", r.arity.strip("?")) for r in op.regions),
        *of(op.successors, "ods.Block"),
    ]
    attributes = [_attr_parameter(names, attr) for attr in op.attributes]
    named = [
        *(
            _result_parameter(slot, slot.name not in op.uninferred)
            for slot in op.results
        ),
        *(_parameter(r.name, "ods.Region", r.arity, True) for r in op.regions),
        *(_parameter(s.name, "ods.Block", s.arity) for s in op.successors),
    ]
    return _signature(accessors, _operand_parameters(op) + attributes, named)


def parametric_signature(names: Names, parametric: Parametric) -> Signature:
    return _signature(
        [_attr_accessor(names, attr) for attr in parametric.parameters],
        [_attr_parameter(names, attr) for attr in parametric.parameters],
    )


def _signature(
    accessors: list[_Accessor], first: list[Parameter], named: Sequence[Parameter] = ()
) -> Signature:
    """A parameter without a default, after one with, can be given only by name."""
    gaps = (
        at
        for at in range(1, len(first))
        if first[at - 1].default and not first[at].default
    )
    end = next(gaps, len(first))
    return Signature(tuple(accessors), tuple(first[:end]), (*first[end:], *named))


def _accessor(name: str, one: str, arity: str) -> _Accessor:
    shapes = {"": one, "?": f"{one} | None", "...": f"tuple[{one}, ...]"}
    return field_name(name), shapes[arity]


def _attr_accessor(names: Names, attr: Attr) -> _Accessor:
    may_be_none = attr.is_optional and not attr.default and attr.kind.form != "UNIT"
    return _accessor(attr.name, names.annotation(attr.kind.sort), "?" * may_be_none)


def _parameter(name: str, one: str, arity: str, may_omit: bool = False) -> Parameter:
    if arity == "...":
        return Parameter(field_name(name), f"ods.Sequence[{one}]", "()")
    if arity or may_omit:
        return Parameter(field_name(name), f"{one} | None", "None")
    return Parameter(field_name(name), one)


def _operand_parameters(op: Op) -> list[Parameter]:
    """Only those at the end may be left out."""
    operands: list[Parameter] = []
    for slot in reversed(op.operands):
        one = "ods.Sequence[ods.Operand]" if slot.sizes else "ods.Operand"
        found = _parameter(slot.name, one, slot.arity)
        is_last = not operands or operands[0].default
        operands.insert(0, found if is_last else found._replace(default=None))
    return operands


def _result_parameter(slot: Slot, is_inferred: bool) -> Parameter:
    if slot.arity == "...":
        return _parameter(slot.name, "ods.Sequence[ods.Attribute]", "?")
    return _parameter(slot.name, "ods.Attribute", slot.arity, is_inferred)


def _attr_parameter(names: Names, attr: Attr) -> Parameter:
    kind = names.annotation(attr.kind.given_as, is_input=True)
    if attr.generic:
        kind += " | float | ods.Sequence[float]"
    if attr.kind.form == "UNIT":
        return Parameter(field_name(attr.name), kind, "False")
    if isinstance(attr.default, Constant) and not attr.is_optional:
        return Parameter(field_name(attr.name), kind, plain(attr.default.value))
    return _parameter(attr.name, kind, "", may_omit=not attr.is_required)
