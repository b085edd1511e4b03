"""Compares the checked `.ods` with TableGen's records, for changes that no warning names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from odsgen.generator.importers.tablegen.cpp import plain, predicate_code
from odsgen.generator.importers.tablegen.importer import Imported
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.model.definitions import Attr, Kind, Op, Parametric
from odsgen.generator.model.library import Module

_Difference = tuple[str, str]
"""The name of a part, and how it differs."""


def silent_changes(imported: Imported, module: Module) -> Iterator[str]:
    ops = {op.name: op for op in module.ops}
    parametrics = {"#!"[p.is_type] + p.name: p for p in module.parametrics}
    for item in imported.items:
        said = " ".join(loss.text for loss in item.losses)
        if item.record.isa("Op") and item.title in ops:
            found = _of_op(item.record, ops[item.title])
        elif item.title in parametrics:
            found = _of_parametric(item.record, parametrics[item.title])
        else:
            continue
        for name, how in found:
            if not re.search(rf"`{name}`|all the constraints", said):
                yield f"{item.title}: `{name}` {how}"


def _of_op(record: Record, op: Op) -> Iterator[_Difference]:
    arguments = [(name, a["constraint"] or a) for name, a in record["arguments"]]
    operands = [pair for pair in arguments if pair[1].isa("TypeConstraint")]
    results = [(name, r["constraint"] or r) for name, r in record["results"]]
    for noun, wanted, slots in ("operands", operands, op.operands), (
        "results",
        results,
        op.results,
    ):
        if len(wanted) != len(slots):
            yield noun, f"are {len(slots)}, not {len(wanted)}"
        for (name, constraint), slot in zip(wanted, slots, strict=False):
            arity = "..." * constraint.isa("Variadic") + "?" * constraint.isa(
                "Optional"
            )
            shape = name or slot.name, arity, constraint["segmentAttrName"]
            if shape != (slot.name, slot.arity, slot.sizes):
                yield shape[0], f"is `{slot.name}{slot.arity}`"
            if slot.type_span.text == "Any" and not _accepts_all(constraint):
                yield slot.name, "has no constraint"
    for field in "regions", "successors":
        wanted_lists = [
            part.isa("VariadicRegion", "VariadicSuccessor") for _, part in record[field]
        ]
        if wanted_lists != [part.arity == "..." for part in getattr(op, field)]:
            yield field, "differ in number"
    attrs = {attr.name: attr for attr in op.attributes}
    for name, constraint in arguments:
        is_sizes = any(name == slot.sizes for slot in op.operands)
        if is_sizes or constraint.isa("TypeConstraint", "DerivedAttr"):
            continue
        if name not in attrs:
            yield name, "is missing"
        elif constraint.isa("Attr"):
            yield from _of_attribute(constraint, attrs[name])


def _accepts_all(constraint: Record) -> bool:
    code = re.sub(r"[()\s]", "", plain(predicate_code(constraint["predicate"])))
    return not {"true", "isa<Attribute>$_self"}.isdisjoint(code.split("||"))


def _of_attribute(record: Record, attr: Attr) -> Iterator[_Difference]:
    if attr.is_required == bool(record["isOptional"] or record["defaultValue"]):
        yield attr.name, "is required" if attr.is_required else "may be absent"
    is_null = re.search(
        r"nullptr|nullopt|\(\)|\{\}", record["defaultValue"] or "nullptr"
    )
    if not attr.default and not is_null and attr.kind.form != "UNIT":
        yield attr.name, "has no default"
    storage = record["storageType"] or "Attribute"
    if ("ArrayAttr" in storage) != bool(
        _depth(attr.kind)
    ) and attr.kind.form != "dialect":
        yield attr.name, f"is {attr.kind.text}, for {storage}"
    if attr.kind.text == "Attribute" and not _accepts_all(record):
        yield attr.name, "has no constraint"


def _of_parametric(record: Record, parametric: Parametric) -> Iterator[_Difference]:
    attrs = {attr.name: attr for attr in parametric.parameters}
    for name, parameter in record["parameters"]:
        if name not in attrs:
            yield name, "is missing"
        elif isinstance(parameter, Record) and parameter.isa("Attr"):
            yield from _of_attribute(parameter, attrs[name])
        elif isinstance(parameter, str):
            yield from _of_parameter(parameter, None, attrs[name])
        elif not parameter.isa("AttributeSelfTypeParameter"):
            yield from _of_parameter(
                parameter["cppType"], parameter["defaultValue"], attrs[name]
            )


def _of_parameter(cpp: str, default: str | None, attr: Attr) -> Iterator[_Difference]:
    lists: Sequence[str] = re.findall(
        r"ArrayRef<|[vV]ector<|\b(?:Dense\w+)?ArrayAttr\b", cpp
    )
    if len(lists) != _depth(attr.kind):
        yield attr.name, f"is {attr.kind.text}, for {cpp}"
    may_be_absent = bool(default or re.match(r"[\w:]*optional<", cpp))
    if attr.kind.form != "several" and attr.is_required == may_be_absent:
        yield attr.name, "is required" if attr.is_required else "may be absent"


def _depth(kind: Kind) -> int:
    """How many lists are inside one another."""
    return 1 + _depth(kind.item) if kind.item else int(kind.form == "DIMS")
