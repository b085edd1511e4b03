"""The kinds of attribute that hold a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import DYNAMIC_INDEX, ArrayAttr, DenseArrayBase
from xdsl.ir import Attribute

from odsgen.generator.runtime.attributes.dense import dense_array, dense_numbers
from odsgen.generator.runtime.fields.kinds import Kind, Number
from odsgen.generator.runtime.types import type_functions as types

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer


def _packs(item: Number) -> bool:
    """MLIR has dense arrays of booleans, and of numbers that fill whole bytes."""
    width = types.bits(item.type)
    return item.type != types.INDEX and (width == 1 or width % 8 == 0)


class Array(Kind):
    """A list: dense where the items are numbers, as in MLIR."""

    start = "["

    def __init__(self, item: Kind, dense: bool = True) -> None:
        self.item = item
        self.description = f"a list, each item {item.description}"
        self._dense: Any = None
        self._items_show_type = False
        if isinstance(item, Number):
            self._items_show_type = not dense or item.type == types.INDEX
            if dense and _packs(item):
                self._dense = item.type
                self.description = f"an array<{item.type}: ...>"

    def holds(self, attribute: Attribute) -> bool:
        if self._dense:
            return (
                isinstance(attribute, DenseArrayBase)
                and attribute.elt_type == self._dense
            )
        return isinstance(attribute, ArrayAttr) and all(map(self.item.holds, attribute))

    def items(self, attribute: Any) -> tuple[Attribute, ...]:
        if self._dense:
            return tuple(map(self.item.store, dense_numbers(attribute)))
        return tuple(attribute.data)

    def read(self, attribute: Any) -> tuple[Any, ...]:
        if self._dense and self._dense != builtin.i1:
            return tuple(dense_numbers(attribute))
        return tuple(map(self.item.read, self.items(attribute)))

    def store(self, value: Any) -> Attribute:
        items = [self.item.wrap(item) for item in value]
        if not self._dense:
            return ArrayAttr(items)
        return dense_array(self._dense, map(self.item.read, items))

    def parse(self, parser: AttrParser) -> Attribute | None:
        if parser.parse_optional_punctuation("[") is None:
            return None
        items = self.parse_items(parser)
        parser.parse_punctuation("]")
        return items

    def parse_items(self, parser: AttrParser) -> Attribute:
        def parse_item() -> Attribute | None:
            if self._items_show_type:
                return parser.parse_optional_attribute()
            return self.item.parse(parser)

        items = parser.parse_optional_undelimited_comma_separated_list(
            parse_item,
            lambda: parser.expect(parse_item, f"expected {self.item.description}"),
        )
        return self.store(items or ())

    def print(self, printer: Printer, attribute: Any) -> None:
        # There the printer leaves out `: i64` and `: f64`, as MLIR's does.
        is_plain = type(self.item).print is Kind.print
        if is_plain or self._items_show_type:
            return printer.print_attribute(attribute)
        with printer.in_square_brackets():
            self.print_items(printer, attribute)

    def print_items(self, printer: Printer, attribute: Any) -> None:
        printer.print_list(
            self.items(attribute), lambda item: self.item.print(printer, item)
        )


class Several(Array):
    """A variadic parameter: a list without its brackets."""

    start = ""

    def parse(self, parser: AttrParser) -> Attribute | None:
        return self.parse_items(parser)

    def print(self, printer: Printer, attribute: Any) -> None:
        self.print_items(printer, attribute)


class _Dimension(Number):
    def parse(self, parser: AttrParser) -> Attribute | None:
        if parser.parse_optional_punctuation("?"):
            return self.store(DYNAMIC_INDEX)
        return super().parse(parser)

    def print(self, printer: Printer, attribute: Any) -> None:
        size = attribute.value.data
        printer.print_string("?" if size == DYNAMIC_INDEX else str(size))


DIMS = Array(_Dimension(builtin.i64))
