"""The `arith` dialect, with the syntax of `select`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute

from odsgen.dialects._forwarding import forward

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.arith import *  # noqa: F403

forward(globals())


class SelectTypes:
    """The result's type, after the condition's unless that is `i1`."""

    def parse(self, parser: Parser) -> tuple[Attribute, Attribute]:
        first = parser.parse_type()
        if parser.parse_optional_punctuation(","):
            return first, parser.parse_type()
        return i1, first

    def print(self, printer: Printer, condition: Attribute, result: Attribute) -> None:
        shown = [result] if condition == i1 else [condition, result]
        printer.print_list(shown, printer.print_attribute)
