"""The custom syntax of functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import DictionaryAttr, FunctionType
from xdsl.ir import Attribute, SSAValue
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

    def join(
        self, parser: Parser, inputs: list[Attribute], outputs: list[Attribute]
    ) -> Attribute:
        return FunctionType.from_lists(inputs, outputs)

    def split(self, type: Any) -> tuple[Sequence[Attribute], Sequence[Attribute]]:
        return type.inputs.data, type.outputs.data

    def parse(
        self, parser: Parser
    ) -> tuple[Attribute, Any, Dictionaries, Dictionaries]:
        named: list[Parser.Argument] = []

        def item(type: Attribute) -> tuple[Attribute, DictionaryAttr]:
            attributes = DictionaryAttr(parser.parse_optional_dictionary_attr_dict())
            parser.parse_optional_location()
            return type, attributes

        def parameter() -> tuple[Attribute, DictionaryAttr]:
            if argument := parser.parse_optional_argument():
                named.append(argument)
            return item(argument.type if argument else parser.parse_type())

        start, parentheses = parser.pos, parser.Delimiter.PAREN
        inputs = parser.parse_comma_separated_list(parentheses, parameter)
        if len(named) not in (0, len(inputs)):
            parser.raise_error("either all the arguments have names, or none", start)
        outputs = []
        if parser.parse_optional_punctuation("->"):
            listed = parser.parse_optional_comma_separated_list(
                parentheses, lambda: item(parser.parse_type())
            )
            outputs = (
                [(parser.parse_type(), DictionaryAttr({}))]
                if listed is None
                else listed
            )
        type = self.join(parser, [t for t, _ in inputs], [t for t, _ in outputs])
        return type, named, _unless_empty(inputs), _unless_empty(outputs)

    def print(
        self,
        printer: Printer,
        type: Attribute,
        arguments: Sequence[SSAValue] | None,
        argument_attributes: Dictionaries,
        result_attributes: Dictionaries,
    ) -> None:
        inputs, outputs = self.split(type)
        with printer.in_parens():
            _print_items(printer, inputs, argument_attributes, arguments)
        if not outputs:
            return
        is_bare = len(outputs) == 1 and not isinstance(outputs[0], FunctionType)
        is_bare = is_bare and not (result_attributes and result_attributes[0].data)
        printer.print_string(" -> " if is_bare else " -> (")
        _print_items(printer, outputs, result_attributes)
        printer.print_string("" if is_bare else ")")


def _unless_empty(items: Sequence[tuple[Attribute, DictionaryAttr]]) -> Dictionaries:
    found = [attributes for _, attributes in items]
    return found if any(attributes.data for attributes in found) else None


def _print_items(
    printer: Printer,
    types: Sequence[Attribute],
    attributes: Dictionaries,
    values: Sequence[SSAValue] | None = None,
) -> None:
    def print_item(at: int) -> None:
        if values:
            printer.print_ssa_value(values[at])
            printer.print_string(": ")
        printer.print_attribute(types[at])
        if attributes and attributes[at].data:
            printer.print_string(" ")
            printer.print_attribute(attributes[at])

    printer.print_list(range(len(types)), print_item)
