"""The `memref` dialect, with its custom syntax and what its verifiers ask of layouts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AffineMapAttr,
    DenseIntOrFPElementsAttr,
    MemRefType,
    NoneAttr,
    StridedLayoutAttr,
    TensorType,
    UnitAttr,
)
from xdsl.ir import Attribute, Region, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.attributes.affine_text import map_text
from odsgen.generator.runtime.attributes.dense_text import elements_text
from odsgen.generator.runtime.attributes.verbatim import Elements, Verbatim
from odsgen.generator.runtime.ops.memory_effects import effects_of
from odsgen.generator.runtime.types import type_functions as types

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.memref import *  # noqa: F403

forward(globals())


class Initialized:
    """`memref<2xi32>`, and then `= dense<[1, 2]>`, `= uninitialized` or nothing."""

    def parse(self, parser: Parser) -> tuple[Attribute, Attribute | None]:
        start, type = parser.pos, parser.parse_type()
        if not isinstance(type, MemRefType) or DYNAMIC_INDEX in type.get_shape():
            parser.raise_error(
                f"expected a memref of a static shape, not {type}", start
            )
        if not parser.parse_optional_punctuation("="):
            return type, None
        if parser.parse_optional_keyword("uninitialized"):
            return type, UnitAttr()
        tensor = TensorType(type.element_type, type.get_shape())
        if not hasattr(parser, "parse_optional_elements"):  # It is xDSL's own.
            parser.parse_keyword("dense")
            return type, parser.parse_dense_int_or_fp_elements_attr(tensor)
        if (value := parser.parse_optional_elements(tensor)) is None:
            parser.raise_error(
                "expected elements, such as `dense<...>`, or `uninitialized`"
            )
        return type, value

    def print(self, printer: Printer, type: Attribute, value: Attribute | None) -> None:
        printer.print_attribute(type)
        if isinstance(value, DenseIntOrFPElementsAttr):
            printer.print_string(f" = dense<{elements_text(value)}>")
        elif isinstance(value, Verbatim):
            printer.print_string(f" = {value.text}")
        elif value is not None:
            printer.print_string(" = uninitialized")


def _refuse_attributes(parser: Parser) -> None:
    """Stock MLIR reads none there, so an op that has some is printed in the generic form."""
    if parser.parse_optional_punctuation("{"):
        parser.raise_error("only the generic form of this op can have attributes")


class _Keyword:
    """One word for false, and another for true."""

    words: tuple[str, str]

    def parse(self, parser: Parser) -> bool:
        for value, word in enumerate(self.words):
            if parser.parse_optional_keyword(word):
                return bool(value)
        parser.raise_error("expected `{}` or `{}`".format(*self.words))

    def print(self, printer: Printer, value: bool) -> None:
        printer.print_string(self.words[value])


class ReadOrWrite(_Keyword):
    words = "read", "write"


class InstructionsOrData(_Keyword):
    words = "instr", "data"

    def parse(self, parser: Parser) -> bool:
        is_data = super().parse(parser)
        _refuse_attributes(parser)
        return is_data


class BareMap:
    """`(i, j) -> (j, i)`"""

    def parse(self, parser: Parser) -> AffineMapAttr:
        return AffineMapAttr(parser.parse_affine_map())

    def print(self, printer: Printer, map: AffineMapAttr) -> None:
        printer.print_string(map_text(map.data))


class Transfer:
    """`%source[%i], %target[%j], %count, %tag[%k]`, and perhaps `, %stride, %each`."""

    def parse(self, parser: Parser) -> list[Any]:
        def group() -> list[Any]:
            operand = parser.parse_unresolved_operand
            first, square = operand(), parser.Delimiter.SQUARE
            indices = parser.parse_optional_comma_separated_list(square, operand)
            return [first, *(indices or ())]

        groups = parser.parse_comma_separated_list(parser.Delimiter.NONE, group)
        _refuse_attributes(parser)
        return [operand for each in groups for operand in each]

    def print(self, printer: Printer, operands: Sequence[SSAValue]) -> None:
        rest = iter(operands)

        # Each memref takes its indices from the operands that are being listed.
        def group(first: SSAValue) -> None:
            printer.print_ssa_value(first)
            if isinstance(first.type, MemRefType):
                with printer.in_square_brackets():
                    indices = islice(rest, types.rank(first.type))
                    printer.print_list(indices, printer.print_ssa_value)

        printer.print_list(rest, group)


class TransferTypes:
    """The types of the source, the target and the tag. All else is an `index`."""

    def parse(self, parser: Parser, operands: Sequence[Any]) -> list[Attribute]:
        listed = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, parser.parse_type
        )
        found: list[Attribute] = []
        for at, type in enumerate(listed):
            count = types.rank(type) if isinstance(type, MemRefType) else 0
            found += [type, *[types.INDEX] * (count + (at == 1))]
        return found + [types.INDEX] * (len(operands) - len(found))

    def print(
        self, printer: Printer, operands: Sequence[SSAValue], all: Sequence[Attribute]
    ) -> None:
        memrefs = (type for type in all if isinstance(type, MemRefType))
        printer.print_list(memrefs, printer.print_attribute)


def plain(like: Any, shape: Sequence[int]) -> MemRefType:
    return MemRefType(like.element_type, shape, NoneAttr(), like.memory_space)


def strided(
    like: Any, shape: Sequence[int], strides: Sequence[int], offset: int
) -> MemRefType:
    start, *steps = (None if n == DYNAMIC_INDEX else n for n in (offset, *strides))
    layout = StridedLayoutAttr(steps, start)
    return MemRefType(like.element_type, shape, layout, like.memory_space)


def is_strided(type: Attribute) -> bool:
    try:
        types.strides(type)
    except ValueError:
        return False
    return True


def same_layout(left: MemRefType, right: MemRefType) -> bool:
    return left.layout == right.layout


def layout_symbols(type: MemRefType) -> int:
    layout = type.layout
    if isinstance(layout, StridedLayoutAttr):
        return [layout.get_offset(), *layout.get_strides()].count(None)
    if not isinstance(layout, AffineMapAttr):
        return 0
    map = layout.data
    return 0 if map.results == map.identity(map.num_dims).results else map.num_symbols


def has_effects(region: Region) -> bool:
    return any(map(effects_of, region.walk()))


def initial_fault(value: Attribute | None, type: MemRefType) -> str:
    if value is None or isinstance(value, UnitAttr):
        return ""
    if not isinstance(value, Elements):
        return f"its initial value must be elements, such as `dense<...>`, or a unit, not {value}"
    wanted = types.tensor(type.get_shape(), type.element_type)
    if value.type != wanted:
        return f"its initial value must be a {wanted}, not a {value.type}"
    return ""
