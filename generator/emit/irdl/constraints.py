"""The constraints in the body of one IRDL definition."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Attr, Enum, Kind, Parametric
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Library

_MOST_CHOICES = 256
_FLOATS = """
    f16 bf16 tf32 f32 f64 f80 f128 f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN
    f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ f8E8M0FNU
"""
_TENSORS = ["tensor", "unranked_tensor"]
# By MLIR's names for its classes of types.
_EXACT_SETS = {
    "Complex": ["complex"],
    "Function": ["function"],
    "Tuple": ["tuple"],
    "Vector": ["vector"],
    "MemRef": ["memref"],
    "Tensor": _TENSORS,
    "Unranked": ["unranked_tensor", "unranked_memref"],
    "Shaped": ["vector", "memref", "unranked_memref", *_TENSORS],
}
_WIDER_SETS = {
    **{name: ["integer"] for name in ("Int", "Signed", "Unsigned")},
    **{name: ["vector"] for name in ("vectors", "vector_of")},
    "memref_of": ["memref"],
    "tensor_of": _TENSORS,
    "complex_of": ["complex"],
    "tuple_of": ["tuple"],
    "like": ["vector", *_TENSORS],
}
# For each kind of attribute: its class, and whether that is all that the kind asks.
_CLASSES = {
    "STRING": ("string", True),
    "SYMBOL_NAME": ("string", True),
    "SYMBOL": ("symbol_ref", True),
    "FLAT_SYMBOL": ("symbol_ref", False),
    "DICTIONARY": ("dictionary", True),
    "AFFINE_MAP": ("affine_map", True),
    "AFFINE_SET": ("integer_set", True),
    "ANY_INTEGER": ("integer", True),
    "ANY_FLOAT": ("float", True),
}
_ANY = "irdl.any"
_OF_A_DIALECT = re.compile(r"[!#](?!llvm\.)\w+\.")


def is_valid_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*_?", name))


def can_define(parametric: Parametric) -> bool:
    return all(map(is_valid_name, parametric.name.split(".", 1)))


def symbol(name: str) -> str:
    return f'@"{name}"' if name[0].isdigit() else f"@{name}"


class Definition(NamedTuple):
    """An op, a type or an attribute, as the template takes it."""

    keyword: str
    name: str
    doc: str
    constraints: Sequence[str]
    """The first is `%0`."""
    parts: Mapping[str, Sequence[tuple[str, str]]]
    """The label and the constraint of each of its `operands`, `parameters` and so on."""
    attributes: Sequence[tuple[str, str]] = ()


class Body:
    """IRDL binds a constraint to the first type that meets it, so only equal types share one."""

    def __init__(self, library: Library, defined: dict[str, Parametric]) -> None:
        self._library = library
        self._defined = defined
        self.constraints: list[str] = []
        self.dialects: set[str] = set()
        """Those whose types or attributes it names."""
        self.is_exact = True
        """Cleared when a constraint lets more through than it should."""

    def add(self, operation: str) -> str:
        self.constraints.append(operation)
        return f"%{len(self.constraints) - 1}"

    def any_of(self, choices: Iterable[str]) -> str:
        unique = list(dict.fromkeys(choices))
        if _ANY in unique or len(unique) == 1:
            return self.add(_ANY if _ANY in unique else unique[0])
        return self.add(f"irdl.any_of({', '.join(map(self.add, unique))})")

    def _wider(self, choices: list[str]) -> list[str]:
        self.is_exact = False
        return choices

    def _instances(self, name: str) -> list[str]:
        """`name` starts with `!` or `#`."""
        if name not in self._defined:
            return self._wider([_ANY])
        dialect, _, short = name[1:].partition(".")
        self.dialects.add(dialect)
        return [f"irdl.base {symbol(dialect)}::{symbol(short)}"]

    def literal(self, text: str) -> list[str]:
        """While IRDL is being read, the types that it defines cannot be."""
        if not _OF_A_DIALECT.search(text):
            return [f"irdl.is {text}"]
        name = text.partition("<")[0]
        found = self._instances(name)
        is_only = name in self._defined and not self._defined[name].parameters
        return found if is_only else self._wider(found)

    def types(self, expr: Expr) -> list[str]:
        """The choices for a type, or for a set of them."""
        match expr:
            case ex.Literal(text):
                return self.literal(text)
            case ex.Known("Any"):
                return [_ANY]
            case ex.Known("Float"):
                return [f"irdl.is {name}" for name in _FLOATS.split()]
            case ex.Builtin("union", parts):
                return [choice for part in parts for choice in self.types(part)]
            case ex.Builtin("family", (ex.Constant(str(name)), *_)):
                return self._instances(f"!{name}")
            case ex.Builtin("like", (inner, *_)):
                return self._wider(_bases(_WIDER_SETS["like"]) + self.types(inner))
            case ex.Where(among=among):
                return self._wider(self.types(among))
            case ex.Known(name) | ex.Builtin(name) if name in _EXACT_SETS:
                return _bases(_EXACT_SETS[name])
            case ex.Known(name) | ex.Builtin(name) if name in _WIDER_SETS:
                return self._wider(_bases(_WIDER_SETS[name]))
        return self._wider([_ANY])

    def attribute(self, attr: Attr, is_parameter: bool) -> list[str]:
        """A parameter's number is read without its type, and so gets 64 bits."""
        kind = attr.kind
        is_integer = kind.form == "number" and kind.sort.name == "int"
        if is_integer and isinstance(kind.value, ex.Literal) and attr.allowed:
            type = "i64" if is_parameter else kind.value.text
            if numbers := _numbers(attr.allowed):
                return [f"irdl.is {n} : {type}" for n in numbers if _fits(n, type)]
        found = self._of_kind(kind, is_parameter)
        return self._wider(found) if attr.allowed or attr.generic else found

    def _of_kind(self, kind: Kind, is_parameter: bool) -> list[str]:
        if kind.form in _CLASSES:
            name, is_all = _CLASSES[kind.form]
            found = [f'irdl.base "#builtin.{name}"']
            return found if is_all else self._wider(found)
        if kind.form == "number":
            name = "integer" if kind.sort.name == "int" else "float"
            return self._wider([f'irdl.base "#builtin.{name}"'])
        if kind.choices:
            return [
                c for each in kind.choices for c in self._of_kind(each, is_parameter)
            ]
        if kind.form == "BOOL":
            return ["irdl.is true", "irdl.is false"]
        if kind.form == "type" and kind.value and kind.value != ex.ANY_TYPE:
            return self.types(kind.value)
        owner = kind.sort.about and self._library.definitions[kind.sort.about]
        if kind.form == "dialect" and isinstance(owner, Parametric):
            return self._instances(f"#{owner.name}")
        if kind.form == "enum" and isinstance(owner, Enum) and not is_parameter:
            if owner.storage[0] != "#" and (values := _values(owner)):
                return [f"irdl.is {value} : {owner.storage}" for value in values]
        return [_ANY] if kind.form == "ATTRIBUTE" else self._wider([_ANY])


def _bases(classes: Iterable[str]) -> list[str]:
    return [f'irdl.base "!builtin.{name}"' for name in classes]


def _fits(number: int, type: str) -> bool:
    width = 64 if type == "index" else int(type.lstrip("sui"))
    least = 0 if type[0] == "u" else -(1 << width - 1)
    return least <= number < 1 << width - (type[0] == "s" or type == "index")


def _values(enum: Enum) -> list[int]:
    values = {0} if enum.is_flags else set()
    for case in enum.cases:
        values |= {case.value | v for v in values} if enum.is_flags else {case.value}
        if len(values) > _MOST_CHOICES:
            return []
    return sorted(values)


def _numbers(allowed: Expr) -> list[int]:
    """Of a range that is short, and written in plain numbers. Else empty."""
    match allowed:
        case ex.Constant(int(number)):
            return [number]
        case ex.Builtin("between", (ex.Constant(int(low)), ex.Constant(int(high)))):
            return list(range(low, high + 1)) if high - low < _MOST_CHOICES else []
        case ex.Builtin("either", items) | ex.List(items):
            parts = list(map(_numbers, items))
            return [number for part in parts for number in part] if all(parts) else []
    return []
