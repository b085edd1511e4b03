"""Which features tell versions apart, and LLVM IR that asks the running CPU for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from typing import NamedTuple

from odsgen.compiler.backend.versions.readers import reading
from odsgen.compiler.target import Target
from odsgen.compiler.target.architectures import architecture_of
from odsgen.generator.runtime.targets import Description

CHOOSE = "@odsgen.choose_version"


class Field(NamedTuple):
    register: str
    position: int
    bits: int
    least: int


@cache
def detection_tables() -> Mapping[str, Description]:
    targets = import_module("odsgen.generated.cpu_detection").DIALECT.targets
    return {name: Description(name, *t.layers()) for name, t in targets.items()}


def table_of(target: Target) -> Description:
    return detection_tables()[target.architecture or ""]


def needed_features(target: Target) -> frozenset[str]:
    """Those that a CPU must have to run the target's code."""
    patterns = table_of(target).get("never_needed").split()
    return frozenset(
        name
        for name in target.get("features")
        if fields_of(name, target) or not any(fnmatchcase(name, p) for p in patterns)
    )


def fields_of(feature: str, target: Target) -> list[Field]:
    table = table_of(target)
    usual = table.get("field_bits"), 1
    return [
        Field(register, *(at if isinstance(at, tuple) else (at, *usual)))
        for register, entries in table.get("registers").items()
        if (at := entries.get(feature)) is not None
    ]


def _conditions(features: Set[str], common: Target) -> list[tuple[Field, ...]]:
    """All must hold, and each holds if any of its fields does."""
    table, architecture = table_of(common), architecture_of(common.get("triple"))
    fields = {name: fields_of(name, common) for name in features}
    shown = {
        (implied, field.register)
        for name in (features if table.get("shows_implied") else ())
        for implied in architecture.implied(name) - {name}
        for field in fields[name]
    }
    conditions: set[tuple[Field, ...]] = set()
    for name, each in fields.items():
        if name in table.get("in_any_register"):
            conditions.add(tuple(each))
        else:
            conditions.update((f,) for f in each if (name, f.register) not in shown)
    return sorted(conditions)


def processor_attributes(target: Target) -> str:
    assert target._machine is not None
    _, cpu, features = target._machine
    return f'"target-cpu"="{cpu}" "target-features"="{features}"'


def chooser(common: Target, wanted: Sequence[Set[str]]) -> str:
    """Defines CHOOSE: the number of the last set of features that the CPU has, or 0."""
    attributes = processor_attributes(common)
    versions = [_conditions(features, common) for features in wanted[1:]]
    registers = sorted({f.register for all in versions for any in all for f in any})
    lines = [f"define internal i32 {CHOOSE}() noinline cold {attributes} {{"]
    definitions: list[str] = []
    for number, register in enumerate(registers):
        instruction, needed = reading(register, number, common)
        lines.append(f"  %r{number} = {instruction}")
        definitions += (text.replace("ATTRIBUTES", attributes) for text in needed)
    choice = "0"
    for version, conditions in enumerate(versions, 1):
        has_all = "true"
        for number, fields in enumerate(conditions):
            has_any = "false"
            for field in fields:
                at = registers.index(field.register)
                lines += _test(name := f"%v{version}.{number}.{at}", f"%r{at}", field)
                lines.append(f"  {name}.any = or i1 {has_any}, {name}")
                has_any = f"{name}.any"
            lines.append(f"  {has_any}.all = and i1 {has_all}, {has_any}")
            has_all = f"{has_any}.all"
        lines.append(
            f"  %v{version} = select i1 {has_all}, i32 {version}, i32 {choice}"
        )
        choice = f"%v{version}"
    lines += [f"  ret i32 {choice}", "}", ""]
    return "\n".join([*lines, *dict.fromkeys(definitions)])


def _test(name: str, register: str, field: Field) -> Iterator[str]:
    # Arm's fields of four bits are signed: all ones means that the feature is absent.
    predicate = "sge" if field.bits == 4 else "uge"
    yield f"  {name}.low = lshr i64 {register}, {field.position}"
    yield f"  {name}.field = trunc i64 {name}.low to i{field.bits}"
    yield f"  {name} = icmp {predicate} i{field.bits} {name}.field, u0x{field.least:X}"
