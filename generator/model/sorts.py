"""The types of expressions. They are called sorts, because "type" means the IR's."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

_Data = Literal["any", "bool", "int", "float", "string", "enum", "list", "map"]
_OfTheIR = Literal["type", "attribute", "value", "op", "region", "block", "rewriter"]
SortName = Literal[_Data, _OfTheIR, "set", "choices", "needs"]


@frozen(cache_hash=True)
class Home:
    """A dialect or a library: what becomes one generated module."""

    name: str
    is_builtin: bool
    package: str = ""
    """The Python package that has its module, where that is installed."""


@frozen(cache_hash=True)
class Ref:
    """A definition, by its name in its generated module."""

    home: Home
    name: str


@frozen(cache_hash=True)
class Sort:
    name: SortName
    item: Sort | None = None
    """Of a list, or of a range."""
    about: Ref | None = None
    """The enum of a case, or the dialect's type or attribute where it is known."""

    @property
    def element(self) -> Sort:
        """The item of a list or a range; anything else is its own."""
        return self.item or self

    def __str__(self) -> str:
        if self.name == "enum" and self.about:
            return f"a case of {self.about.name}"
        if self.name == "list" and self.item and self.item != ANY:
            return f"a list, each item {self.item}"
        return _WORDS.get(self.name, f"a {self.name}")


_WORDS = {
    "any": "anything",
    "attribute": "an attribute",
    "bool": "true or false",
    "choices": "a range",
    "enum": "an enum's case",
    "int": "an integer",
    "needs": "a feature",
    "op": "an op",
    "set": "a set of types",
    "value": "an SSA value",
}

ANY = Sort("any")
ATTRIBUTE = Sort("attribute")
BLOCK = Sort("block")
UNIT = Sort("bool")
"""Equal to `BOOL`, but told from it by `is`: a unit attribute is false where absent."""
BOOL = Sort("bool")
CHOICES = Sort("choices")
ENUM = Sort("enum")
FLOAT = Sort("float")
INT = Sort("int")
MAP = Sort("map")
NEEDS = Sort("needs")
OP = Sort("op")
REGION = Sort("region")
REWRITER = Sort("rewriter")
SET = Sort("set")
STRING = Sort("string")
TYPE = Sort("type")
VALUE = Sort("value")


def list_of(item: Sort) -> Sort:
    return Sort("list", item)


def with_arity(item: Sort, arity: str) -> Sort:
    return list_of(item) if arity == "..." else item


LIST = list_of(ANY)
INTS = list_of(INT)
TYPES = list_of(TYPE)
VALUES = list_of(VALUE)
YIELDED = list_of(VALUE)
"""Equal to `VALUES`, but told from it by `is`: these may stand for one value, as an op may."""

_WIDENINGS = {
    ("int", "float"),
    ("type", "set"),
    ("type", "attribute"),
    ("int", "choices"),
    ("float", "choices"),
    ("string", "choices"),
    ("enum", "choices"),
    ("bool", "needs"),
}


def fits(found: Sort, wanted: Sort) -> bool:
    """Whether an expression of one sort can stand where the other is wanted."""
    if found is wanted or "any" in (found.name, wanted.name):
        return True
    if found.name != wanted.name:
        return (found.name, wanted.name) in _WIDENINGS
    if found.name == "enum" and found.about and wanted.about:
        return found.about == wanted.about
    return found.item is None or wanted.item is None or fits(found.item, wanted.item)


def of_any_enum(sort: Sort) -> Sort:
    """For an op's attribute, to which a case of another enum passes by its name."""
    if sort.item:
        return Sort(sort.name, of_any_enum(sort.item))
    return ENUM if sort.name == "enum" else sort


def common(left: Sort, right: Sort) -> Sort | None:
    """The sort of what may be either, if there is one."""
    if left == right:
        return left
    if "any" in (left.name, right.name):
        return ANY
    if left.name == right.name == "list" and left.item and right.item:
        item = common(left.item, right.item)
        return item and list_of(item)
    if fits(left, right):
        return Sort(right.name)
    return Sort(left.name) if fits(right, left) else None
