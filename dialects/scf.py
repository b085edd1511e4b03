"""The `scf` dialect, with the custom syntax of its loops and conditions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import IndexType
from xdsl.ir import Attribute, Region, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.formats.function_syntax import (
    parse_results,
    print_results,
)
from odsgen.generator.runtime.support.diagnostics import plural

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.scf import *  # noqa: F403

forward(globals())


class Results:
    """` -> i32`, ` -> (i32, f32)` or nothing."""

    def parse(self, parser: Parser) -> list[Attribute]:
        return parse_results(parser)[0]

    def print(self, printer: Printer, types: Sequence[Attribute]) -> None:
        if types:
            print_results(printer, types)


class EnclosedResults(Results):
    """The same, but even one type is in parentheses."""

    def print(self, printer: Printer, types: Sequence[Attribute]) -> None:
        if types:
            printer.print_string(" -> ")
            with printer.in_parens():
                printer.print_list(types, printer.print_attribute)


class Cases:
    """`case 1 { ... } case 2 { ... }`"""

    def parse(self, parser: Parser) -> tuple[list[int], list[Region]]:
        numbers, regions = [], []
        while parser.parse_optional_keyword("case"):
            numbers.append(parser.parse_integer(allow_boolean=False))
            regions.append(parser.parse_region())
        return numbers, regions

    def print(
        self, printer: Printer, numbers: Sequence[int], regions: Sequence[Region]
    ) -> None:
        for number, region in zip(numbers, regions, strict=True):
            printer.print_string(f"\ncase {number} ")
            printer.print_region(region)


def _parse_assignment(parser: Parser) -> tuple[Any, Any]:
    argument = parser.parse_argument(expect_type=False)
    parser.parse_punctuation("=")
    return argument, parser.parse_unresolved_operand()


def _parse_assignments(parser: Parser) -> list[tuple[Any, Any]] | None:
    return parser.parse_optional_comma_separated_list(
        parser.Delimiter.PAREN, lambda: _parse_assignment(parser)
    )


def _typed_arguments(
    parser: Parser,
    assignments: Sequence[tuple[Any, Any]],
    types: Sequence[Attribute],
    start: int,
) -> list[Parser.Argument]:
    if len(assignments) != len(types):
        counts = f"{plural(len(assignments), 'value')} but {plural(len(types), 'type')}"
        parser.raise_error(f"the loop carries {counts}", start)
    return [name.resolve(t) for (name, _), t in zip(assignments, types, strict=True)]


def _print_assignments(
    printer: Printer, arguments: Sequence[SSAValue], values: Sequence[SSAValue]
) -> None:
    def print_one(pair: tuple[SSAValue, SSAValue]) -> None:
        printer.print_ssa_value(pair[0])
        printer.print_string(" = ")
        printer.print_ssa_value(pair[1])

    printer.print_list(zip(arguments, values, strict=False), print_one)


class LoopHead:
    """`%i = %a to %b step %c iter_args(%x = %y) -> (f32) : i32`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        counter, lower = _parse_assignment(parser)
        parser.parse_keyword("to")
        upper = parser.parse_unresolved_operand()
        parser.parse_keyword("step")
        step = parser.parse_unresolved_operand()
        start, carried, types = parser.pos, None, []
        if parser.parse_optional_keyword("iter_args"):
            carried = parser.expect(lambda: _parse_assignments(parser), "expected `(`")
            types = Results().parse(parser)
        arguments = _typed_arguments(parser, carried or (), types, start)
        has_type = parser.parse_optional_punctuation(":")
        type = parser.parse_type() if has_type else IndexType()
        initial = [value for _, value in carried or ()]
        arguments.insert(0, counter.resolve(type))
        return lower, upper, step, initial, arguments, type, types

    def print(
        self,
        printer: Printer,
        lower: SSAValue,
        upper: SSAValue,
        step: SSAValue,
        initial: Sequence[SSAValue],
        arguments: Sequence[SSAValue],
        type: Attribute,
        types: Sequence[Attribute],
    ) -> None:
        _print_assignments(printer, arguments, [lower])
        for word, value in ((" to ", upper), (" step ", step)):
            printer.print_string(word)
            printer.print_ssa_value(value)
        if initial:
            printer.print_string(" iter_args")
            with printer.in_parens():
                _print_assignments(printer, arguments[1:], initial)
            EnclosedResults().print(printer, types)
        if not isinstance(type, IndexType):
            printer.print_string("  : ")
            printer.print_attribute(type)


class WhileHead:
    """`(%x = %y) : (f32) -> i32`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        start, carried = parser.pos, _parse_assignments(parser) or ()
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        arguments = _typed_arguments(parser, carried, type.inputs.data, start)
        initial = [value for _, value in carried]
        return initial, arguments, type.inputs.data, type.outputs.data

    def print(
        self,
        printer: Printer,
        initial: Sequence[SSAValue],
        arguments: Sequence[SSAValue],
        inputs: Sequence[Attribute],
        results: Sequence[Attribute],
    ) -> None:
        if initial:
            with printer.in_parens():
                _print_assignments(printer, arguments, initial)
        printer.print_string(" : " if initial else ": ")
        printer.print_function_type(inputs, results)
