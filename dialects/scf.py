"""The `scf` dialect, with the custom syntax of its loops and conditions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DYNAMIC_INDEX, IndexType
from xdsl.ir import Attribute, Operation, Region, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.formats.directives import parse_indices, print_indices
from odsgen.generator.runtime.formats.function_syntax import (
    Results as Results,
)
from odsgen.generator.runtime.ir.xdsl_internals import peek
from odsgen.generator.runtime.support.diagnostics import plural

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.scf import *  # noqa: F403

forward(globals())

_RANGE = "=", "to", "step"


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


def parse_carried(
    parser: Parser, keyword: str
) -> tuple[list[Any], list[Parser.Argument], list[Attribute]]:
    """`keyword(%x = %y) -> (f32)`, or nothing: the operands, the arguments and the types."""
    start = parser.pos
    if not parser.parse_optional_keyword(keyword):
        return [], [], []
    carried = parser.expect(lambda: _parse_assignments(parser), "expected `(`")
    types = Results().parse(parser)
    return (
        [value for _, value in carried],
        _typed_arguments(parser, carried, types, start),
        types,
    )


def print_carried(
    printer: Printer,
    keyword: str,
    arguments: Sequence[SSAValue],
    initial: Sequence[SSAValue],
) -> None:
    if initial:
        printer.print_string(f" {keyword}")
        with printer.in_parens():
            _print_assignments(printer, arguments[-len(initial) :], initial)
        EnclosedResults().print(printer, [value.type for value in initial])


def parse_group(parser: Parser, item: Callable[[], Any], before: str = "") -> list[Any]:
    """`before (a, b)`"""
    if before:
        parser.parse_characters(before)
    return parser.parse_comma_separated_list(parser.Delimiter.PAREN, item)


def parse_counters(parser: Parser) -> list[Parser.Argument]:
    names = parse_group(parser, lambda: parser.parse_argument(expect_type=False))
    return [name.resolve(IndexType()) for name in names]


class LoopHead:
    """`%i = %a to %b step %c iter_args(%x = %y) -> (f32) : i32`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        counter, lower = _parse_assignment(parser)
        parser.parse_keyword("to")
        upper = parser.parse_unresolved_operand()
        parser.parse_keyword("step")
        step = parser.parse_unresolved_operand()
        initial, arguments, types = parse_carried(parser, "iter_args")
        has_type = parser.parse_optional_punctuation(":")
        type = parser.parse_type() if has_type else IndexType()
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
        print_carried(printer, "iter_args", arguments, initial)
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


class ParallelHead:
    """`(%i, %j) = (%a, %b) to (%c, %d) step (%e, %f) init (%x) -> f32`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        counters, operand = parse_counters(parser), parser.parse_unresolved_operand
        bounds = [parse_group(parser, operand, word) for word in _RANGE]
        has_initial = parser.parse_optional_keyword("init")
        initial = parse_group(parser, operand) if has_initial else []
        return counters, *bounds, initial, Results().parse(parser)

    def print(
        self, printer: Printer, counters: Sequence[SSAValue], *parts: Any
    ) -> None:
        *bounds, initial, types = parts
        printer.print_operands(counters)
        for word, values in zip((*_RANGE, "init"), (*bounds, initial), strict=True):
            if values:
                printer.print_string(f" {word} ")
                printer.print_operands(values)
        Results().print(printer, types)


class ForallHead:
    """`(%i) = (1) to (%n) step (2) shared_outs(%x = %y) -> (T)`, or from 0, `(%i) in (%n)`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        counters, paren = parse_counters(parser), parser.Delimiter.PAREN

        def group(word: str) -> tuple[list[Any], list[int]]:
            parser.parse_characters(word)
            return parser.expect(lambda: parse_indices(parser, paren), "expected `(`")

        if peek(parser) == "in":
            bounds = [([], [0] * len(counters)), group("in"), ([], [1] * len(counters))]
        else:
            bounds = list(map(group, _RANGE))
        outputs, shared, types = parse_carried(parser, "shared_outs")
        return counters + shared, *chain(*bounds), outputs, types

    def print(
        self, printer: Printer, arguments: Sequence[SSAValue], *parts: Any
    ) -> None:
        *bounds, outputs, _ = parts
        lower, upper, step = zip(bounds[::2], bounds[1::2], strict=True)
        printer.print_operands(arguments[: len(step[1])])
        groups = dict(zip(_RANGE, (lower, upper, step), strict=True))
        if not any(lower[1]) and set(step[1]) <= {1}:
            groups = {"in": upper}
        for word, (operands, numbers) in groups.items():
            printer.print_string(f" {word} ")
            with printer.in_parens():
                print_indices(printer, operands, numbers, DYNAMIC_INDEX)
        print_carried(printer, "shared_outs", arguments, outputs)


def ops_in(region: Region) -> list[Operation]:
    return list(region.block.ops)


def terminator(region: Region) -> Operation | None:
    return region.block.last_op
