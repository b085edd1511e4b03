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
        def item() -> Any:
            operand = parser.parse_optional_unresolved_operand()
            return operand or parser.parse_integer(allow_boolean=False)

        items = parser.parse_optional_comma_separated_list(
            parser.Delimiter.SQUARE, item
        )
        if items is None:
            return None
        operands = [found for found in items if not isinstance(found, int)]
        return operands, [
            found if isinstance(found, int) else DYNAMIC_INDEX for found in items
        ]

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
        if numbers is None:
            return
        rest = iter(operands)

        def item(number: int) -> None:
            if number == DYNAMIC_INDEX:
                printer.print_ssa_value(next(rest))
            else:
                printer.print_int(number)

        with printer.in_square_brackets():
            printer.print_list(numbers, item)
