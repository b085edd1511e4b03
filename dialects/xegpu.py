"""The `xegpu` dialect, with the custom syntax of its descriptors and offsets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.formats.directives import DynamicIndexList

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

    from odsgen.generated.xegpu import *  # noqa: F403

forward(globals())

_ENCODING, _LAYOUT = "xegpu.block_tdesc_attr", "xegpu.layout"


class Offsets(DynamicIndexList):
    """A list that may be left out."""

    def print(
        self,
        printer: Printer,
        operands: Sequence[SSAValue],
        numbers: Sequence[int] | None,
    ) -> None:
        if numbers is not None:
            super().print(printer, operands, numbers)


class Options:
    """`, encoding, layout`, either of which may be left out."""

    def parse(self, parser: AttrParser) -> tuple[Attribute | None, Attribute | None]:
        found: dict[str, Any] = {}
        while parser.parse_optional_punctuation(","):
            start, attribute = parser.pos, parser.parse_attribute()
            if attribute.name not in (_ENCODING, _LAYOUT) or attribute.name in found:
                parser.raise_error(
                    f"expected one #{_ENCODING} or one #{_LAYOUT}", start
                )
            found[attribute.name] = attribute
        encoding = found.get(_ENCODING)
        is_default = encoding is None or encoding == type(encoding)()
        return None if is_default else encoding, found.get(_LAYOUT)

    def print(self, printer: Printer, *options: Attribute | None) -> None:
        for option in filter(None, options):
            printer.print_string(", ")
            printer.print_attribute(option)


class BlockOptions:
    """Like `struct(params)`, but a number is spelled with its type."""

    def parse(self, parser: AttrParser) -> tuple[Any, ...]:
        found: dict[str, Any] = dict.fromkeys(
            ["memory_space", "array_length", "boundary_check"]
        )
        while key := parser.parse_optional_keyword_in(
            {k for k, v in found.items() if v is None}
        ):
            parser.parse_punctuation("=")
            start = parser.pos
            if key == "memory_space":
                found[key] = parser.parse_identifier()
            elif isinstance(number := parser.parse_attribute(), IntegerAttr):
                is_flag = key == "boundary_check"
                found[key] = bool(number.value.data) if is_flag else number.value.data
            else:
                parser.raise_error(f"`{key}` cannot be {number}", start)
            if not parser.parse_optional_punctuation(","):
                break
        return tuple(found.values())

    def print(
        self, printer: Printer, space: Any, blocks: int, is_checked: bool
    ) -> None:
        options = [
            *[f"memory_space =  {space}"] * bool(space.value),
            *[f"array_length = {blocks} : i64"] * (blocks != 1),
            *["boundary_check = false"] * (not is_checked),
        ]
        printer.print_string(", ".join(options))
