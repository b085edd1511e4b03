"""The syntax of functions: their visibility, signatures and lists of results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DictionaryAttr, FunctionType
from xdsl.ir import Attribute, SSAValue

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

Dictionaries = Sequence[DictionaryAttr] | None


class Visibility:
    def parse(self, parser: Parser) -> str | None:
        return parser.parse_optional_keyword_in({"public", "private", "nested"})

    def print(self, printer: Printer, visibility: str | None) -> None:
        printer.print_string(f"{visibility} " if visibility else "")


class Signature:
    """`(%a: i32 {attributes}, ...) -> results`, or without the names for a declaration."""

    def parse_type(
        self, parser: Parser, parse_parameter: Callable[[], Attribute]
    ) -> tuple[Attribute, Dictionaries]:
        """The function's type, and the attributes of its results."""
        parentheses = parser.Delimiter.PAREN
        inputs = parser.parse_comma_separated_list(parentheses, parse_parameter)
        outputs, attributes = parse_results(parser)
        return FunctionType.from_lists(inputs, outputs), attributes

    def split(self, type: Any) -> tuple[Sequence[Attribute], Sequence[Attribute], bool]:
        """Its inputs, its outputs, and whether it takes any further arguments."""
        return type.inputs.data, type.outputs.data, False

    def parse(
        self, parser: Parser
    ) -> tuple[Attribute, Any, Dictionaries, Dictionaries]:
        named: list[Parser.Argument] = []
        attributes: list[DictionaryAttr] = []

        def parameter() -> Attribute:
            if argument := parser.parse_optional_argument():
                named.append(argument)
            type, own = parse_item(parser, argument.type if argument else None)
            attributes.append(own)
            return type

        start = parser.pos
        type, result_attributes = self.parse_type(parser, parameter)
        if len(named) not in (0, len(attributes)):
            parser.raise_error("either all the arguments have names, or none", start)
        return type, named, unless_empty(attributes), result_attributes

    def print(
        self,
        printer: Printer,
        type: Attribute,
        arguments: Sequence[SSAValue] | None,
        argument_attributes: Dictionaries,
        result_attributes: Dictionaries,
    ) -> None:
        inputs, outputs, is_variadic = self.split(type)
        with printer.in_parens():
            print_items(printer, inputs, argument_attributes, arguments)
            printer.print_string((", ..." if inputs else "...") if is_variadic else "")
        if outputs:
            print_results(printer, outputs, result_attributes)


def unless_empty(dictionaries: Sequence[DictionaryAttr]) -> Dictionaries:
    return dictionaries if any(each.data for each in dictionaries) else None


def parse_item(
    parser: Parser, type: Attribute | None = None
) -> tuple[Attribute, DictionaryAttr]:
    """A type, unless that is read already, and its attributes."""
    type = type or parser.parse_type()
    attributes = DictionaryAttr(parser.parse_optional_dictionary_attr_dict())
    parser.parse_optional_location()
    return type, attributes


def parse_results(parser: Parser) -> tuple[list[Attribute], Dictionaries]:
    if not parser.parse_optional_punctuation("->"):
        return [], None
    listed = parser.parse_optional_comma_separated_list(
        parser.Delimiter.PAREN, lambda: parse_item(parser)
    )
    if listed is None:
        return [parser.parse_type()], None
    return [type for type, _ in listed], unless_empty([each for _, each in listed])


def print_results(
    printer: Printer, types: Sequence[Attribute], attributes: Dictionaries = None
) -> None:
    is_bare = len(types) == 1 and not isinstance(types[0], FunctionType)
    is_bare = is_bare and not (attributes and attributes[0].data)
    printer.print_string(" -> " if is_bare else " -> (")
    print_items(printer, types, attributes)
    printer.print_string("" if is_bare else ")")


def print_items(
    printer: Printer,
    types: Sequence[Attribute],
    attributes: Dictionaries,
    values: Sequence[Any] | None = None,
) -> None:
    def print_item(at: int) -> None:
        if values:
            printer.print_ssa_value(values[at])
            printer.print_string(": ")
        printer.print_attribute(types[at])
        if attributes and at < len(attributes) and attributes[at].data:
            printer.print_string(" ")
            printer.print_attribute(attributes[at])
        if values and printer.print_debuginfo:
            printer.print_string(" ")
            printer.print_attribute(values[at].location)

    printer.print_list(range(len(types)), print_item)


class Results:
    """` -> i32`, ` -> (i32, f32)` or nothing."""

    def parse(self, parser: Parser) -> list[Attribute]:
        return parse_results(parser)[0]

    def print(self, printer: Printer, types: Sequence[Attribute]) -> None:
        if types:
            print_results(printer, types)
