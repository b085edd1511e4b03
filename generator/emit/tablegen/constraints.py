"""The ODS constraints of operands, results and attributes.

Where ODS has none that is exact, the constraint is wider, and the verifier does the rest.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from odsgen.generator.emit.tablegen import spelling
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.spelling import boolean, cpp_string, td_string
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Attr, Enum, Kind, Op, Slot
from odsgen.generator.model.expressions import Expr

_MOST_CHOICES = 16
_INTEGERS = [f"{sign}i{bits}" for sign in ("", "s", "u") for bits in (1, 8, 16, 32, 64)]
_NUMBERS = [*_INTEGERS, "i128", "f16", "bf16", "f32", "f64", "f80", "f128"]
_SCALARS = {name: name.upper() for name in _NUMBERS} | {"index": "Index"}
_SETS = {
    "Any": "AnyType",
    "Int": "AnySignlessInteger",
    "Signed": "AnySignedInteger",
    "Unsigned": "AnyUnsignedInteger",
    "Float": "AnyFloat",
    "Complex": "AnyComplex",
    "Function": "FunctionType",
    "Tuple": "AnyTuple",
    "Vector": "AnyVectorOfAnyRank",
    "MemRef": "AnyMemRef",
    "Tensor": "AnyTensor",
    "Shaped": "AnyShaped",
}
_CONTAINERS = {
    "vector_of": "VectorOfAnyRankOf",
    "memref_of": "MemRefOf",
    "tensor_of": "TensorOf",
}
# For each kind that ODS has: its constraint, and the C++ class that holds it.
_KINDS = {
    "ATTRIBUTE": ("AnyAttr", "Attribute"),
    "BOOL": ("BoolAttr", "BoolAttr"),
    "UNIT": ("UnitAttr", "UnitAttr"),
    "STRING": ("StrAttr", "StringAttr"),
    "SYMBOL": ("SymbolRefAttr", "SymbolRefAttr"),
    "SYMBOL_NAME": ("SymbolNameAttr", "StringAttr"),
    "FLAT_SYMBOL": ("FlatSymbolRefAttr", "FlatSymbolRefAttr"),
    "AFFINE_MAP": ("AffineMapAttr", "AffineMapAttr"),
    "DICTIONARY": ("DictionaryAttr", "DictionaryAttr"),
    "TYPED": ("TypedAttrInterface", "TypedAttr"),
    "type": ("TypeAttr", "TypeAttr"),
    "DIMS": ("DenseI64ArrayAttr", "DenseI64ArrayAttr"),
}
_DENSE = ("i8", "i16", "i32", "i64", "f32", "f64")


class TypeConstraint(NamedTuple):
    text: str
    is_buildable: bool = False
    is_own_class: bool = False
    """Whether ODS knows it for one of the dialect's types, and so leaves out its name."""


def slot_constraint(
    dialect: Dialect, op: Op, slot: Slot, is_raw: bool
) -> TypeConstraint:
    generics = {generic.name: generic for generic in op.generics}
    generic = generics.get(slot.generic or "")
    words = " ".join((generic.text if generic else slot.type_span.text).split())
    table = (is_raw and op.llvm_table) or op.table
    found: TypeConstraint | None = None
    if op.has("Dual"):
        words += ", or its LLVM form"
    elif op.has("Unrollable") and not is_raw:
        words += ", with any leading dimensions"
    elif table and slot.name in table.columns:
        cells = list(dict.fromkeys(table.column(slot.name)))[: _MOST_CHOICES + 1]
        found = _any_of([_literal(dialect, cell) for cell in cells])
    elif is_raw:
        words = f"the LLVM form of {words}"
    else:
        found = _set(dialect, generic.bound if generic else slot.type)
    summary = spelling.constraint_summary(words)
    return found or TypeConstraint(f"Odsgen_Verified<{summary}>")


def _any_of(parts: list[TypeConstraint | None]) -> TypeConstraint | None:
    texts = [part.text for part in parts if part]
    if len(texts) < len(parts) or len(parts) > _MOST_CHOICES:
        return None
    return TypeConstraint(f"AnyTypeOf<[{', '.join(texts)}]>") if parts[1:] else parts[0]


def _own_class(dialect: Dialect, name: str) -> TypeConstraint | None:
    for each in dialect.module.parametrics:
        if each.is_type and each.name == name:
            record = dialect.record_name(each.ref.name)
            return TypeConstraint(record, not each.parameters, is_own_class=True)
    return None


def _literal(dialect: Dialect, text: str) -> TypeConstraint | None:
    if text in _SCALARS:
        return TypeConstraint(_SCALARS[text], True)
    vector = re.fullmatch(r"vector<((?:(?:\d+|\[\d+\])x)+)(\w+)>", text)
    if vector and vector[2] in _SCALARS:
        dims = vector[1].split("x")[:-1]
        sizes = ", ".join(dim.strip("[]") for dim in dims)
        flags = ", ".join(boolean(dim[0] == "[") for dim in dims)
        parts = f"{td_string(text)}, [{sizes}], {_SCALARS[vector[2]]}, [{flags}]"
        return TypeConstraint(f"Odsgen_Vector<{parts}>", True)
    return _own_class(dialect, text[1:].partition("<")[0])


def _set(dialect: Dialect, expr: Expr) -> TypeConstraint | None:
    match expr:
        case ex.Literal(text):
            return _literal(dialect, text)
        case ex.Known(name) if name in _SETS:
            return TypeConstraint(_SETS[name])
        case ex.Builtin("union", parts):
            return _any_of([_set(dialect, part) for part in parts])
        case ex.Builtin(name, (elements,)) if name in _CONTAINERS:
            inner = _set(dialect, elements)
            return inner and TypeConstraint(f"{_CONTAINERS[name]}<[{inner.text}]>")
    if expr.sort.name in ("type", "set") and dialect.owns(expr.sort.about):
        return _own_class(dialect, dialect.definition(expr.sort.about).name)
    return None


class AttrConstraint(NamedTuple):
    text: str
    storage: str
    """The C++ class."""
    prints_alike: bool = True
    """Whether `$name` means in ODS what it means in `.ods`."""


def _number_text(kind: Kind) -> str:
    is_number = kind.form == "number"
    return kind.value.text if is_number and isinstance(kind.value, ex.Literal) else ""


def _of_kind(dialect: Dialect, kind: Kind) -> AttrConstraint | None:
    if kind.form in _KINDS:
        text, storage = _KINDS[kind.form]
        is_plain = kind.form not in ("DIMS", "AFFINE_MAP", "DICTIONARY", "TYPED")
        return AttrConstraint(text, f"::mlir::{storage}", is_plain)
    if (number := _number_text(kind)) in _SCALARS:
        if number in ("f32", "f64"):
            return AttrConstraint(f"{_SCALARS[number]}Attr", "::mlir::FloatAttr")
        if "f" not in number and number != "i128":
            return AttrConstraint(f"{_SCALARS[number]}Attr", "::mlir::IntegerAttr")
    if kind.form == "array" and kind.item and _number_text(kind.item) in _DENSE:
        name = f"Dense{_number_text(kind.item).upper()}ArrayAttr"
        return AttrConstraint(name, f"::mlir::{name}", "I" in name)
    if kind.form not in ("enum", "dialect") or not dialect.owns(kind.sort.about):
        return None
    owner = dialect.definition(kind.sort.about)
    if not isinstance(owner, Enum):
        name = record = owner.ref.name
    elif dialect.enum_class(owner):
        name = record = dialect.class_for(owner.ref, "Attr")
    else:
        return None
    is_plain = isinstance(owner, Enum) or not owner.has("Typed")
    if isinstance(owner, Enum) and not owner.is_attribute:
        record = dialect.class_for(owner.ref)
        is_plain = not (owner.is_flags or owner.is_quoted) and has_plain_cases(owner)
    storage = f"{dialect.namespace}::{name}"
    return AttrConstraint(dialect.record_name(record), storage, is_plain)


@lru_cache(maxsize=64)
def has_plain_cases(enum: Enum) -> bool:
    return all(re.fullmatch(r"[A-Za-z_]\w*", c.name, re.ASCII) for c in enum.cases)


@lru_cache(maxsize=64)
def case_names(enum: Enum) -> Mapping[str, str]:
    """In C++, by their names in the definition."""
    names, taken = {}, set[str]()
    for case in enum.cases:
        names[case.name] = spelling.identifier(case.name, taken)
        taken.add(names[case.name])
    return names


def _plain_default(dialect: Dialect, attr: Attr) -> str | None:
    """In C++, where ODS can build the attribute from that."""
    match attr.default, attr.kind.form:
        case ex.EnumCase(ref, name), _ if ref == attr.kind.sort.about:
            enum = dialect.definition(ref)
            owner = dialect.enum_class(enum)
            if name:
                return f"{owner}::{case_names(enum)[name]}"
            return f"static_cast<{owner}>(0)"
        case ex.Constant(value), "BOOL":
            return boolean(value)
        case ex.Constant(str(text)), "STRING":
            return cpp_string(text)
        case ex.Constant(int(number)), _ if attr.kind.sort.name == "int":
            is_small = 0 <= number < 1 << 7 and "i1" not in attr.kind.text[-2:]
            is_wide = _number_text(attr.kind) in ("i32", "i64")
            fits = is_small or (is_wide and 0 <= number < 1 << 31)
            return str(int(number)) if fits else None
    return None


def attr_constraint(dialect: Dialect, attr: Attr, info: str) -> AttrConstraint:
    """`info` is the C++ for the attribute's description."""
    known = _of_kind(dialect, attr.kind)
    found = known or AttrConstraint(
        f"Odsgen_Attr<{td_string(info)}, {spelling.constraint_summary(attr.kind.text)}>",
        "::mlir::Attribute",
        False,
    )
    text = found.text
    if attr.default:
        default = _plain_default(dialect, attr) if known else None
        if default is None:
            text, default = f"Odsgen_Defaulted<{text}, {td_string(info)}>", "nullptr"
            found = found._replace(prints_alike=False)
        wrapper = f"DefaultValued{'Optional' * attr.is_optional}Attr"
        text = f"{wrapper}<{text}, {td_string(default)}>"
    elif attr.is_optional and attr.kind.form != "UNIT":
        text = f"OptionalAttr<{text}>"
    return found._replace(text=text)
