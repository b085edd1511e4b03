"""The Python types of accessors, and the parameters of builders."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from odsgen.generator.model.definitions import Attr, Op, Slot, Successor
from odsgen.generator.model.python import plain
from odsgen.generator.model.sorts import Home, Sort
from odsgen.generator.runtime.support.python_names import field_name

_PYTHON_TYPES = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "string": "str",
    "type": "ods.Attribute",
    "attribute": "ods.Attribute",
    "value": "ods.SSAValue",
    "op": "ods.Operation",
    "region": "ods.Region",
    "block": "ods.Block",
}


class Parameter(NamedTuple):
    name: str
    annotation: str
    default: str | None = None

    def __str__(self) -> str:
        default = f" = {self.default}" if self.default else ""
        return f"{self.name}: {self.annotation}{default}"


def annotation(sort: Sort, home: Home, is_input: bool = False) -> str:
    if sort.name == "list" and sort.item:
        item = annotation(sort.item, home, is_input)
        return f"ods.Sequence[{item}]" if is_input else f"tuple[{item}, ...]"
    if sort.about and sort.about.home == home and sort.name in ("enum", "attribute"):
        spelled = " | str" if is_input and sort.name == "enum" else ""
        return sort.about.name + spelled
    return _PYTHON_TYPES.get(sort.name, "ods.Anything")


def _several(one: str, arity: str) -> str:
    return {"": one, "?": f"{one} | None", "...": f"tuple[{one}, ...]"}[arity]


def _given(name: str, one: str, arity: str, may_omit: bool = False) -> Parameter:
    if arity == "...":
        return Parameter(field_name(name), f"ods.Sequence[{one}]", "()")
    if arity or may_omit:
        return Parameter(field_name(name), f"{one} | None", "None")
    return Parameter(field_name(name), one)


def attr_accessors(attrs: Iterable[Attr], home: Home) -> list[str]:
    return [
        f"{field_name(attr.name)}: "
        + _several(annotation(attr.kind.sort, home), "?" * _may_be_none(attr))
        for attr in attrs
    ]


def _may_be_none(attr: Attr) -> bool:
    return attr.is_optional and not attr.default and attr.kind.form != "UNIT"


def op_accessors(op: Op) -> list[str]:
    def of(parts: Iterable[Slot | Successor], one: str) -> list[str]:
        return [f"{field_name(p.name)}: {_several(one, p.arity)}" for p in parts]

    regions = [
        f"{field_name(r.name)}: {_several('ods.Region', r.arity.strip('?'))}"
        for r in op.regions
    ]
    return [
        *of(op.operands, "ods.SSAValue"),
        *attr_accessors(op.attributes, op.ref.home),
        *of(op.results, "ods.OpResult"),
        *regions,
        *of(op.successors, "ods.Block"),
    ]


def attr_parameter(attr: Attr, home: Home) -> Parameter:
    kind = annotation(attr.kind.sort, home, is_input=True)
    if attr.generic:
        kind += " | float | ods.Sequence[float]"
    if attr.kind.form == "UNIT":
        return Parameter(field_name(attr.name), kind, "False")
    if attr.default and attr.default.form == "constant" and not attr.is_optional:
        return Parameter(field_name(attr.name), kind, plain(attr.default.value))
    return _given(attr.name, kind, "", may_omit=not attr.is_required)


def op_parameters(op: Op) -> tuple[list[Parameter], list[Parameter]]:
    """Those that can be given by position, and those that only by name."""
    operands: list[Parameter] = []
    for slot in reversed(op.operands):
        one = "ods.Sequence[ods.Operand]" if slot.sizes else "ods.Operand"
        found = _given(slot.name, one, slot.arity)
        is_last = not operands or operands[0].default
        operands.insert(0, found if is_last else found._replace(default=None))
    named = [
        _given(slot.name, "ods.Attribute", slot.arity, slot.name not in op.uninferred)
        for slot in op.results
    ]
    named = [
        (
            each._replace(annotation=f"{each.annotation} | None", default="None")
            if each.default == "()"
            else each
        )
        for each in named
    ]
    named += [_given(r.name, "ods.Region", r.arity, may_omit=True) for r in op.regions]
    named += [_given(s.name, "ods.Block", s.arity) for s in op.successors]
    return operands + [attr_parameter(a, op.ref.home) for a in op.attributes], named


def spell_parameters(
    positional: Sequence[Parameter], named: Sequence[Parameter] = ()
) -> list[str]:
    """One without a default, after one with, can be given only by name."""
    has_default = [bool(parameter.default) for parameter in positional]
    first = next(
        (
            at
            for at in range(len(positional))
            if any(has_default[:at]) and not has_default[at]
        ),
        len(positional),
    )
    rest = [*positional[first:], *named]
    return ["self", *map(str, positional[:first]), *["*"] * bool(rest), *map(str, rest)]
