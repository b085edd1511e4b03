"""The `vector` dialect, with the custom syntax of transfers, `contract` and `mask`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import (
    AffineMapAttr,
    ArrayAttr,
    BoolAttr,
    DictionaryAttr,
    MemRefType,
    StringAttr,
    TensorType,
    VectorType,
)
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap

from odsgen.dialects._forwarding import forward
from odsgen.dialects._iterator_types import pop_iterator_types
from odsgen.generator.runtime.formats.function_syntax import (
    parse_results,
    print_results,
)
from odsgen.generator.runtime.ops.traits import is_terminator

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.vector import *  # noqa: F403

forward(globals())


def _implied(base: Any, vector: Any) -> dict[str, Attribute]:
    """A transfer runs along the array's last dimensions, and may leave each of them."""
    rank, element = vector.get_num_dims(), base.element_type
    rank -= element.get_num_dims() if isinstance(element, VectorType) else 0
    implied: dict[str, Attribute] = {}
    if 0 <= rank <= base.get_num_dims():
        minor = AffineMap.minor_identity(base.get_num_dims(), rank)
        implied["permutation_map"] = AffineMapAttr(minor)
    return implied | {"in_bounds": ArrayAttr([BoolAttr.from_bool(False)] * rank)}


class ReadTypes:
    """`{attributes} : memref<?xf32>, vector<4xf32>`, less the attributes that those imply."""

    order = slice(None)

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        given = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        start, first = parser.pos, parser.parse_type()
        parser.parse_punctuation(",")
        types = [first, parser.parse_type()]
        base, vector = types[self.order]
        if not isinstance(base, MemRefType | TensorType):
            parser.raise_error(f"expected a ranked memref or tensor, not {base}", start)
        if not isinstance(vector, VectorType):
            parser.raise_error(f"expected a vector, not {vector}", start)
        attributes = _implied(base, vector) | given
        if "permutation_map" not in attributes:
            parser.raise_error(f"{vector} in {base} needs a `permutation_map`", start)
        return DictionaryAttr(attributes), *types

    def print(
        self, printer: Printer, attributes: DictionaryAttr, *types: Attribute
    ) -> None:
        implied = _implied(*types[self.order])
        shown = {n: a for n, a in attributes.data.items() if a != implied.get(n)}
        printer.print_op_attributes(shown)
        printer.print_string(" : ")
        printer.print_list(types, printer.print_attribute)


class WriteTypes(ReadTypes):
    """The same, with the vector first."""

    order = slice(None, None, -1)


class Contraction:
    """`{indexing_maps = [...], iterator_types = ["parallel", ...]} %a, %b, %c {attributes}`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        start, found = parser.pos, parser.parse_attribute()
        entries = dict(found.data) if isinstance(found, DictionaryAttr) else {}
        operands = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, parser.parse_unresolved_operand
        )
        if len(operands) != 3:
            parser.raise_error(f"expected 3 operands, not {len(operands)}", start)
        entries |= parser.parse_optional_attr_dict()
        iterators = pop_iterator_types(parser, entries, start)
        return iterators, *operands, DictionaryAttr(entries)

    def print(
        self,
        printer: Printer,
        iterators: Sequence[Any],
        lhs: SSAValue,
        rhs: SSAValue,
        acc: SSAValue,
        attributes: DictionaryAttr,
    ) -> None:
        others = dict(attributes.data)
        own = {
            "indexing_maps": others.pop("indexing_maps"),
            "iterator_types": ArrayAttr(StringAttr(str(each)) for each in iterators),
        }
        if "kind" in others:
            own["kind"] = others.pop("kind")
        printer.print_attr_dict(own)
        printer.print_string(" ")
        printer.print_list((lhs, rhs, acc), printer.print_ssa_value)
        printer.print_op_attributes(others)


def ops_in(region: Region) -> list[Operation]:
    return [op for op in region.ops if not is_terminator(op)]


class Masked:
    """`{ vector.reduction ... }`: one op, whose results are yielded without being named."""

    def parse(self, parser: Parser) -> Region:
        region = parser.parse_region()
        block = region.first_block
        if block and (last := block.last_op) and not is_terminator(last):
            end = parser.ctx.get_op("vector.yield").create(operands=last.results)
            end.location = last.location
            block.add_op(end)
        return region

    def print(self, printer: Printer, region: Region) -> None:
        ops = list(region.ops)
        has_custom_form = type(ops[0]).print is not Operation.print
        if has_custom_form and not (ops[-1].attributes or printer.print_debuginfo):
            printer.print_string(f"{{ {ops[0].name}")
            ops[0].print(printer)
            printer.print_string(" }")
        else:
            printer.print_region(region)


class MaskResults:
    """` -> vector<4xf32>` or nothing. A passthru has the type of the first result."""

    def parse(self, parser: Parser, passthru: object) -> tuple[Any, ...]:
        types = parse_results(parser)[0]
        if passthru and not types:
            parser.raise_error("a mask with a passthru needs a result")
        return types[0] if passthru else None, types

    def print(self, printer: Printer, *parts: Any) -> None:
        if types := parts[-1]:
            print_results(printer, types)
