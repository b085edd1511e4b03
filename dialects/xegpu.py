"""The `xegpu` dialect, with the custom syntax of its descriptors and offsets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.formats.directives import DynamicIndexList

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

    from odsgen.generated.xegpu import *  # noqa: F403

forward(globals())

_BLOCK = "xegpu.block_tdesc_attr"
_ROLES = {
    _BLOCK: "encoding",
    "xegpu.scatter_tdesc_attr": "encoding",
    "xegpu.layout": "layout",
    "xegpu.slice": "layout",
}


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
            if (role := _ROLES.get(attribute.name)) is None or role in found:
                parser.raise_error("expected one encoding or one layout", start)
            found[role] = attribute
        encoding = found.get("encoding")
        if encoding and encoding.name == _BLOCK and encoding == type(encoding)():
            encoding = None
        return encoding, found.get("layout")

    def print(self, printer: Printer, *options: Attribute | None) -> None:
        for option in filter(None, options):
            printer.print_string(", ")
            printer.print_attribute(option)


class BlockOptions:
    """Like `struct(params)`, but a number is spelled with its type."""

    defaults: ClassVar[dict[str, int]] = {"array_length": 1, "boundary_check": True}

    def parse(self, parser: AttrParser) -> tuple[Any, ...]:
        found: dict[str, Any] = dict.fromkeys(["memory_space", *self.defaults])
        while key := parser.parse_optional_keyword_in(
            {k for k, v in found.items() if v is None}
        ):
            parser.parse_punctuation("=")
            start = parser.pos
            if key == "memory_space":
                found[key] = parser.parse_identifier()
            elif isinstance(number := parser.parse_attribute(), IntegerAttr):
                found[key] = type(self.defaults[key])(number.value.data)
            else:
                parser.raise_error(f"`{key}` cannot be {number}", start)
            if not parser.parse_optional_punctuation(","):
                break
        return tuple(found.values())

    def print(self, printer: Printer, space: Any, *numbers: int) -> None:
        options = [f"memory_space =  {space}"] * bool(space.value)
        for (key, default), number in zip(self.defaults.items(), numbers, strict=True):
            spelled = "false" if number is False else f"{number} : i64"
            options += [f"{key} = {spelled}"] * (number != default)
        printer.print_string(", ".join(options))


class ScatterOptions(BlockOptions):
    defaults: ClassVar[dict[str, int]] = {"chunk_size": 1}
