"""A default value, from the C++ that TableGen holds for it."""

from __future__ import annotations

import math
import re

from odsgen.generator.importers.tablegen.cpp import Node
from odsgen.generator.importers.tablegen.enums import EnumUse
from odsgen.generator.importers.tablegen.vocabulary import INTEGERS, case_of, case_text


def default_of(node: Node, kind: str, enum: EnumUse | None) -> str | None:
    """Its spelling in `.ods`, if it is a constant."""
    node = _unwrapped(node)
    is_empty = _is_empty(node, enum)
    if enum is not None:
        return _case(enum, 0 if is_empty else _bits(node, enum))
    if items := re.fullmatch(r"(?:array|list)\((.*)\)", kind):
        if node.kind != "list":
            return None
        found = [default_of(child, items[1], None) for child in node.children]
        return None if None in found else f"[{', '.join(map(str, found))}]"
    if kind in ("bool", "i1"):
        truth = False if is_empty else _TRUTH.get(node.text)
        return (
            None
            if truth is None
            else str(int(truth) if kind == "i1" else truth).lower()
        )
    if re.fullmatch(r"[su]?i\d+|index|b?f\d+", kind):
        return "0" if is_empty else _number(node, kind)
    if kind == "string" and node.kind == "string":
        return node.value
    return None


_TRUTH = {"true": True, "false": False, "1": True, "0": False}


def _is_empty(node: Node, enum: EnumUse | None) -> bool:
    """`{}`, or a number or an enum that is constructed from nothing."""
    if node.kind != "call" or len(node.children) > 1:
        return node.kind == "list" and not node.children
    name = node.children[0].value
    is_enum = enum is not None and name.endswith(enum.info["className"])
    return is_enum or name in (*INTEGERS, "bool", "float", "double")


def _unwrapped(node: Node) -> Node:
    """Without the casts and constructors around the value."""
    if node.kind != "call":
        return node
    function, *arguments = node.children
    given = [a for a in arguments if not re.search(r"\$_ctxt|getContext\(\)", a.text)]
    wraps = function.value in (
        "static_cast",
        "ArrayRef",
        "APFloat",
        "StringRef",
        *INTEGERS,
    )
    if len(given) == 1 and (wraps or function.value.endswith("Attr::get")):
        return _unwrapped(given[0])
    return node


def _number(node: Node, kind: str) -> str | None:
    sign = (
        "-"
        if (node.kind, node.value, len(node.children)) == ("operator", "-", 1)
        else ""
    )
    digits = node.children[0] if sign else node
    if digits.kind != "number":
        return None
    is_hex = "x" in digits.value
    if "f" in kind and not is_hex:
        return None if math.isinf(value := float(digits.value)) else f"{sign}{value!r}"
    if not is_hex and not digits.value.isdigit():
        return None
    if sign and kind.startswith("ui"):
        return str(-int(digits.value, 16 if is_hex else 10) % (1 << int(kind[2:])))
    return sign + digits.value


def _bits(node: Node, enum: EnumUse) -> int | None:
    if (node.kind, node.value) == ("operator", "|"):
        left, right = (_bits(child, enum) for child in node.children)
        return None if left is None or right is None else left | right
    if node.kind == "number" and node.value.isdigit():
        return int(node.value)
    symbol = node.text.rpartition(":")[2]
    cases = enum.info["enumerants"]
    return next((case["value"] for case in cases if case["symbol"] == symbol), None)


def _case(enum: EnumUse, value: int | None) -> str | None:
    cases = {case["value"]: case["str"] for case in reversed(enum.info["enumerants"])}
    if value in cases:
        return (
            case_text(cases[value])
            if case_text(cases[value]) == cases[value]
            else str(case_of(enum.name, cases[value]))
        )
    if value is None or not enum.info.isa("BitEnumBase"):
        return None
    names = [
        name for bit, name in cases.items() if bit.bit_count() == 1 and bit & value
    ]
    return (
        " | ".join(str(case_of(enum.name, name)) for name in reversed(names)) or "none"
    )
