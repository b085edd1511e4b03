"""LLVM IR that asks the running CPU which version it can run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from importlib import import_module
from typing import NamedTuple

from odsgen.generator.runtime.targets import Description

CHOOSE = "@odsgen.choose_version"

_CPUID_REGISTERS = ("eax", "ebx", "ecx", "edx")
_CPUID = '{ i32, i32, i32, i32 } asm "cpuid", "={eax},={ebx},={ecx},={edx},0,2"'
_XSAVE_ENABLED = 1 << 27
# Far above the numbers of the versions' own metadata.
_FIRST_METADATA = 1 << 30

_X86_READERS = f"""
define internal i64 @odsgen.cpuid(i32 %leaf, i32 %subleaf, i32 %register) ATTRIBUTES {{
  %group = and i32 %leaf, u0x80000000
  %first = call {_CPUID}(i32 %group, i32 0)
  %last = extractvalue {{ i32, i32, i32, i32 }} %first, 0
  %exists = icmp ule i32 %leaf, %last
  %all = call {_CPUID}(i32 %leaf, i32 %subleaf)
  %slots = alloca {{ i32, i32, i32, i32 }}
  store {{ i32, i32, i32, i32 }} %all, ptr %slots
  %slot = getelementptr i32, ptr %slots, i32 %register
  %word = load i32, ptr %slot
  %wide = zext i32 %word to i64
  %result = select i1 %exists, i64 %wide, i64 0
  ret i64 %result
}}

define internal i64 @odsgen.xcr0() ATTRIBUTES {{
  %flags = call i64 @odsgen.cpuid(i32 1, i32 0, i32 2)
  %flag = and i64 %flags, {_XSAVE_ENABLED}
  %enabled = icmp ne i64 %flag, 0
  br i1 %enabled, label %ask, label %none
ask:
  %word = call i32 asm sideeffect "xgetbv", "={{eax}},{{ecx}},~{{edx}}"(i32 0)
  %result = zext i32 %word to i64
  ret i64 %result
none:
  ret i64 0
}}
"""


class Field(NamedTuple):
    register: str
    position: int
    bits: int
    least: int


def detection_tables() -> Mapping[str, Description]:
    targets = import_module("odsgen.generated.cpu_detection").DIALECT.targets
    return {name: Description(name, *t.layers()) for name, t in targets.items()}


def fields_for(architecture: str, features: Set[str]) -> list[Field]:
    table = detection_tables()[architecture]
    usual = table.get("field_bits"), 1
    return sorted(
        {
            Field(register, *(at if isinstance(at, tuple) else (at, *usual)))
            for register, entries in table.get("registers").items()
            for name, at in entries.items()
            if name in features
        }
    )


def chooser(architecture: str, wanted: Sequence[Set[str]], attributes: str) -> str:
    """Defines CHOOSE: the number of the last set of features that the CPU has, or 0."""
    fields = [fields_for(architecture, features) for features in wanted]
    registers = sorted({field.register for each in fields[1:] for field in each})
    lines = [f"define internal i32 {CHOOSE}() noinline cold {attributes} {{"]
    for number, register in enumerate(registers):
        lines.append(f"  %r{number} = call i64 {_read(register, number)}")
    choice = "0"
    for version, each in enumerate(fields[1:], 1):
        has_all = "true"
        for number, field in enumerate(each):
            name = f"%v{version}.{number}"
            lines += _test(name, f"%r{registers.index(field.register)}", field)
            lines.append(f"  {name}.all = and i1 {has_all}, {name}")
            has_all = f"{name}.all"
        lines.append(
            f"  %v{version} = select i1 {has_all}, i32 {version}, i32 {choice}"
        )
        choice = f"%v{version}"
    lines += [f"  ret i32 {choice}", "}"]
    if architecture == "x86":
        return "\n".join([*lines, _X86_READERS.replace("ATTRIBUTES", attributes)])
    names = (f'!{_FIRST_METADATA + n} = !{{!"{r}"}}' for n, r in enumerate(registers))
    return "\n".join([*lines, "", *names])


def _read(register: str, number: int) -> str:
    if ":" in register:
        return f"@llvm.read_volatile_register.i64(metadata !{_FIRST_METADATA + number})"
    if register == "xcr0":
        return "@odsgen.xcr0()"
    leaf, subleaf, name = register.split()
    which = _CPUID_REGISTERS.index(name)
    return f"@odsgen.cpuid(i32 u0x{int(leaf, 0):X}, i32 {subleaf}, i32 {which})"


def _test(name: str, register: str, field: Field) -> Iterator[str]:
    # Arm's fields of four bits are signed: all ones means that the feature is absent.
    predicate = "sge" if field.bits == 4 else "uge"
    yield f"  {name}.low = lshr i64 {register}, {field.position}"
    yield f"  {name}.field = trunc i64 {name}.low to i{field.bits}"
    yield f"  {name} = icmp {predicate} i{field.bits} {name}.field, u0x{field.least:X}"
