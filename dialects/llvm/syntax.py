"""The custom syntax of the `llvm` dialect."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from itertools import islice
from typing import Any, TypeVar

from xdsl.dialects.builtin import BytesAttr, IntegerAttr, StringAttr
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer

from odsgen.dialects import _switch_cases as switches
from odsgen.generated import llvm
from odsgen.generator.runtime.formats import function_syntax as functions
from odsgen.generator.runtime.formats.directives import print_indices, split_indices
from odsgen.generator.runtime.formats.function_syntax import Dictionaries
from odsgen.generator.runtime.formats.parameter_format import ShortType
from odsgen.generator.runtime.ir.xdsl_internals import peek
from odsgen.generator.runtime.types import type_functions as types

_T = TypeVar("_T")
# `llvm.Operand` of the definitions: among constant indices, the next operand.
FROM_OPERAND = -(2**31)
_SHORT = ShortType("llvm")


def _parse_enum(parser: Parser, cases: Iterable[Enum]) -> str | None:
    return parser.parse_optional_keyword_in({str(case) for case in cases})


def _print_enums(printer: Printer, *cases: Enum) -> None:
    """Each with a space after it. The first case of an enum goes without saying."""
    for case in cases:
        printer.print_string("" if case is next(iter(type(case))) else f"{case} ")


def _parse_parameters(
    parser: AttrParser, parse_one: Callable[[], _T]
) -> tuple[list[_T], bool]:
    """`(a, b, ...)`: the items, and whether the dots are there."""
    start = parser.pos
    items = parser.parse_comma_separated_list(
        parser.Delimiter.PAREN,
        lambda: None if parser.parse_optional_punctuation("...") else parse_one(),
    )
    if any(item is None for item in items[:-1]):
        parser.raise_error("`...` must come last", start)
    found = [item for item in items if item is not None]
    return found, len(found) < len(items)


class Parameters:
    """`(ptr, i32, ...)`"""

    def parse(self, parser: AttrParser) -> tuple[list[Attribute], bool]:
        def parse_type() -> Attribute:
            return parser.expect(lambda: _SHORT.parse(parser), "expected a type")

        return _parse_parameters(parser, parse_type)

    def print(
        self, printer: Printer, inputs: Sequence[Attribute], is_variadic: bool
    ) -> None:
        with printer.in_parens():
            printer.print_list(inputs, lambda type: _SHORT.print(printer, type))
            printer.print_string((", ..." if inputs else "...") if is_variadic else "")


class Linked:
    def parse(self, parser: Parser) -> list[str | None]:
        enums = llvm.Linkage, llvm.Visibility, llvm.UnnamedAddr, llvm.Convention
        # As in stock MLIR, one that goes without saying is stored all the same.
        return [_parse_enum(parser, cases) or str(next(iter(cases))) for cases in enums]

    def print(self, printer: Printer, *cases: Enum) -> None:
        _print_enums(printer, *cases)


class GlobalLinked:
    def parse(self, parser: Parser) -> tuple[str | None, str | None]:
        return _parse_enum(parser, llvm.Linkage), _parse_enum(parser, llvm.Visibility)

    def print(
        self, printer: Printer, linkage: llvm.Linkage, visibility: llvm.Visibility
    ) -> None:
        is_default = visibility is llvm.Visibility.default
        printer.print_string(str(linkage) if is_default else f"{linkage} {visibility}")


class GlobalType:
    def parse(self, parser: Parser, value: Attribute | None) -> Attribute:
        if peek(parser) != ":" and (type := self._of_string(value)):
            return type
        parser.parse_punctuation(":")
        return parser.parse_type()

    def print(self, printer: Printer, value: Attribute | None, type: Attribute) -> None:
        if type != self._of_string(value):
            printer.print_string(" : ")
            printer.print_attribute(type)

    def _of_string(self, value: Attribute | None) -> Attribute | None:
        if not isinstance(value, StringAttr | BytesAttr):
            return None
        data = value.data.encode() if isinstance(value, StringAttr) else value.data
        return llvm.ArrayType(len(data), types.integer(8))


class Signature(functions.Signature):
    def parse_type(
        self, parser: Parser, parse_parameter: Callable[[], Attribute]
    ) -> tuple[Attribute, Dictionaries]:
        inputs, is_variadic = _parse_parameters(parser, parse_parameter)
        result, attributes = _parse_result(parser)
        return llvm.FuncType(result or llvm.VoidType(), inputs, is_variadic), attributes

    def split(self, type: Any) -> tuple[Sequence[Attribute], Sequence[Attribute], bool]:
        outputs = [] if type.result == llvm.VoidType() else [type.result]
        return type.inputs, outputs, type.is_variadic


def _parse_result(parser: Parser) -> tuple[Attribute | None, Dictionaries]:
    start, (outputs, attributes) = parser.pos, functions.parse_results(parser)
    if len(outputs) > 1:
        parser.raise_error("an LLVM function has at most one result", start)
    return next(iter(outputs), None), attributes


class Indices:
    """`%i, 2`: constants among the operands."""

    def parse(self, parser: Parser) -> tuple[list[Any], list[int]]:
        def item() -> Any:
            return parser.parse_optional_unresolved_operand() or self._constant(parser)

        items = parser.parse_comma_separated_list(parser.Delimiter.NONE, item)
        return split_indices(items, FROM_OPERAND)

    def _constant(self, parser: Parser) -> int:
        start, number = parser.pos, parser.parse_integer()
        if abs(number) >= -FROM_OPERAND:
            parser.raise_error("so large an index must be an operand", start)
        return number

    def print(
        self, printer: Printer, operands: Sequence[SSAValue], constants: Sequence[int]
    ) -> None:
        print_indices(printer, operands, constants, FROM_OPERAND)


class Callee:
    """`fastcc tail @name(%a, %b)` or `%pointer(%a, %b)`."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        words = _parse_enum(parser, llvm.Convention), _parse_enum(parser, llvm.TailCall)
        name = parser.parse_optional_symbol_name()
        pointer = [] if name else [parser.parse_unresolved_operand()]
        arguments = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, parser.parse_unresolved_operand
        )
        return *words, name.data if name else None, pointer + arguments

    def print(
        self,
        printer: Printer,
        convention: llvm.Convention,
        tail: llvm.TailCall,
        name: str | None,
        operands: Sequence[SSAValue],
    ) -> None:
        _print_enums(printer, convention, tail)
        if name is None:
            printer.print_operand(operands[0])
        else:
            printer.print_symbol_name(name)
        printer.print_operands(operands[name is None :])


class Invoked:
    """As `Callee`, but never a tail call."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        start, (convention, tail, name, operands) = parser.pos, Callee().parse(parser)
        if tail is not None:
            parser.raise_error(f"an invoke cannot be `{tail}`", start)
        return convention, name, operands

    def print(
        self,
        printer: Printer,
        convention: llvm.Convention,
        name: str | None,
        operands: Sequence[SSAValue],
    ) -> None:
        Callee().print(printer, convention, llvm.TailCall.none, name, operands)


class Handlers:
    def parse(self, parser: Parser) -> tuple[list[Any], Sequence[Attribute]]:
        operands, operand_types = [], []
        while parser.parse_optional_punctuation("("):
            parser.expect(
                lambda: parser.parse_optional_keyword_in({"catch", "filter"}),
                "expected `catch` or `filter`",
            )
            operands.append(parser.parse_unresolved_operand())
            parser.parse_punctuation(":")
            operand_types.append(parser.parse_type())
            parser.parse_punctuation(")")
        return operands, operand_types

    def print(
        self, printer: Printer, operands: Sequence[SSAValue], operand_types: object
    ) -> None:
        for value in operands:
            is_filter = isinstance(value.type, llvm.ArrayType)
            printer.print_string(" (filter " if is_filter else " (catch ")
            printer.print_operand(value)
            printer.print_string(" : ")
            printer.print_attribute(value.type)
            printer.print_string(")")


class Cases:
    """`[1: ^a(%x : i32), 2: ^b]`"""

    def parse(self, parser: Parser, type: Attribute) -> tuple[Any, ...]:
        cases = parser.parse_comma_separated_list(
            parser.Delimiter.SQUARE, lambda: switches.parse_case(parser, type)
        )
        return switches.case_fields(cases, type)

    def print(
        self,
        printer: Printer,
        type: Attribute,
        values: Attribute | None,
        blocks: Sequence[Block],
        operands: Sequence[Sequence[SSAValue]],
        operand_types: object,
    ) -> None:
        numbers = switches.case_numbers(values)
        switches.print_cases(printer, zip(numbers, blocks, operands, strict=True))


class Edges:
    def parse(self, parser: Parser) -> tuple[Any, ...]:
        edges = parser.parse_comma_separated_list(
            parser.Delimiter.SQUARE, lambda: switches.parse_edge(parser)
        )
        return tuple([edge[part] for edge in edges] for part in range(3))

    def print(
        self,
        printer: Printer,
        blocks: Sequence[Block],
        operands: Sequence[Sequence[SSAValue]],
        operand_types: object,
    ) -> None:
        with printer.in_square_brackets():
            edges = zip(blocks, operands, strict=True)
            printer.print_list(edges, lambda edge: switches.print_edge(printer, *edge))


class NoEdges:
    def parse(self, parser: Parser) -> tuple[Any, ...]:
        return [], [], []

    def print(self, printer: Printer, *parts: object) -> None:
        pass


class VscaleRange:
    def parse(self, parser: Parser) -> Attribute | None:
        if not parser.parse_optional_keyword("vscale_range"):
            return None
        start = parser.pos
        bounds = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, parser.parse_integer
        )
        if len(bounds) != 2 or not all(0 <= bound < 2**31 for bound in bounds):
            parser.raise_error("expected the least and the greatest vscale", start)
        return llvm.VscaleRangeAttr(*(IntegerAttr(bound, 32) for bound in bounds))

    def print(self, printer: Printer, bounds: Any) -> None:
        if bounds is not None:
            least, most = bounds.minRange.value.data, bounds.maxRange.value.data
            printer.print_string(f" vscale_range({least}, {most})")


class Bundles:
    def parse(self, parser: Parser) -> tuple[Any, ...]:
        def parse_bundle() -> tuple[str, list[Any], list[Attribute]]:
            tag = parser.parse_str_literal()
            with parser.in_parens():
                if peek(parser) == ")":
                    return tag, [], []
                return tag, *switches.parse_typed_values(parser)

        square = parser.Delimiter.SQUARE
        found = parser.parse_optional_comma_separated_list(square, parse_bundle) or []
        return (
            [operand for _, operands, _ in found for operand in operands],
            [type for _, _, operand_types in found for type in operand_types],
            [len(operands) for _, operands, _ in found],
            [tag for tag, _, _ in found] or None,
        )

    def print(
        self,
        printer: Printer,
        operands: Sequence[SSAValue],
        operand_types: object,
        sizes: Sequence[int],
        tags: Sequence[str] | None,
    ) -> None:
        rest = iter(operands)

        def print_bundle(bundle: tuple[str, int]) -> None:
            printer.print_string_literal(bundle[0])
            switches.print_typed_values(printer, list(islice(rest, bundle[1])))

        if tags:
            with printer.in_square_brackets():
                printer.print_list(zip(tags, sizes, strict=True), print_bundle)


class NoBundles:
    def parse(self, parser: Parser, operands: Sequence[Any]) -> list[int]:
        return [len(operands), 0]

    def print(self, printer: Printer, operands: object, sizes: object) -> None:
        pass


class CallType:
    """A function type, after the type of the pointer where the call has no name."""

    def parse(self, parser: Parser, name: str | None) -> tuple[Any, ...]:
        pointer = [parser.parse_type()] if name is None else []
        if pointer:
            parser.parse_punctuation(",")
        inputs = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, lambda: functions.parse_item(parser)
        )
        if peek(parser) != "->":
            parser.raise_error("expected `->`")
        result, result_attributes = _parse_result(parser)
        operand_types = [*pointer, *(type for type, _ in inputs)]
        attributes = functions.unless_empty([each for _, each in inputs])
        return operand_types, result, attributes, result_attributes

    def print(
        self,
        printer: Printer,
        name: str | None,
        operands: Sequence[Attribute],
        result: Attribute | None,
        argument_attributes: Dictionaries,
        result_attributes: Dictionaries,
    ) -> None:
        if name is None:
            printer.print_attribute(operands[0])
            printer.print_string(", ")
        with printer.in_parens():
            inputs = operands[name is None :]
            functions.print_items(printer, inputs, argument_attributes)
        functions.print_results(printer, [result] if result else [], result_attributes)
