"""The custom syntax of the `gpu` dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import (
    AffineMapAttr,
    DictionaryAttr,
    IndexType,
    IntegerAttr,
    UnitAttr,
)
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer

from odsgen.dialects.gpu.kernels import KERNEL
from odsgen.generated import gpu
from odsgen.generator.runtime.attributes.affine_text import map_text
from odsgen.generator.runtime.formats import function_syntax as functions
from odsgen.generator.runtime.formats.function_syntax import Dictionaries

_INDEX = IndexType()
# Where the ids and the sizes of each level stand among the arguments of a launch's body.
_LEVELS = {"clusters": (12, 15), "blocks": (0, 6), "threads": (3, 9)}


class Async:
    def parse(self, parser: Parser) -> tuple[Attribute | None, list[Any]]:
        token = gpu.AsyncTokenType() if parser.parse_optional_keyword("async") else None
        dependencies = parser.parse_optional_comma_separated_list(
            parser.Delimiter.SQUARE, parser.parse_unresolved_operand
        )
        return token, dependencies or []

    def print(
        self, printer: Printer, token: Attribute | None, awaited: Sequence[SSAValue]
    ) -> None:
        printer.print_string(" async" if token else "")
        if awaited:
            with printer.delimited(" [", "]"):
                printer.print_list(awaited, printer.print_operand)


class AnyRegion:
    def parse(self, parser: Parser) -> Region:
        return parser.parse_region()

    def print(self, printer: Printer, region: Region | None) -> None:
        printer.print_region(region or Region())


class BareMap:
    def parse(self, parser: AttrParser) -> AffineMapAttr:
        return AffineMapAttr(parser.parse_affine_map())

    def print(self, printer: Printer, map: AffineMapAttr) -> None:
        printer.print_string(map_text(map.data))


def _parse_buffers(parser: Parser, space: str) -> tuple[list[Any], Dictionaries]:
    """`workgroup(%a : memref<4xf32> {attributes})`, or nothing."""

    def parse_one() -> tuple[Any, DictionaryAttr]:
        argument = parser.parse_argument()
        return argument, functions.parse_item(parser, argument.type)[1]

    if not parser.parse_optional_keyword(space):
        return [], None
    found = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_one)
    return [each for each, _ in found], functions.unless_empty([a for _, a in found])


def _print_buffers(
    printer: Printer,
    buffers: Sequence[SSAValue],
    shared: IntegerAttr | None,
    attributes: Sequence[Dictionaries] = (None, None),
) -> None:
    count = 0 if shared is None else shared.value.data
    groups = {"workgroup": buffers[:count], "private": buffers[count:]}
    for (space, group), own in zip(groups.items(), attributes, strict=True):
        if group:
            with printer.delimited(f" {space}(", ")"):
                functions.print_items(printer, [v.type for v in group], own, group)


class KernelHead:
    def parse(self, parser: Parser) -> tuple[Any, ...]:
        start = parser.pos
        type, arguments, *attributes = functions.Signature().parse(parser)
        if len(arguments) != len(functions.Signature().split(type)[0]):
            parser.raise_error("the arguments of a gpu.func need names", start)
        shared, of_shared = _parse_buffers(parser, "workgroup")
        private, of_private = _parse_buffers(parser, "private")
        marks = {KERNEL: UnitAttr()} if parser.parse_optional_keyword("kernel") else {}
        others = parser.parse_optional_attr_dict_with_keyword()
        own = DictionaryAttr({**marks, **(others.data if others else {})})
        arguments += shared + private
        return (
            type,
            arguments,
            *attributes,
            IntegerAttr(len(shared), 64),
            of_shared,
            of_private,
            own,
        )

    def print(
        self,
        printer: Printer,
        type: Any,
        arguments: Sequence[SSAValue],
        of_arguments: Dictionaries,
        of_results: Dictionaries,
        shared: IntegerAttr | None,
        of_shared: Dictionaries,
        of_private: Dictionaries,
        own: DictionaryAttr,
    ) -> None:
        functions.Signature().print(printer, type, arguments, of_arguments, of_results)
        buffers = arguments[len(type.inputs) :]
        _print_buffers(printer, buffers, shared, (of_shared, of_private))
        printer.print_string(" kernel" if KERNEL in own.data else "")
        printer.print_op_attributes(
            own.data, reserved_attr_names=[KERNEL], print_keyword=True
        )


class LaunchHead:
    """`blocks(%x, %y, %z) in (%w = %a, %h = %b, %d = %c) threads(...) in (...)`, and options."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        def name() -> Any:
            return parser.parse_argument(expect_type=False).resolve(_INDEX)

        def size() -> tuple[Any, Any]:
            argument = name()
            parser.parse_punctuation("=")
            return argument, parser.parse_unresolved_operand()

        numbered: dict[int, Any] = {}
        operands: list[Any] = []
        for level, (ids_at, sizes_at) in _LEVELS.items():
            start = parser.pos
            if level != "clusters":
                parser.parse_keyword(level)
            elif not parser.parse_optional_keyword(level):
                operands += [None] * 3
                continue
            ids = parser.parse_comma_separated_list(parser.Delimiter.PAREN, name)
            parser.parse_keyword("in")
            sizes = parser.parse_comma_separated_list(parser.Delimiter.PAREN, size)
            if len(ids) != 3 or len(sizes) != 3:
                parser.raise_error(f"`{level}` needs three ids and three sizes", start)
            numbered |= enumerate(ids, ids_at)
            numbered |= enumerate((argument for argument, _ in sizes), sizes_at)
            operands += [operand for _, operand in sizes]
        has_bytes = parser.parse_optional_keyword("dynamic_shared_memory_size")
        operands.append(parser.parse_unresolved_operand() if has_bytes else None)
        symbols = [self._parse_symbol(parser, word) for word in ("module", "function")]
        shared, _ = _parse_buffers(parser, "workgroup")
        private, _ = _parse_buffers(parser, "private")
        arguments = [numbered[at] for at in sorted(numbered)] + shared + private
        return arguments, *operands, *symbols, IntegerAttr(len(shared), 64)

    def _parse_symbol(self, parser: Parser, keyword: str) -> str | None:
        if not parser.parse_optional_keyword(keyword):
            return None
        with parser.in_parens():
            return parser.parse_symbol_name().data

    def print(
        self, printer: Printer, arguments: Sequence[SSAValue], *parts: Any
    ) -> None:
        *sizes, size_in_bytes, module, function, shared = parts

        def print_size(pair: tuple[SSAValue, SSAValue]) -> None:
            printer.print_list(pair, printer.print_ssa_value, " = ")

        for at, (level, (ids_at, sizes_at)) in enumerate(_LEVELS.items()):
            if None in (given := sizes[3 * at : 3 * at + 3]):
                continue
            printer.print_string(level)
            printer.print_operands(arguments[ids_at : ids_at + 3])
            with printer.delimited(" in (", ")" if level == "threads" else ") "):
                pairs = zip(arguments[sizes_at:], given, strict=False)
                printer.print_list(pairs, print_size)
        if size_in_bytes is not None:
            printer.print_string(" dynamic_shared_memory_size ")
            printer.print_operand(size_in_bytes)
        for keyword, symbol in (("module", module), ("function", function)):
            if symbol is not None:
                with printer.delimited(f" {keyword}(", ")"):
                    printer.print_symbol_name(symbol)
        _print_buffers(printer, arguments[12 if sizes[0] is None else 18 :], shared)


class SizeType:
    def parse(self, parser: Parser, cluster: object) -> list[Attribute | None]:
        type = parser.parse_type() if parser.parse_optional_punctuation(":") else _INDEX
        return [type, *[type if cluster else None] * 3]

    def print(self, printer: Printer, type: Attribute, *cluster: object) -> None:
        if type != _INDEX:
            printer.print_string(" : ")
            printer.print_attribute(type)


class Arguments:
    def parse(self, parser: Parser) -> tuple[list[Any], list[Attribute]]:
        def parse_one() -> tuple[Any, Attribute]:
            operand = parser.parse_unresolved_operand()
            parser.parse_punctuation(":")
            return operand, parser.parse_type()

        if not parser.parse_optional_keyword("args"):
            return [], []
        found = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_one)
        return [operand for operand, _ in found], [type for _, type in found]

    def print(
        self, printer: Printer, operands: Sequence[SSAValue], types: Sequence[Attribute]
    ) -> None:
        def print_one(operand: SSAValue) -> None:
            printer.print_operand(operand)
            printer.print_string(" : ")
            printer.print_attribute(operand.type)

        if operands:
            with printer.delimited(" args(", ")"):
                printer.print_list(operands, print_one)
