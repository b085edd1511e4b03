"""The kinds that hold a dialect's attribute, which formats spell without its name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from xdsl.dialects import builtin
from xdsl.ir import Attribute

from odsgen.generator.runtime.fields.kinds import Kind
from odsgen.generator.runtime.ir.xdsl_internals import peek

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer


class OfDialect(Kind):
    """An attribute that a dialect defines. Formats leave out its name, as MLIR's do."""

    def __init__(self, find_class: Callable[[], Any]) -> None:
        self._find_class = find_class
        self.description = f"a #{find_class().name}"

    def holds(self, attribute: Attribute) -> bool:
        return bool(attribute.name == self._find_class().name)

    def parse(self, parser: AttrParser) -> Attribute | None:
        if peek(parser)[:1] == "#":
            return parser.parse_optional_attribute()
        return parse_unqualified(parser, self._find_class())

    def explain_mismatch(self, parser: AttrParser) -> None:
        if advice := self._find_class()._described().format.advice:
            parser.raise_error(f"expected {self.description}; {advice}")

    def print(self, printer: Printer, attribute: Any) -> None:
        print_unqualified(printer, attribute)


class Named(Kind):
    """An attribute of a dialect that is known only by name until the IR is read."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.description = f"a #{name}"

    def holds(self, attribute: Attribute) -> bool:
        if isinstance(attribute, builtin.UnregisteredAttr):
            return attribute.attr_name.data == self._name
        return attribute.name == self._name

    def parse(self, parser: AttrParser) -> Attribute | None:
        if peek(parser)[:1] == "#":
            return parser.parse_optional_attribute()
        known: Any = parser.ctx.get_optional_attr(self._name)
        if hasattr(known, "_described"):
            return parse_unqualified(parser, known)
        kind: Kind | None = getattr(known, "_kind", None)
        return kind.parse(parser) if kind else None

    def print(self, printer: Printer, attribute: Any) -> None:
        if hasattr(attribute, "_described"):
            print_unqualified(printer, attribute)
        elif hasattr(attribute, "_kind"):
            attribute.print_parameter(printer)
        else:
            printer.print_attribute(attribute)


def parse_unqualified(parser: AttrParser, of: Any) -> Attribute | None:
    """An instance of a generated type or attribute, spelled without its name."""
    found: Attribute | None = None
    if of._described().format.is_next(parser):
        found = of.new(of._parse(parser, is_qualified=False))
    return found


def print_unqualified(printer: Printer, attribute: Any) -> None:
    if attribute._may_drop_name():
        attribute.print_parameters(printer)
    else:
        printer.print_attribute(attribute)
