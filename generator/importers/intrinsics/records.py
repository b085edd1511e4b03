"""Intrinsics as LLVM defines them, read from `llvm-tblgen --dump-json`."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from odsgen.generator.importers.intrinsics.hints import Family, family_of
from odsgen.generator.importers.intrinsics.llvm_types import Type, Types, parse_type
from odsgen.generator.runtime.support.diagnostics import error

Record = Mapping[str, Any]

_KINDS = {"iAny": "int", "fAny": "float", "vAny": "vector", "pAny": "pointer"}
_RELATIONS = {
    "LLVMMatchType": "same",
    "LLVMExtendedType": "wider",
    "LLVMTruncatedType": "narrower",
    "LLVMVectorElementType": "element",
    "LLVMVectorOfBitcastsToInt": "integers",
    "LLVMScalarOrSameVectorWidth": "same lanes",
    "LLVMVectorOfAnyPointersToElt": "same lanes",
    "LLVMSubdivide2VectorType": "subdivided",
    "LLVMSubdivide4VectorType": "subdivided",
    "LLVMOneNthElementsVectorType": "fraction",
}
_REASONS = {
    "MetadataVT": "it takes metadata, which is neither a value nor a constant",
    "isVoid": "it takes any number of arguments of any types",
}


class TypeDescriptor(NamedTuple):
    """The type of a parameter or a result: fixed, or derived from an overloaded one."""

    relation: str
    slot: int = 0
    type: Type | None = None
    """The fixed type, or the element for "same lanes"."""
    parts: int = 0

    def resolve(self, overload: Types) -> Type | None:
        """None where the overloaded type has no such relative."""
        if self.relation == "fixed":
            return self.type
        base = overload[self.slot]
        if self.relation == "same":
            return base
        if not base.is_number and not base.is_pointer:
            return None
        match self.relation:
            case "wider":
                return base.widened()
            case "narrower":
                return base.narrowed()
            case "same lanes" if self.type:
                return base.with_elem(self.type.elem)
            case "element" if base.lanes:
                return Type(base.elem)
            case "integers" if base.lanes:
                return base.with_elem(f"i{base.elem_bits}")
            case "fraction" if base.lanes and base.lanes % self.parts == 0:
                return base._replace(lanes=base.lanes // self.parts)
            case "subdivided" if base.lanes:
                part = base.narrowed()
                part = part and part.narrowed() if self.parts == 4 else part
                return part and part._replace(lanes=base.lanes * self.parts)
        return None


class Intrinsic(NamedTuple):
    name: str
    """Without `llvm.`."""
    record: str
    """Its name in TableGen without `int_`, which clang's tables use."""
    target: str
    builtin: str
    slots: tuple[str, ...]
    """What each overloaded type is: "int", "float", "vector", "pointer" or "any"."""
    results: tuple[TypeDescriptor, ...]
    params: tuple[TypeDescriptor, ...]
    properties: frozenset[str]
    param_properties: Mapping[int, frozenset[str]]
    ranges: Mapping[int, range]

    @property
    def immediates(self) -> list[int]:
        return sorted(
            at for at, named in self.param_properties.items() if "ImmArg" in named
        )

    @property
    def family(self) -> Family:
        return family_of(self.name, self.target)

    def slots_of(self, params: Iterable[int]) -> set[int]:
        """The overloaded types that those parameters have."""
        descriptors = (self.params[at] for at in params)
        return {each.slot for each in descriptors if each.relation == "same"}

    def signature(self, overload: Types) -> tuple[Types, Types] | None:
        """The types of the results and of the parameters, if there are such types."""
        found = [each.resolve(overload) for each in (*self.results, *self.params)]
        types = tuple(filter(None, found))
        count = len(self.results)
        return (types[:count], types[count:]) if len(types) == len(found) else None


class LeftOut(NamedTuple):
    name: str
    target: str
    reason: str


class _Inexpressible(Exception):
    pass


def fits(kind: str, type: Type) -> bool:
    """Whether LLVM lets an overloaded type of that kind be this type."""
    return {
        "any": True,
        "int": type.is_integer,
        "float": type.is_number and not type.is_integer,
        "vector": type.is_vector,
        "pointer": type.is_pointer and not type.lanes,
    }[kind]


def read_intrinsics(tblgen: str, include: Path) -> list[Intrinsic | LeftOut]:
    source = include / "llvm" / "IR" / "Intrinsics.td"
    if not source.is_file():
        raise error(
            f"cannot find {source}; install LLVM's headers"
            " (on Debian or Ubuntu: `apt install llvm-22-dev`)"
        )
    command = [tblgen, "--dump-json", f"-I{include}", str(source)]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise error(f"llvm-tblgen failed:\n{done.stderr.decode(errors='replace')}")
    records = json.loads(done.stdout)
    defaults = frozenset(
        name
        for name in records["!instanceof"]["IntrinsicProperty"]
        if records[name]["IsDefault"]
    )
    found = [
        _intrinsic(records, records[name], defaults)
        for name in records["!instanceof"]["Intrinsic"]
    ]
    return sorted(found, key=lambda intrinsic: intrinsic.name)


def _intrinsic(
    records: Record, record: Record, defaults: frozenset[str]
) -> Intrinsic | LeftOut:
    stem = record["!name"].removeprefix("int_")
    name = record["LLVMName"].removeprefix("llvm.") or stem.replace("_", ".")
    slots: list[str] = []
    try:
        results = _descriptors(records, record["RetTypes"], slots)
        params = _descriptors(records, record["ParamTypes"], slots)
    except _Inexpressible as reason:
        return LeftOut(name, record["TargetPrefix"], str(reason))

    properties = set() if record["DisableDefaultAttributes"] else set(defaults)
    by_param: dict[int, frozenset[str]] = {}
    ranges = {}
    for reference in record["IntrProperties"]:
        found = records[reference["def"]]
        if "ArgNo" not in found:
            properties.add(found["!name"])
        elif (at := found["ArgNo"] - 1) >= 0:
            by_param[at] = by_param.get(at, frozenset()) | {found["!superclasses"][-1]}
            if "Lower" in found:
                ranges[at] = range(found["Lower"], found["Upper"])
    return Intrinsic(
        name,
        stem,
        record["TargetPrefix"],
        record.get("ClangBuiltinName", ""),
        tuple(slots),
        results,
        params,
        frozenset(properties),
        by_param,
        ranges,
    )


def _descriptors(
    records: Record, types: Any, slots: list[str]
) -> tuple[TypeDescriptor, ...]:
    return tuple(_descriptor(records, records[type["def"]], slots) for type in types)


def _descriptor(records: Record, type: Record, slots: list[str]) -> TypeDescriptor:
    """Appends to `slots` where the type is a new overloaded one."""
    value_type, last = type["VT"]["def"], type["Sig"][-1] if type["Sig"] else 0
    classes = type["!superclasses"]
    if type["isAny"]:
        slots.append(_KINDS.get(value_type, "any"))
        return TypeDescriptor("same", len(slots) - 1)
    if "LLVMQualPointerType" in classes:
        space = last if len(type["Sig"]) > 1 else 0
        return TypeDescriptor("fixed", type=Type(f"p{space}"))
    derived = next((name for name in reversed(classes) if name in _RELATIONS), None)
    if derived is None:
        return TypeDescriptor("fixed", type=_fixed(value_type))
    descriptor = TypeDescriptor(_RELATIONS[derived], type["Number"])
    match derived:
        case "LLVMVectorOfAnyPointersToElt":
            return descriptor._replace(type=Type("p0"))
        case "LLVMScalarOrSameVectorWidth":
            return descriptor._replace(type=_coded(records, last))
        case "LLVMOneNthElementsVectorType":
            return descriptor._replace(parts=last)
        case "LLVMSubdivide2VectorType":
            return descriptor._replace(parts=2)
        case "LLVMSubdivide4VectorType":
            return descriptor._replace(parts=4)
    return descriptor


def _fixed(value_type: str) -> Type:
    if type := parse_type(value_type):
        return type
    unknown = f"LLVM IR has no type for its `{value_type}`"
    raise _Inexpressible(_REASONS.get(value_type, unknown))


def _coded(records: Record, code: int) -> Type:
    """The scalar that has this number in LLVM's encoding of signatures."""
    for name in records["!instanceof"]["IIT_Base"]:
        if records[name]["Number"] == code:
            return Type("p0") if name == "IIT_PTR" else _fixed(name[4:].lower())
    raise _Inexpressible(
        "it takes the lanes of one overloaded type and the element of another"
    )
