"""The custom syntax of `memref.global`."""

from __future__ import annotations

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

from odsgen.generator.runtime.attributes.dense_text import elements_text
from odsgen.generator.runtime.attributes.verbatim import Verbatim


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
