"""The custom syntax of the `llvm` dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Attribute, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer

from odsgen.dialects import func_syntax
from odsgen.generated import llvm

_OPERAND = -(2**31)


class Linked:
    """A linkage, as a bare word. Functions leave out `external`."""

    def parse(self, parser: Parser) -> str | None:
        return parser.parse_optional_keyword_in({str(case) for case in llvm.Linkage})

    def print(self, printer: Printer, linkage: llvm.Linkage) -> None:
        printer.print_string("" if linkage is llvm.Linkage.external else f"{linkage} ")


class Signature(func_syntax.Signature):
    def join(
        self, parser: Parser, inputs: list[Attribute], outputs: list[Attribute]
    ) -> Attribute:
        if len(outputs) > 1:
            parser.raise_error("an LLVM function has at most one result")
        return llvm.FuncType(outputs[0] if outputs else llvm.VoidType(), inputs)

    def split(self, type: Any) -> tuple[Sequence[Attribute], Sequence[Attribute]]:
        return type.inputs, [] if type.result == llvm.VoidType() else [type.result]


class Indices:
    """`%i, 2`: constants among the operands."""

    def parse(self, parser: Parser) -> tuple[list[Any], list[int]]:
        items = parser.parse_comma_separated_list(
            parser.Delimiter.NONE,
            lambda: parser.parse_optional_unresolved_operand()
            or parser.parse_integer(),
        )
        operands = [item for item in items if not isinstance(item, int)]
        return operands, [item if isinstance(item, int) else _OPERAND for item in items]

    def print(
        self, printer: Printer, operands: Sequence[SSAValue], constants: Sequence[int]
    ) -> None:
        rest = iter(operands)
        printer.print_list(
            constants,
            lambda n: (
                printer.print_operand(next(rest))
                if n == _OPERAND
                else printer.print_int(n)
            ),
        )


class Callee:
    """`@name(%a, %b)` or `%pointer(%a, %b)`."""

    def parse(self, parser: Parser) -> tuple[str | None, list[Any]]:
        name = parser.parse_optional_symbol_name()
        pointer = [] if name else [parser.parse_unresolved_operand()]
        arguments = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, parser.parse_unresolved_operand
        )
        return name.data if name else None, pointer + arguments

    def print(
        self, printer: Printer, name: str | None, operands: Sequence[SSAValue]
    ) -> None:
        if name is None:
            printer.print_operand(operands[0])
        else:
            printer.print_symbol_name(name)
        printer.print_operands(operands[name is None :])


class CallType:
    """A function type, after the type of the pointer where the call has no name."""

    def parse(
        self, parser: Parser, name: str | None
    ) -> tuple[list[Attribute], Attribute | None]:
        pointer = [parser.parse_type()] if name is None else []
        if pointer:
            parser.parse_punctuation(",")
        type = parser.parse_function_type()
        if len(type.outputs) > 1:
            parser.raise_error("an LLVM call has at most one result")
        return [*pointer, *type.inputs], next(iter(type.outputs), None)

    def print(
        self,
        printer: Printer,
        name: str | None,
        operands: Sequence[Attribute],
        result: Attribute | None,
    ) -> None:
        if name is None:
            printer.print_attribute(operands[0])
            printer.print_string(", ")
        printer.print_function_type(
            operands[name is None :], [result] if result else []
        )
