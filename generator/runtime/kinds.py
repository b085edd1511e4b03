"""The kinds of attribute: how each is stored, read from Python, parsed and printed."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    DenseArrayBase,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
)
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime import type_functions as types
from odsgen.generator.runtime import type_sets

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer


class Kind:
    """Any attribute at all. Subclasses narrow it."""

    description = "an attribute"
    start = ""
    """What its text starts with, as a class of tokens; empty where that may be anything."""

    def holds(self, attribute: Attribute) -> bool:
        return True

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

    def wrap(self, value: Any) -> Attribute:
        """`value` as an attribute, whether it is one already or a Python value."""
        return value if isinstance(value, Attribute) else self.store(value)


class Instance(Kind):
    """An attribute of one of xDSL's classes, which Python sees as it is."""

    def __init__(self, description: str, *classes: type[Attribute]) -> None:
        self.description = description
        self._classes = classes

    def holds(self, attribute: Attribute) -> bool:
        return isinstance(attribute, self._classes)


class Number(Kind):
    """An integer or a float of one type."""

    start = "number"

    def __init__(self, type: Attribute) -> None:
        self.type: Any = type
        self.description = f"an attribute of type {type}"
        self._is_float = type in type_sets.Float

    def holds(self, attribute: Attribute) -> bool:
        return (
            isinstance(attribute, IntegerAttr | FloatAttr)
            and attribute.type == self.type
        )

    def read(self, attribute: Any) -> Any:
        value = attribute.value.data
        return abs(value) if self.type == builtin.i1 else value

    def store(self, value: Any) -> Attribute:
        if self._is_float:
            return FloatAttr(float(value + 0), self.type)
        try:
            return IntegerAttr(int(value.__index__()), self.type)
        except (AttributeError, VerifyException):
            raise ValueError from None

    def parse(self, parser: AttrParser) -> Attribute | None:
        start, word = parser.pos, parser._current_token.text
        value = parser.parse_optional_number(allow_boolean=self.type == builtin.i1)
        if value is None:
            return None
        if (
            self._is_float
            and word.startswith("0x")
            and not int(value) >> self.type.bitwidth
        ):
            data = int(value).to_bytes(self.type.compile_time_size, "little")
            value = next(self.type.iter_unpack(data))
        try:
            return self.store(value)
        except (ValueError, OverflowError):
            parser.raise_error(f"{value} is not a value of {self.type}", start)

    def print(self, printer: Printer, attribute: Any) -> None:
        show = printer.print_float if self._is_float else printer.print_int
        show(attribute.value.data, self.type)


class _Bool(Number):
    def read(self, attribute: Any) -> bool:
        return bool(attribute.value.data)


class _Unit(Kind):
    description = "a unit attribute"

    def holds(self, attribute: Attribute) -> bool:
        return isinstance(attribute, builtin.UnitAttr)

    def read(self, attribute: Any) -> bool:
        return True

    def store(self, value: Any) -> Attribute:
        return builtin.UnitAttr()

    def parse(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_unit_attr()


class _String(Kind):
    description = "a string"
    start = "string"

    def holds(self, attribute: Attribute) -> bool:
        return isinstance(attribute, StringAttr)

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

    def holds(self, attribute: Attribute) -> bool:
        return isinstance(attribute, SymbolRefAttr)

    def read(self, attribute: Any) -> str:
        parts = (attribute.root_reference, *attribute.nested_references)
        return "::@".join(part.data for part in parts)

    def store(self, value: Any) -> Attribute:
        root, *nested = str.split(value, "::@")
        return SymbolRefAttr(root, nested)

    def parse(self, parser: AttrParser) -> Attribute | None:
        return parser._parse_optional_symref_attr()


class _FlatSymbol(_Symbol):
    description = "a symbol without `::`"

    def holds(self, attribute: Attribute) -> bool:
        return (
            isinstance(attribute, SymbolRefAttr)
            and not attribute.nested_references.data
        )


class OfType(Kind):
    """A type, out of a set."""

    start = "type"

    def __init__(self, allowed: type_sets.TypeSet | Attribute = type_sets.Any) -> None:
        self._allowed = allowed
        self.description = "a type" + (
            "" if allowed is type_sets.Any else f" of {allowed}"
        )

    def holds(self, attribute: Attribute) -> bool:
        return attribute in type_sets.Any and type_sets.isa(attribute, self._allowed)

    def parse(self, parser: AttrParser) -> Attribute | None:
        return parser.parse_optional_type()


class Array(Kind):
    """A list: dense where the items are numbers, as in MLIR."""

    start = "["

    def __init__(self, item: Kind, dense: bool = True) -> None:
        self.item = item
        packs = isinstance(item, Number) and item.type != types.INDEX
        self._dense: Any = (
            item.type if isinstance(item, Number) and dense and packs else None
        )
        self.description = (
            f"an array<{self._dense}: ...>"
            if self._dense
            else f"a list, each item {item.description}"
        )

    def holds(self, attribute: Attribute) -> bool:
        if self._dense:
            return (
                isinstance(attribute, DenseArrayBase)
                and attribute.elt_type == self._dense
            )
        return isinstance(attribute, ArrayAttr) and all(map(self.item.holds, attribute))

    def items(self, attribute: Any) -> tuple[Attribute, ...]:
        return tuple(attribute.get_attrs() if self._dense else attribute.data)

    def read(self, attribute: Any) -> tuple[Any, ...]:
        if self._dense and self._dense != builtin.i1:
            return tuple(attribute.get_values())
        return tuple(map(self.item.read, self.items(attribute)))

    def store(self, value: Any) -> Attribute:
        items = [self.item.wrap(item) for item in value]
        if not self._dense:
            return ArrayAttr(items)
        return DenseArrayBase.from_list(self._dense, list(map(self.item.read, items)))

    def parse(self, parser: AttrParser) -> Attribute | None:
        if parser.parse_optional_punctuation("[") is None:
            return None
        items = self.parse_items(parser)
        parser.parse_punctuation("]")
        return items

    def parse_items(self, parser: AttrParser) -> Attribute:
        def parse_item() -> Attribute | None:
            typed = isinstance(self.item, Number) and not self._dense
            return (
                parser.parse_optional_attribute() if typed else self.item.parse(parser)
            )

        items = parser.parse_optional_undelimited_comma_separated_list(
            parse_item,
            lambda: parser.expect(parse_item, f"expected {self.item.description}"),
        )
        return self.store(items or ())

    def print(self, printer: Printer, attribute: Any) -> None:
        # There the printer leaves out `: i64` and `: f64`, as MLIR's does.
        is_plain = type(self.item).print is Kind.print
        if is_plain or (isinstance(self.item, Number) and not self._dense):
            return printer.print_attribute(attribute)
        with printer.in_square_brackets():
            self.print_items(printer, attribute)

    def print_items(self, printer: Printer, attribute: Any) -> None:
        printer.print_list(
            self.items(attribute), lambda item: self.item.print(printer, item)
        )


class Several(Array):
    """A variadic parameter: a list without its brackets."""

    start = ""

    def parse(self, parser: AttrParser) -> Attribute | None:
        return self.parse_items(parser)

    def print(self, printer: Printer, attribute: Any) -> None:
        self.print_items(printer, attribute)


class _Dimension(Number):
    def parse(self, parser: AttrParser) -> Attribute | None:
        if parser.parse_optional_punctuation("?"):
            return self.store(DYNAMIC_INDEX)
        return super().parse(parser)

    def print(self, printer: Printer, attribute: Any) -> None:
        size = attribute.value.data
        printer.print_string("?" if size == DYNAMIC_INDEX else str(size))


class OfDialect(Kind):
    """An attribute that a dialect defines. Formats leave out its name, as MLIR's do."""

    def __init__(self, find_class: Callable[[], Any]) -> None:
        self._find_class = find_class
        self.description = f"a #{find_class().name}"

    def holds(self, attribute: Attribute) -> bool:
        return bool(attribute.name == self._find_class().name)

    def parse(self, parser: AttrParser) -> Attribute | None:
        if parser._current_token.text[:1] == "#":
            return parser.parse_optional_attribute()
        return parse_unqualified(parser, self._find_class())

    def print(self, printer: Printer, attribute: Any) -> None:
        print_unqualified(printer, attribute)


class Named(Kind):
    """An attribute of a dialect that is known only by name until the IR is read."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.description = f"a #{name}"

    def holds(self, attribute: Attribute) -> bool:
        if isinstance(attribute, builtin.UnregisteredAttr):
            return attribute.attr_name.data == self._name
        return attribute.name == self._name

    def parse(self, parser: AttrParser) -> Attribute | None:
        if parser._current_token.text[:1] == "#":
            return parser.parse_optional_attribute()
        known: Any = parser.ctx.get_optional_attr(self._name)
        if hasattr(known, "_described"):
            return parse_unqualified(parser, known)
        found: Attribute | None = (
            known._kind.parse(parser) if hasattr(known, "_kind") else None
        )
        return found

    def print(self, printer: Printer, attribute: Any) -> None:
        if hasattr(attribute, "_described"):
            print_unqualified(printer, attribute)
        elif hasattr(attribute, "_kind"):
            attribute.print_parameter(printer)
        else:
            printer.print_attribute(attribute)


def parse_unqualified(parser: AttrParser, of: Any) -> Attribute | None:
    """An instance of a generated type or attribute, spelled without its name."""
    found: Attribute | None = None
    if of._described().format.is_next(parser):
        found = of.new(of.parse_parameters(parser))
    return found


def print_unqualified(printer: Printer, attribute: Any) -> None:
    if attribute._has_text_after_name():
        attribute.print_parameters(printer)
    else:
        printer.print_attribute(attribute)


ATTRIBUTE = Kind()
BOOL = _Bool(builtin.i1)
BOOL.description = "true or false"
UNIT = _Unit()
STRING = _String()
SYMBOL = _Symbol()
FLAT_SYMBOL = _FlatSymbol()
SYMBOL_NAME = _SymbolName()
DIMS = Array(_Dimension(builtin.i64))
DICTIONARY = Instance("a dictionary", builtin.DictionaryAttr)
ELEMENTS = Instance("dense elements", builtin.DenseIntOrFPElementsAttr)
AFFINE_MAP = Instance("an affine map", builtin.AffineMapAttr)
AFFINE_SET = Instance("an affine set", builtin.AffineSetAttr)
ANY_INTEGER = Instance("an integer of any type", IntegerAttr)
ANY_FLOAT = Instance("a float of any type", FloatAttr)
TYPED = Instance(
    "a number or dense elements",
    IntegerAttr,
    FloatAttr,
    builtin.DenseIntOrFPElementsAttr,
)
