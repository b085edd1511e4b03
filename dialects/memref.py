"""The `memref` dialect, with the syntax of `global` and its verifiers' checks of types.

A `*_fault` function gives the error message, or "" where there is no error.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AffineMapAttr,
    DenseIntOrFPElementsAttr,
    IntegerAttr,
    MemRefType,
    NoneAttr,
    StridedLayoutAttr,
    TensorType,
    UnitAttr,
)
from xdsl.ir import Attribute

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.attributes.dense_text import elements_text
from odsgen.generator.runtime.attributes.verbatim import Elements, Verbatim
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.linear_forms import times

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.memref import *  # noqa: F403

forward(globals())

_Numbers = Sequence[int]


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


def layout_symbols(type: MemRefType) -> int:
    layout = type.layout
    if isinstance(layout, StridedLayoutAttr):
        return [layout.get_offset(), *layout.get_strides()].count(None)
    return layout.data.num_symbols if isinstance(layout, AffineMapAttr) else 0


def same_space(left: Any, right: Any) -> bool:
    def space(found: Attribute) -> object:
        is_default = isinstance(found, IntegerAttr) and not found.value.data
        return None if is_default or isinstance(found, NoneAttr) else found

    return space(left.memory_space) == space(right.memory_space)


def initial_fault(value: Attribute | None, type: MemRefType) -> str:
    if value is None or isinstance(value, UnitAttr):
        return ""
    if not isinstance(value, Elements):
        return f"its initial value must be elements, such as `dense<...>`, or a unit, not {value}"
    wanted = types.tensor(type.get_shape(), type.element_type)
    if value.type != wanted:
        return f"its initial value must be a {wanted}, not a {value.type}"
    return ""


def _layout(type: MemRefType) -> tuple[int, ...] | None:
    """The offset and the strides, where it has those."""
    try:
        return types.offset(type), *types.strides(type)
    except ValueError:
        return None


def _clash(left: int, right: int) -> bool:
    return left != right and DYNAMIC_INDEX not in (left, right)


def cast_fault(source: Any, dest: Any) -> str:
    if source.element_type != dest.element_type:
        return "their elements differ"
    if not same_space(source, dest):
        return "their memory spaces differ"
    ranked = [type for type in (source, dest) if isinstance(type, MemRefType)]
    if len(ranked) < 2:
        return "" if ranked else "one of them needs a rank"
    before, after = source.get_shape(), dest.get_shape()
    if len(before) != len(after):
        return "their ranks differ"
    if any(map(_clash, before, after)):
        return "their sizes differ"
    if source.layout == dest.layout:
        return ""
    old, new = _layout(source), _layout(dest)
    if old is None or new is None:
        return "a layout is not strided"
    if _clash(old[0], new[0]):
        return "their offsets differ"
    # No step is ever taken along a dimension of one element.
    stepped = [at + 1 for at in range(len(before)) if 1 not in (before[at], after[at])]
    if any(_clash(old[at], new[at]) for at in stepped):
        return "their strides differ"
    return ""


def _whole_subview(
    source: MemRefType, offsets: _Numbers, sizes: _Numbers, steps: _Numbers
) -> MemRefType:
    """The type of a subview that keeps every dimension."""
    strides = types.strides(source)
    terms = [types.offset(source), *map(times, offsets, strides)]
    layout = StridedLayoutAttr(
        [None if n == DYNAMIC_INDEX else n for n in map(times, steps, strides)],
        None if DYNAMIC_INDEX in terms else sum(terms),
    )
    return MemRefType(source.element_type, sizes, layout, source.memory_space)


def kept_dimensions(
    source: MemRefType, result: MemRefType, sizes: _Numbers, steps: _Numbers
) -> list[int] | None:
    """Those of the source that a subview's type has. None where no choice fits."""
    strides = map(times, steps, types.strides(source))
    wanted = list(zip(result.get_shape(), types.strides(result), strict=True))
    kept: list[int] = []
    for at, (size, stride) in enumerate(zip(sizes, strides, strict=True)):
        if wanted[len(kept) : len(kept) + 1] == [(size, stride)]:
            kept.append(at)
        elif size != 1:
            return None
    return kept if len(kept) == len(wanted) else None


def subview_fault(
    source: MemRefType,
    result: MemRefType,
    offsets: _Numbers,
    sizes: _Numbers,
    steps: _Numbers,
) -> str:
    shape = source.get_shape()
    if {len(offsets), len(sizes), len(steps)} != {len(shape)}:
        return f"{source} needs {len(shape)} each of offsets, sizes and strides"
    for type in (source, result):
        if _layout(type) is None:
            return f"the layout of {type} is not strided"
    for at, dimension in enumerate(zip(shape, offsets, sizes, steps, strict=True)):
        if fault := _bounds_fault(*dimension):
            return f"in dimension {at} of {source}, {fault}"
    whole = _whole_subview(source, offsets, sizes, steps)
    if (
        result.element_type == source.element_type
        and same_space(source, result)
        and types.offset(result) == types.offset(whole)
        and kept_dimensions(source, result, sizes, steps) is not None
    ):
        return ""
    return f"its type must be {whole}, or that without some dimensions of size 1, not {result}"


def _bounds_fault(extent: int, offset: int, size: int, step: int) -> str:
    if offset == DYNAMIC_INDEX:
        return ""
    if offset < 0:
        return f"the offset {offset} is negative"
    if extent == DYNAMIC_INDEX:
        return ""
    last = offset if DYNAMIC_INDEX in (size, step) else offset + (size - 1) * step
    for reached in (offset, last):
        if size and reached not in range(extent):
            return f"it reaches the index {reached}, which is out of bounds"
    return ""
