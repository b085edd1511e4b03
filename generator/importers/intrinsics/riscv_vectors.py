"""The overloads of RISC-V's vector intrinsics, worked out from clang's prototypes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.importers.intrinsics.clang_checks import as_values
from odsgen.generator.importers.intrinsics.clang_tables import parse_guard, read_table
from odsgen.generator.importers.intrinsics.features import Features, Lattice
from odsgen.generator.importers.intrinsics.findings import Overload
from odsgen.generator.importers.intrinsics.hints import Values, parse_values
from odsgen.generator.importers.intrinsics.llvm_types import Type, Types
from odsgen.generator.importers.intrinsics.records import Intrinsic, fits

_TABLES = ("riscv_vector", "riscv_sifive_vector", "riscv_andes_vector")
# In the order of clang's enumerations, in `RISCVVIntrinsicUtils.h`.
_ELEMENTS = ("i8", "i16", "i32", "i64", "bf16", "f16", "f32", "f64", "i8", "i8")
_SCALAR, _VECTOR, _VOID, _UNSIGNED_LONG, _FLOAT32 = 1, 2, 3, 6, 8
_MASK, _EEW, _SEW, _LARGER, _SMALLER, _NO_LARGER, _TUPLE = 4, 5, 9, 13, 20, 27, 34
_POINTER, _INTEGER, _FLOAT, _BFLOAT, _ONE_REGISTER = 1, 8 | 16, 32, 64, 128

_XLEN, _POINTER_TYPE, _NOTHING = Type("i64"), Type("p0"), Type("void")
_REGISTER_BITS = 64
_ELEMENT_NEEDS = {
    "i64": "zve64x",
    "f16": "zvfhmin",
    "bf16": "zvfbfmin",
    "f32": "zve32f",
    "f64": "zve64d",
}
_POLICIES = _FIXED_POINT_ROUNDINGS = parse_values("0..3")
_FLOAT_ROUNDINGS = parse_values("0..4 | 7")


class Builtin(NamedTuple):
    prototype: Sequence[tuple[int, ...]]
    """The result and then each parameter, as modifiers of one vector type."""
    fields: Mapping[str, str]
    masked: bool


@cache
def vector_builtins(folder: Path) -> Mapping[str, list[Builtin]]:
    """The builtins that call each intrinsic, by its record's name."""
    found = defaultdict(list)
    for table in _TABLES:
        calls = {
            name: record
            for labels, record in re.findall(
                r"((?:case \S+\n)+) +ID = Intrinsic::(\w+)",
                read_table(folder, f"{table}_builtin_cg.inc"),
            )
            for name in re.findall(r"rvv_(\w+)", labels)
        }
        text = read_table(folder, f"{table}_builtin_sema.inc")
        described = re.findall(r"Descriptor\((\d+), (\d+), (\d+)\)", text)
        for line in re.findall(r"(?m)^\{/\*Name.*", text):
            fields = dict(re.findall(r'/\*(\w+)=\*/"?((?<=")[^"]*|\w+)', line))
            start = int(fields["PrototypeIndex"])
            end = start + int(fields["PrototypeLength"])
            prototype = [tuple(map(int, d)) for d in described[start:end]]
            for suffix in ("", "_m"):
                if record := calls.get(fields["Name"] + suffix):
                    found[record].append(Builtin(prototype, fields, bool(suffix)))
    return dict(found)


def vector_overloads(
    intrinsic: Intrinsic, builtins: Sequence[Builtin], lattice: Lattice
) -> list[Overload]:
    needs: dict[Types, set[Features]] = defaultdict(set)
    widths: dict[Types, set[int]] = defaultdict(set)
    for builtin in builtins:
        # Each of these has a twin without the rounding mode.
        if builtin.fields["HasFRMRoundModeOp"] == "1":
            continue
        for base in _bases(builtin.fields):
            types = tuple(filter(None, (_derive(base, *d) for d in builtin.prototype)))
            if len(types) < len(builtin.prototype):
                continue
            if overload := _unify(intrinsic, builtin, base, types):
                widths[overload].add(base.elem_bits.bit_length() - 1)
                by_type = {name for type in types for name in _type_needs(type)}
                needs[overload] |= {
                    Features(filter(None, map(lattice.named, by_type | choice)))
                    for choice in parse_guard(builtin.fields["RequiredExtensions"])
                }
    rounds_floats = any(b.fields["HasFRMRoundModeOp"] == "1" for b in builtins)
    return [
        Overload(
            types,
            lattice.simplified(
                choice | _word_size(intrinsic, types) for choice in needs[types]
            ),
            _ranges(intrinsic, types, rounds_floats, as_values(widths[types])),
        )
        for types in needs
    ]


def _word_size(intrinsic: Intrinsic, types: Types) -> set[str]:
    """Lengths are `i64` here, which RV32 does not take."""
    takes_length = any(each.resolve(types) == _XLEN for each in intrinsic.params)
    return {"64bit"} if takes_length else set()


def _bases(fields: Mapping[str, str]) -> Iterator[Type]:
    for bit, elem in enumerate(_ELEMENTS):
        for step in range(7):
            lanes = (8 << step) // Type(elem).elem_bits
            allowed = int(fields["TypeRangeMask"]) >> bit
            if lanes and allowed & (int(fields["Log2LMULMask"]) >> step) & 1:
                yield Type(elem, lanes, True)


def _derive(base: Type, kind: int, change: int, flags: int) -> Type | None:
    """The type that a prototype describes; None if RISC-V has none such."""
    if flags & _POINTER:
        return _POINTER_TYPE
    if kind not in (_SCALAR, _VECTOR):
        return {_VOID: _NOTHING, _FLOAT32: Type("f32")}.get(kind, _XLEN)
    letters, bits, size = base.elem.rstrip("0123456789"), base.elem_bits, base.bits
    if change == _MASK:
        return base.with_elem("i1")
    if change < _MASK:
        bits, size = bits << change, size << change
    elif change < _SEW:
        letters, bits = "i", 8 << change - _EEW
        size = bits * base.lanes
    elif change < _LARGER:
        bits = 8 << change - _SEW
    elif change < _TUPLE:
        size = 8 << (change - _LARGER) % 7
        larger, smaller = size > base.bits, size < base.bits
        if not (larger, smaller, not larger)[(change - _LARGER) // 7]:
            return None
    for flag, named in ((_INTEGER, "i"), (_FLOAT, "f"), (_BFLOAT, "bf")):
        letters = named if flags & flag else letters
    elem = f"{letters}{bits}"
    if elem not in _ELEMENTS:
        return None
    if kind == _SCALAR:
        return Type(elem)
    size = _REGISTER_BITS if flags & _ONE_REGISTER else size
    fields = change - _TUPLE + 2 if change >= _TUPLE else 0
    if not bits <= size <= 8 * _REGISTER_BITS // max(fields, 1):
        return None
    return Type(elem, size // bits, True, fields)


def _unify(
    intrinsic: Intrinsic, builtin: Builtin, base: Type, prototype: Types
) -> Types | None:
    """The overloaded types with which the intrinsic takes the builtin's arguments."""
    result, *arguments = map(_as_bytes, prototype)
    if arguments[:2] == [_POINTER_TYPE] * 2:
        del arguments[1]  # Where a fault-only-first load leaves its second result.
    if _rounds(intrinsic) and builtin.prototype[-1][0] == _UNSIGNED_LONG:
        arguments.pop()
    if result == _NOTHING and arguments[:1] == [_POINTER_TYPE]:
        arguments.insert(0, arguments.pop())
    if builtin.masked:
        keeps_lanes = builtin.fields["HasMaskedOffOperand"] == "1"
    else:
        keeps_lanes = builtin.fields["UnMaskedPolicyScheme"] == "HasPassthruOperand"
    for passthru in (keeps_lanes, not keeps_lanes):
        given = [*[result] * passthru, *arguments]
        if not intrinsic.params or len(given) > len(intrinsic.params):
            continue
        pairs = list(zip(intrinsic.params, given, strict=False))
        pairs += [(descriptor, result) for descriptor in intrinsic.results[:1]]
        bound = {each.slot: type for each, type in pairs if each.relation == "same"}
        overload = tuple(
            bound.get(slot, base.with_elem("i1") if kind == "vector" else _XLEN)
            for slot, kind in enumerate(intrinsic.slots)
        )
        unbound = [k for slot, k in enumerate(intrinsic.slots) if slot not in bound]
        length = intrinsic.params[_length_at(intrinsic)].resolve(overload)
        if (
            all(descriptor.resolve(overload) == type for descriptor, type in pairs)
            and all(map(fits, intrinsic.slots, overload))
            and "any" not in unbound
            and unbound.count("vector") <= builtin.masked
            and (length == _XLEN or builtin.fields["HasVL"] == "0")
        ):
            return overload
    return None


def _as_bytes(type: Type) -> Type:
    """LLVM types a tuple by its size alone."""
    if not type.fields:
        return type
    return type._replace(elem="i8", lanes=type._replace(fields=0).bits // 8)


def _length_at(intrinsic: Intrinsic) -> int:
    """Where the vector length is: it is the last operand."""
    return max(set(range(len(intrinsic.params))) - set(intrinsic.immediates), default=0)


def _rounds(intrinsic: Intrinsic) -> bool:
    at, params = _length_at(intrinsic), intrinsic.params
    return at - 1 in intrinsic.immediates and params[at - 1] == params[at]


def _type_needs(type: Type) -> Iterator[str]:
    if type.lanes:
        yield "zve64x" if type.lanes == 1 else "zve32x"
        if type.elem in _ELEMENT_NEEDS:
            yield _ELEMENT_NEEDS[type.elem]


def _ranges(
    intrinsic: Intrinsic, types: Types, rounds_floats: bool, widths: Values
) -> dict[int, Values | None]:
    """The rounding mode precedes the length. The policy and a tuple's width follow it."""
    length = _length_at(intrinsic)
    ranges = {at: _POLICIES for at in intrinsic.immediates if at > length}
    if any(type.fields for type in types):
        ranges[max(ranges)] = widths
    if _rounds(intrinsic):
        modes = _FLOAT_ROUNDINGS if rounds_floats else _FIXED_POINT_ROUNDINGS
        ranges[length - 1] = modes
    return ranges
