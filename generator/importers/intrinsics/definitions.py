"""The parts of one op's definition, from what was found of its intrinsic."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from odsgen.generator.importers.intrinsics import signatures
from odsgen.generator.importers.intrinsics.expressions import derived
from odsgen.generator.importers.intrinsics.findings import Finding
from odsgen.generator.importers.intrinsics.llvm_types import Type
from odsgen.generator.importers.intrinsics.records import Intrinsic, TypeDescriptor

_MOST_INSTRUCTIONS = 4


class Definition(NamedTuple):
    name: str
    doc: str
    bounds: Mapping[str, str]
    signature: str
    clauses: tuple[str, ...]
    """All but the call, so that ops which differ in nothing else can share them."""
    call: str
    family: str = ""
    """A hand-written one, which has the signature."""


def define(finding: Finding) -> list[Definition]:
    """The op and, where upstream MLIR has a raw op of the usual name, that one too."""
    op = _native(finding)
    upstream = finding.intrinsic.family.rule(finding.intrinsic.name, "upstream")
    if upstream is None:
        return [op]
    name, attribute = f"intr.{op.name}", upstream.get("attribute", "imm")
    spelling = f'"{upstream["format"]}"' if "format" in upstream else "generic"
    raw = op._replace(
        name=name,
        doc=f"The raw op of `{op.name}`, as upstream MLIR spells it.",
        signature=re.sub(r"\bimm\b", attribute, op.signature),
        clauses=(*op.clauses, "is Dual", f"format {spelling}"),
        call=re.sub(r"\bimm\b", attribute, op.call),
    )
    wraps = f"wraps {name}\n" if raw.signature == op.signature else ""
    return [op._replace(call=f"{wraps}{op.call} as {name}.call"), raw]


def _native(finding: Finding) -> Definition:
    intrinsic, overloads = finding.intrinsic, finding.overloads
    family = intrinsic.family
    constants = sorted(overloads[0].ranges)
    if intrinsic.slots and not overloads[0].types:
        pinned = intrinsic.slots_of(constants)
        generics = signatures.open_generics(intrinsic.slots, pinned)
    else:
        generics = signatures.finite_generics(tuple(o.types for o in overloads))

    def spell(descriptor: TypeDescriptor) -> str:
        if descriptor.relation == "fixed" or overloads[0].types:
            types = {descriptor.resolve(overload.types) for overload in overloads}
            if len(types) == 1 and (type := types.pop()):
                return type.ods
        return derived(descriptor, generics.slots[descriptor.slot])

    names = _names(len(intrinsic.params), constants)
    operands, attributes = [], []
    for at, descriptor in enumerate(intrinsic.params):
        param = f"{names[at]}: {spell(descriptor)}"
        if at not in constants:
            operands.append(param)
            continue
        ranges = [overload.ranges[at] for overload in overloads]
        bits = Type(spell(descriptor)).elem_bits
        allowed = signatures.range_text(generics.table, ranges, bits)
        attributes.append(f"{param} in {allowed}" if allowed else param)
    inside = ", ".join(operands) + (f"; {', '.join(attributes)}" if attributes else "")
    results = [spell(descriptor) for descriptor in intrinsic.results]

    clauses = list(_effects(finding, names, constants))
    if family.architecture:
        needs = [overload.needs for overload in overloads]
        asked = signatures.requirement(generics.table, family.architecture, needs)
        clauses.append(f"requires {asked}")
    if generics.filter:
        clauses.append(
            f'verify {generics.filter} else "these types do not go together"'
        )
    spelled_by = family.rule(intrinsic.name, "family") or ""
    in_order = constants == list(range(len(operands), len(names))) and not spelled_by
    arguments = "" if in_order else f"({', '.join(names)})"
    return Definition(
        family.rule(intrinsic.name, "name") or family.op_name(intrinsic.name),
        _doc(finding),
        generics.bounds,
        f"({inside}){_results(results)}",
        tuple(clauses),
        f'intrinsic "llvm.{intrinsic.name}"{arguments}',
        f"{spelled_by}[{', '.join(results)}]" if spelled_by else "",
    )


def _numbered(stem: str, index: int) -> str:
    return f"{stem}{index + 1}" if index else stem


def _names(count: int, constants: Sequence[int]) -> list[str]:
    names = []
    for at in range(count):
        if at in constants:
            names.append(_numbered("imm", constants.index(at)))
        else:
            lap, letter = divmod(at - sum(n < at for n in constants), 26)
            names.append(_numbered(ascii_lowercase[letter], lap))
    return names


def _results(types: Sequence[str]) -> str:
    if len(types) < 2:
        return "".join(f" -> {type}" for type in types)
    named = (f"{_numbered('res', index)}: {type}" for index, type in enumerate(types))
    return f" -> ({', '.join(named)})"


def _doc(finding: Finding) -> str:
    shown = [f"`{name}`" for name in finding.instructions]
    builtin = finding.intrinsic.builtin
    if not 0 < len(shown) <= _MOST_INSTRUCTIONS:
        return f"C's `{builtin}`." if builtin else ""
    listed = re.sub(r", (\S+)$", r" or \1", ", ".join(shown))
    return f"The instruction {listed}" + (f", C's `{builtin}`." if builtin else ".")


def _effects(
    finding: Finding, names: Sequence[str], constants: Sequence[int]
) -> Iterator[str]:
    """An op with no such clause has unknown effects, and is never moved or removed."""
    intrinsic = finding.intrinsic
    has = intrinsic.properties.__contains__
    returns = has("IntrWillReturn") or (intrinsic.results and not has("IntrNoReturn"))
    is_known = returns and not has("IntrHasSideEffects") and not has("IntrNoMerge")
    traits = []
    if is_known and has("IntrNoMem") and intrinsic.results:
        # A machine's own arithmetic cannot trap, whether or not LLVM says so.
        is_arithmetic = intrinsic.target and has("IntrWillReturn")
        harmless = has("IntrSpeculatable") or is_arithmetic
        is_pure = harmless and not has("IntrConvergent")
        traits.append("Pure" if is_pure else "NoMemoryEffect")
    # LLVM means only the first two arguments by it.
    if has("Commutative") and len(names) == 2 and len(set(intrinsic.params)) == 1:
        traits += [] if constants else ["Commutative"]
    if has("IntrConvergent"):
        traits.append("Convergent")
    traits += intrinsic.family.rule(intrinsic.name, "traits") or []
    if not finding.proven:
        traits.append("Unproven")
    if traits:
        yield f"is {', '.join(traits)}"
    if is_known and not has("IntrNoMem"):
        yield from _accesses(intrinsic, names)


def _accesses(intrinsic: Intrinsic, names: Sequence[str]) -> Iterator[str]:
    has = intrinsic.properties.__contains__
    pointers = [
        at
        for at, each in enumerate(intrinsic.params)
        if (each.relation == "fixed" and each.type and each.type.is_pointer)
        or (each.relation == "same" and intrinsic.slots[each.slot] == "pointer")
    ]
    by_argument = has("IntrArgMemOnly") and pointers
    if not (by_argument or has("IntrReadMem") or has("IntrWriteMem")):
        return
    for verb, opposite, only in (
        ("reads", "IntrWriteMem", "WriteOnly"),
        ("writes", "IntrReadMem", "ReadOnly"),
    ):
        places = [
            names[at]
            for at in pointers
            if {only, "ReadNone"}.isdisjoint(intrinsic.param_properties.get(at, ()))
        ]
        if not has(opposite) and (places or not by_argument):
            yield f"{verb} {', '.join(places) if by_argument else 'memory'}"
