"""The cases of a switch, which `cf`, `llvm` and `scf` share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute, Block, SSAValue

from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.expressions.constants import signed
from odsgen.generator.runtime.support.diagnostics import plural
from odsgen.generator.runtime.types import type_functions as types

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

_Edge = tuple[Block, list[Any], list[Attribute]]


def case_numbers(values: Any) -> tuple[int, ...]:
    return () if values is None else tuple(map(int, dense.dense_numbers(values)))


def case_values(numbers: Sequence[int], type: Attribute) -> Attribute | None:
    if not numbers:
        return None
    whole: Any = types.vector(len(numbers), type)
    return dense.dense_elements(whole, [signed(n, types.bits(type)) for n in numbers])


def first_repeated(numbers: Iterable[int]) -> int | None:
    seen = set()
    for number in numbers:
        if number in seen:
            return number
        seen.add(number)
    return None


def cases_fault(type: Attribute, values: Any, blocks: int) -> str:
    if values is not None and types.elem(values.type) != type:
        return f"it chooses by {type}, but its cases are {types.elem(values.type)}"
    numbers = case_numbers(values)
    if len(numbers) != blocks:
        return f"it has {plural(len(numbers), 'case')}, but blocks for {blocks}"
    repeated = first_repeated(numbers)
    return "" if repeated is None else f"the case {repeated} is there twice"


def parse_typed_values(parser: Parser) -> tuple[list[Any], list[Attribute]]:
    """`%a, %b : i32, f32`"""
    bare = parser.Delimiter.NONE
    values = parser.parse_comma_separated_list(bare, parser.parse_unresolved_operand)
    parser.parse_punctuation(":")
    return values, list(parser.parse_comma_separated_list(bare, parser.parse_type))


def print_typed_values(printer: Printer, values: Sequence[SSAValue]) -> None:
    """In parentheses, which may be empty."""
    with printer.in_parens():
        printer.print_list(values, printer.print_ssa_value)
        printer.print_string(" : " if values else "")
        printer.print_list([value.type for value in values], printer.print_attribute)


def parse_edge(parser: Parser) -> _Edge:
    block = parser.parse_successor()
    if not parser.parse_optional_punctuation("("):
        return block, [], []
    start, (values, found) = parser.pos, parse_typed_values(parser)
    if len(values) != len(found):
        counts = f"{plural(len(values), 'value')} but {plural(len(found), 'type')}"
        parser.raise_error(f"this passes {counts}", start)
    parser.parse_punctuation(")")
    return block, values, found


def parse_case(parser: Parser, type: Attribute) -> tuple[int, _Edge]:
    start, number = parser.pos, parser.parse_integer(allow_boolean=False)
    if not isinstance(type, IntegerType):
        parser.raise_error(f"a switch chooses by an integer, not {type}", start)
    if not -(1 << type.bitwidth - 1) <= number < 1 << type.bitwidth:
        parser.raise_error(f"{number} is not a value of {type}", start)
    parser.parse_punctuation(":")
    return number, parse_edge(parser)


def case_fields(cases: Sequence[tuple[int, _Edge]], type: Attribute) -> tuple[Any, ...]:
    columns = ([edge[at] for _, edge in cases] for at in range(3))
    return case_values([number for number, _ in cases], type), *columns


def print_edge(printer: Printer, block: Block, values: Sequence[SSAValue]) -> None:
    printer.print_block_name(block)
    if values:
        print_typed_values(printer, values)


def print_cases(
    printer: Printer, cases: Iterable[tuple[object, Block, Sequence[SSAValue]]]
) -> None:
    printer.print_string("[")
    with printer.indented():
        for at, (label, block, values) in enumerate(cases):
            printer.print_string(f"{',' if at else ''}\n{label}: ")
            print_edge(printer, block, values)
    printer.print_string("\n]")
