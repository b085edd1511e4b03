"""Attributes and types that are kept as their text, since odsgen has no class for them.

They are those of unknown dialects, and MLIR's builtin ones that xDSL lacks: typed
strings, `distinct`, `sparse`, `dense_resource`, and `dense` strings.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr
from xdsl.ir import Attribute, BuiltinAttribute, Data, TypeAttribute

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer


class Alias(NamedTuple):
    """A definition such as `#map = ...`, to be printed before any text that names it."""

    order: int
    name: str
    value: Attribute


class Verbatim(Data[str], BuiltinAttribute):
    """Its `data` is the text less what makes no difference, and decides equality."""

    name = "builtin.verbatim"
    text: str
    type: Any
    """What follows the text after a colon, or None."""
    aliases: Sequence[Alias]

    def __init__(
        self,
        text: str,
        key: str,
        type: Attribute | None = None,
        aliases: Sequence[Alias] = (),
        name: str = name,
    ) -> None:
        vars(self).update(text=text, data=key, type=type, aliases=aliases, name=name)

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(self.text, indent=0)
        if self.type is not None:
            printer.print_string(" : ")
            printer.print_attribute(self.type)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        parser.raise_error("expected an attribute")

    def print_parameter(self, printer: Printer) -> None:
        self.print_builtin(printer)


class VerbatimType(Verbatim, TypeAttribute):
    pass


class VerbatimElements(Verbatim):
    """Elements that are laid out as `dense` ones only when their numbers are needed."""

    load: Callable[[], DenseIntOrFPElementsAttr]
    """Raises ValueError where there are no numbers to be had."""

    def __init__(
        self, text: str, type: Attribute, load: Callable[[], DenseIntOrFPElementsAttr]
    ) -> None:
        super().__init__(text, f"{text} : {type}", type)
        vars(self)["load"] = load


Elements = DenseIntOrFPElementsAttr | VerbatimElements


def as_dense(attribute: Any) -> Any:
    """The `dense` form of any kind of elements. Other attributes stay as they are."""
    return attribute.load() if isinstance(attribute, VerbatimElements) else attribute
