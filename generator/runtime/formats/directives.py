"""The prelude's custom directives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute, SSAValue

if TYPE_CHECKING:
    from xdsl.parser import AttrParser, Parser
    from xdsl.printer import Printer


class Shape:
    """`4x?xf32`"""

    def parse(self, parser: AttrParser) -> tuple[list[int], Attribute]:
        return parser.parse_ranked_shape()

    def print(self, printer: Printer, shape: Sequence[int], elem: Attribute) -> None:
        printer.print_dimension_list(shape)
        printer.print_string("x" if shape else "")
        printer.print_attribute(elem)


class DynamicIndexList:
    """`[%i, 4]`: each operand stands where the numbers have `dynamic`."""

    def parse(self, parser: Parser) -> tuple[list[Any], list[int]] | None:
        return parse_indices(parser, parser.Delimiter.SQUARE)

    def print(
        self,
        printer: Printer,
        operands: Sequence[SSAValue],
        numbers: Sequence[int] | None,
    ) -> None:
        if (wanted := (numbers or ()).count(DYNAMIC_INDEX)) != len(operands):
            raise ValueError(
                f"the list has {wanted} dynamic items, but {len(operands)} operands for them;"
                " the op needs a `verify` that these agree"
            )
        if numbers is not None:
            with printer.in_square_brackets():
                print_indices(printer, operands, numbers, DYNAMIC_INDEX)


def parse_indices(
    parser: Parser, delimiter: Parser.Delimiter
) -> tuple[list[Any], list[int]] | None:
    def item() -> Any:
        operand = parser.parse_optional_unresolved_operand()
        return operand or parser.parse_integer(allow_boolean=False)

    items = parser.parse_optional_comma_separated_list(delimiter, item)
    return None if items is None else split_indices(items, DYNAMIC_INDEX)


def split_indices(items: Sequence[Any], marker: int) -> tuple[list[Any], list[int]]:
    """The operands, and the numbers with `marker` in the place of each operand."""
    operands = [item for item in items if not isinstance(item, int)]
    return operands, [item if isinstance(item, int) else marker for item in items]


def print_indices(
    printer: Printer, operands: Sequence[SSAValue], numbers: Sequence[int], marker: int
) -> None:
    rest = iter(operands)

    def item(number: int) -> None:
        if number == marker:
            printer.print_ssa_value(next(rest))
        else:
            printer.print_int(number)

    printer.print_list(numbers, item)
