"""The kinds of attribute: how each is stored, read from Python, parsed and printed."""

from __future__ import annotations

from contextlib import suppress
from itertools import chain
from math import isfinite
from typing import TYPE_CHECKING, Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.attributes.float_text import float_text
from odsgen.generator.runtime.attributes.verbatim import Verbatim, VerbatimElements
from odsgen.generator.runtime.expressions.constants import make_attribute
from odsgen.generator.runtime.expressions.functions import Choices
from odsgen.generator.runtime.ir.xdsl_internals import parse_optional_symbol_ref
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.types import type_sets

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer


class Kind:
    """Any attribute at all. Subclasses narrow it."""

    description = "an attribute"
    start = ""
    """What its text starts with, as a class of tokens; empty where that may be anything."""
    classes: tuple[type, ...] = (object,)

    def holds(self, attribute: Attribute) -> bool:
        return isinstance(attribute, self.classes)

    def read(self, attribute: Any) -> Any:
        """The Python value of an attribute that it holds."""
        return attribute

    def store(self, value: Any) -> Attribute:
        """The attribute for a Python value. Raises TypeError or ValueError."""
        raise TypeError

    def parse(self, parser: AttrParser) -> Attribute | None:
        """As a format spells it; None, with nothing consumed, where it is not next."""
        return parser.parse_optional_attribute()

    def print(self, printer: Printer, attribute: Any) -> None:
        printer.print_attribute(attribute)

    def explain_mismatch(self, parser: AttrParser) -> None:
        """Where `parse` found nothing, it may raise a better error than "expected"."""

    def integer_type(self) -> Attribute | None:
        """For an enum, the type that holds the number of a case."""
        return None

    def wrap(self, value: Any) -> Attribute:
        """`value` as an attribute, whether it is one already or a Python value."""
        return value if isinstance(value, Attribute) else self.store(value)


class Instance(Kind):
    """An attribute of one of xDSL's classes, which Python sees as it is."""

    def __init__(self, description: str, *classes: type[Attribute]) -> None:
        self.description = description
        self.classes = classes


class _Typed(Instance):
    def holds(self, attribute: Attribute) -> bool:
        is_typed = isinstance(attribute, Verbatim) and attribute.type is not None
        is_typed |= getattr(attribute, "_is_typed", False)
        return is_typed or super().holds(attribute)


class Number(Kind):
    """An integer or a float of one type."""

    start = "number"
    classes = (IntegerAttr, FloatAttr)

    def __init__(self, type: Attribute) -> None:
        self.type: Any = type
        self.description = f"an attribute of type {type}"
        self._is_float = type in type_sets.Float

    def holds(self, attribute: Any) -> bool:
        return super().holds(attribute) and attribute.type == self.type

    def read(self, attribute: Any) -> Any:
        value = attribute.value.data
        return abs(value) if self.type == builtin.i1 else value

    def store(self, value: Any) -> Attribute:
        if self._is_float:
            number = value if isinstance(value, float) else value.__float__()
            return make_attribute(number, self.type)
        try:
            return IntegerAttr(int(value.__index__()), self.type)
        except (AttributeError, VerifyException):
            raise ValueError from None

    def parse(self, parser: AttrParser) -> Attribute | None:
        start = parser.pos
        value = parser.parse_optional_number(allow_boolean=self.type == builtin.i1)
        if value is None:
            return None
        word = parser.lexer.input.content[start : parser.pos].lstrip("- ")
        try:
            if self._is_float and word.startswith("0x"):
                value = self._float_of_bits(int(value))
            return self.store(value)
        except (ValueError, OverflowError):
            shown = f"{value:#x}" if word.startswith("0x") else value
            parser.raise_error(f"{shown} is not a value of {self.type}", start)

    def _float_of_bits(self, bits: int) -> float:
        if bits >> self.type.bitwidth:
            raise ValueError
        return dense.number_of(bits, self.type)

    def print(self, printer: Printer, attribute: Any) -> None:
        if self._is_float:
            printer.print_string(float_text(attribute.value.data, self.type))
        else:
            printer.print_int(attribute.value.data, self.type)

    def is_among(self, value: Any, allowed: Any) -> bool:
        if value in allowed:
            return True
        if not self._is_float:
            # A signless integer is also its unsigned reading: `200 : i8` is stored as -56.
            width = getattr(self.type, "bitwidth", 0)
            return bool(width) and value < 0 and value + (1 << width) in allowed
        # A bound is stored as a value would be: no f32 is exactly 0.1.
        ends = chain(*allowed.ranges) if isinstance(allowed, Choices) else allowed
        return isfinite(value) and any(self.read(self.store(e)) == value for e in ends)


class _Bool(Number):
    def read(self, attribute: Any) -> bool:
        return bool(attribute.value.data)


class _Unit(Kind):
    description = "a unit attribute"
    classes = (builtin.UnitAttr,)

    def read(self, attribute: Any) -> bool:
        return True

    def store(self, value: Any) -> Attribute:
        return builtin.UnitAttr()

    def parse(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_unit_attr()


class _String(Kind):
    description = "a string"
    start = "string"
    classes = (StringAttr,)

    def read(self, attribute: Any) -> Any:
        return attribute.data

    def store(self, value: Any) -> Attribute:
        if not isinstance(value, str):
            raise TypeError
        return StringAttr(value)

    def parse(self, parser: AttrParser) -> Attribute | None:
        text = parser.parse_optional_str_literal()
        if text is None and (data := parser.parse_optional_bytes_literal()) is not None:
            text = data.decode()
        return None if text is None else StringAttr(text)


class _SymbolName(_String):
    start = "@"

    def parse(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_symbol_name()

    def print(self, printer: Printer, attribute: Any) -> None:
        printer.print_symbol_name(attribute)


class _Symbol(Kind):
    description = "a symbol, such as @name"
    start = "@"
    classes = (SymbolRefAttr,)

    def read(self, attribute: Any) -> str:
        parts = (attribute.root_reference, *attribute.nested_references)
        return "::@".join(part.data for part in parts)

    def store(self, value: Any) -> Attribute:
        root, *nested = str.split(value, "::@")
        return SymbolRefAttr(root, nested)

    def parse(self, parser: AttrParser) -> Attribute | None:
        return parse_optional_symbol_ref(parser)


class _FlatSymbol(_Symbol):
    description = "a symbol without `::`"

    def holds(self, attribute: Any) -> bool:
        return super().holds(attribute) and not attribute.nested_references.data


class OfType(Kind):
    """A type, out of a set."""

    start = "type"

    def __init__(self, allowed: type_sets.TypeSet | Attribute = type_sets.Any) -> None:
        self._allowed = allowed
        is_any = allowed is type_sets.Any
        self.description = "a type" if is_any else f"a type of {allowed}"

    def holds(self, attribute: Attribute) -> bool:
        return attribute in type_sets.Any and type_sets.isa(attribute, self._allowed)

    def parse(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_type()


class OneOf(Kind):
    """A union. Its value is the attribute itself, so that nothing of it is lost."""

    def __init__(self, *choices: Kind) -> None:
        self._choices = choices
        self.description = " or ".join(choice.description for choice in choices)

    def holds(self, attribute: Attribute) -> bool:
        return any(choice.holds(attribute) for choice in self._choices)

    def store(self, value: Any) -> Attribute:
        """By the first choice for values of its class, or else by any that takes it."""
        found = []
        for choice in self._choices:
            if choice is UNIT and value is not True:
                continue
            with suppress(*UNDEFINED):
                found.append(stored := choice.store(value))
                if type(choice.read(stored)) is type(value):
                    return stored
        return found[0] if found else super().store(value)


def is_kind(attribute: Any, kind: Kind) -> bool:
    return isinstance(attribute, Attribute) and kind.holds(attribute)


def as_kind(attribute: Any, kind: Kind) -> Any:
    if not is_kind(attribute, kind):
        raise Unknown(f"{attribute} is not {kind.description}")
    return kind.read(attribute)


ATTRIBUTE = Kind()
BOOL = _Bool(builtin.i1)
BOOL.description = "true or false"
UNIT = _Unit()
STRING = _String()
SYMBOL = _Symbol()
FLAT_SYMBOL = _FlatSymbol()
SYMBOL_NAME = _SymbolName()
DICTIONARY = Instance("a dictionary", builtin.DictionaryAttr)
ELEMENTS = Instance(
    "dense elements", builtin.DenseIntOrFPElementsAttr, VerbatimElements
)
AFFINE_MAP = Instance("an affine map", builtin.AffineMapAttr)
AFFINE_SET = Instance("an affine set", builtin.AffineSetAttr)
ANY_INTEGER = Instance("an integer of any type", IntegerAttr)
ANY_FLOAT = Instance("a float of any type", FloatAttr)
TYPED = _Typed(
    "a number or dense elements",
    IntegerAttr,
    FloatAttr,
    builtin.DenseIntOrFPElementsAttr,
)
