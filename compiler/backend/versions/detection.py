"""Which features tell versions apart, and LLVM IR that asks the running CPU for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from fnmatch import fnmatchcase
from string import Template
from typing import Any, NamedTuple

from odsgen.compiler.backend.llvm_ir.spelling import global_name, quoted
from odsgen.compiler.target import Target
from odsgen.compiler.target.architectures import architecture_of
from odsgen.compiler.target.machine_description import fact

CHOOSE = "@odsgen.choose_version"


class Field(NamedTuple):
    register: str
    position: int
    bits: int
    least: int


def detection_fact(target: Target, name: str) -> Any:
    return fact(target, "cpu_detection", name)


def needed_features(target: Target) -> frozenset[str]:
    """Those that a CPU must have to run the target's code."""
    patterns = detection_fact(target, "never_needed").split()
    return frozenset(
        name
        for name in target.get("features")
        if fields_of(name, target) or not any(fnmatchcase(name, p) for p in patterns)
    )


def fields_of(feature: str, target: Target) -> list[Field]:
    usual = detection_fact(target, "field_bits"), 1
    return [
        Field(register, *(at if isinstance(at, tuple) else (at, *usual)))
        for register, entries in detection_fact(target, "registers").items()
        if (at := entries.get(feature)) is not None
    ]


def _conditions(features: Set[str], common: Target) -> list[tuple[Field, ...]]:
    """All must hold, and each holds if any of its fields does."""
    architecture = architecture_of(common.get("triple"))
    fields = {name: fields_of(name, common) for name in features}
    shown = {
        (implied, field.register)
        for name in (features if detection_fact(common, "shows_implied") else ())
        for implied in architecture.implied(name) - {name}
        for field in fields[name]
    }
    conditions: set[tuple[Field, ...]] = set()
    for name, each in fields.items():
        if name in detection_fact(common, "in_any_register"):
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
    readers = detection_fact(common, "readers") if registers else ""
    for number, register in enumerate(registers):
        lines.append(f"  %r{number} = call i64 {_reader(register, bool(readers))}")
    signed_bits = detection_fact(common, "signed_field_bits")
    choice = "0"
    for version, conditions in enumerate(versions, 1):
        has_all = "true"
        for number, fields in enumerate(conditions):
            has_any = "false"
            for field in fields:
                at = registers.index(field.register)
                name = f"%v{version}.{number}.{at}"
                lines += _test(name, f"%r{at}", field, signed_bits)
                lines.append(f"  {name}.any = or i1 {has_any}, {name}")
                has_any = f"{name}.any"
            lines.append(f"  {has_any}.all = and i1 {has_all}, {has_any}")
            has_all = f"{has_any}.all"
        earlier, choice = choice, f"%v{version}"
        lines.append(f"  {choice} = select i1 {has_all}, i32 {version}, i32 {earlier}")
    word = f"i{common.get('pointer_bits')}"
    definitions = Template(readers).safe_substitute(word=word, attributes=attributes)
    return "\n".join([*lines, f"  ret i32 {choice}", "}", "", definitions, ""])


def _reader(register: str, has_readers: bool) -> str:
    """The callee and the arguments of a call that gives the register."""
    if not has_readers:
        return f"@llvm.read_volatile_register.i64(metadata !{{!{quoted(register)}}})"
    name, _, numbers = register.partition(" ")
    arguments = ", ".join(f"i32 {n.replace('0x', 'u0x')}" for n in numbers.split())
    return f"{global_name(f'odsgen.{name}')}({arguments})"


def _test(name: str, register: str, field: Field, signed_bits: int) -> Iterator[str]:
    predicate = "sge" if field.bits == signed_bits else "uge"
    yield f"  {name}.low = lshr i64 {register}, {field.position}"
    yield f"  {name}.field = trunc i64 {name}.low to i{field.bits}"
    yield f"  {name} = icmp {predicate} i{field.bits} {name}.field, u0x{field.least:X}"
