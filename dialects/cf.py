"""The `cf` dialect, with the syntax of a switch's cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute, Block, SSAValue

from odsgen.dialects import _switch_cases as switches
from odsgen.dialects._forwarding import forward

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.cf import *  # noqa: F403

forward(globals())


class CasesWithDefault:
    """`[default: ^a, 2: ^b(%x : i32)]`"""

    def parse(self, parser: Parser, type: Attribute) -> tuple[Any, ...]:
        parser.parse_punctuation("[")
        parser.parse_keyword("default")
        parser.parse_punctuation(":")
        default, cases = switches.parse_edge(parser), []
        while parser.parse_optional_punctuation(","):
            cases.append(switches.parse_case(parser, type))
        parser.parse_punctuation("]")
        return *default, *switches.case_fields(cases, type)

    def print(
        self,
        printer: Printer,
        type: Attribute,
        default: Block,
        default_operands: Sequence[SSAValue],
        default_types: object,
        values: Attribute | None,
        blocks: Sequence[Block],
        operands: Sequence[Sequence[SSAValue]],
        operand_types: object,
    ) -> None:
        cases = zip(switches.case_numbers(values), blocks, operands, strict=True)
        switches.print_cases(printer, [("default", default, default_operands), *cases])
