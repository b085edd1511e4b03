"""The custom syntax of `memref.global`."""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    DenseIntOrFPElementsAttr,
    MemRefType,
    TensorType,
    UnitAttr,
)
from xdsl.ir import Attribute
from xdsl.parser import Parser
from xdsl.printer import Printer

from odsgen.generator.runtime import type_functions as types
from odsgen.generator.runtime.dense_text import elements_text
from odsgen.generator.runtime.type_sets import Complex, Float, Int, Signed, Unsigned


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
        if not parser.parse_optional_keyword("dense"):
            parser.raise_error("expected `dense<...>` or `uninitialized`")
        element: Any = type.element_type
        numbers = (Int, Signed, Unsigned, Float, Complex)
        if element != types.INDEX and not any(element in kind for kind in numbers):
            parser.raise_error(f"`dense` holds numbers, not {element}", start)
        tensor = TensorType(element, type.get_shape())
        return type, parser.parse_dense_int_or_fp_elements_attr(tensor)

    def print(self, printer: Printer, type: Attribute, value: Attribute | None) -> None:
        printer.print_attribute(type)
        if isinstance(value, DenseIntOrFPElementsAttr):
            printer.print_string(f" = dense<{elements_text(value)}>")
        elif value is not None:
            printer.print_string(" = uninitialized")
