"""A default value, from the C++ that TableGen holds for it."""

from __future__ import annotations

import math
import re

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.cpp import Node
from odsgen.generator.importers.tablegen.enums import EnumUse
from odsgen.generator.importers.tablegen.vocabulary import INTEGERS, case_of, case_text

_TRUTH = {"true": True, "false": False, "1": True, "0": False}
_WRAPPERS = ("static_cast", "ArrayRef", "APFloat", "StringRef", *INTEGERS)
_CONTEXT = r"\$_ctxt|getContext\(\)"


def default_of(node: Node, kind: str, enum: EnumUse | None) -> str | None:
    """Its spelling in `.ods`, if it is a constant."""
    node = _unwrapped(node)
    is_empty = _is_empty(node, enum)
    if enum is not None:
        return _case(enum, 0 if is_empty else _bits(node, enum))
    if items := re.fullmatch(r"(?:array|list)\((.*)\)", kind):
        if not isinstance(node, cpp.InitializerList):
            return None
        found = [default_of(child, items[1], None) for child in node.items]
        return None if None in found else f"[{', '.join(map(str, found))}]"
    if kind in ("bool", "i1"):
        truth = False if is_empty else _TRUTH.get(node.text)
        if truth is None:
            return None
        return str(int(truth) if kind == "i1" else truth).lower()
    if re.fullmatch(r"[su]?i\d+|index|b?f\d+", kind):
        return "0" if is_empty else _number(node, kind)
    if kind == "string" and isinstance(node, cpp.String):
        return node.quoted
    return None


def _is_empty(node: Node, enum: EnumUse | None) -> bool:
    """`{}`, or a number or an enum that is constructed from nothing."""
    match node:
        case cpp.InitializerList(()):
            return True
        case cpp.Call(cpp.Name(name=name) | cpp.Member(name=name), ()):
            is_enum = enum is not None and name.endswith(enum.info["className"])
            return is_enum or name in (*INTEGERS, "bool", "float", "double")
    return False


def _unwrapped(node: Node) -> Node:
    """Without the casts and constructors around the value."""
    match node:
        case cpp.Call(cpp.Name(name), arguments):
            given = [a for a in arguments if not re.search(_CONTEXT, a.text)]
            if len(given) == 1 and (name in _WRAPPERS or name.endswith("Attr::get")):
                return _unwrapped(given[0])
    return node


def _number(node: Node, kind: str) -> str | None:
    match node:
        case cpp.Number(digits):
            sign = ""
        case cpp.Operator("-", (cpp.Number(digits),)):
            sign = "-"
        case _:
            return None
    is_hex = "x" in digits
    if "f" in kind and not is_hex:
        return None if math.isinf(value := float(digits)) else f"{sign}{value!r}"
    if not is_hex and not digits.isdigit():
        return None
    if sign and kind.startswith("ui"):
        return str(-int(digits, 16 if is_hex else 10) % (1 << int(kind[2:])))
    return sign + digits


def _bits(node: Node, enum: EnumUse) -> int | None:
    match node:
        case cpp.Operator("|", operands):
            left, right = (_bits(operand, enum) for operand in operands)
            return None if left is None or right is None else left | right
        case cpp.Number(digits) if digits.isdigit():
            return int(digits)
    symbol = node.text.rpartition(":")[2]
    cases = enum.info["enumerants"]
    return next((case["value"] for case in cases if case["symbol"] == symbol), None)


def _case(enum: EnumUse, value: int | None) -> str | None:
    cases = {case["value"]: case["str"] for case in reversed(enum.info["enumerants"])}
    if value in cases:
        name = cases[value]
        return name if case_text(name) == name else str(case_of(enum.name, name))
    if value is None or not enum.info.isa("BitEnumBase"):
        return None
    bits = [bit for bit in reversed(cases) if bit.bit_count() == 1 and bit & value]
    return " | ".join(str(case_of(enum.name, cases[bit])) for bit in bits) or "none"
