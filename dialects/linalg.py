"""The `linalg` dialect, with the custom syntax of its operands and bodies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.dialects._iterator_types import pop_iterator_types
from odsgen.generator.runtime.formats.function_syntax import Results as Results
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.types.type_functions import elem

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.linalg import *  # noqa: F403

forward(globals())

_Values = Sequence[SSAValue]
_OF_GENERIC = ("doc", "indexing_maps", "library_call")


def _parse_operands(parser: Parser) -> list[Any]:
    """The inputs, their types, the outputs and theirs."""
    found: list[Any] = []
    for keyword in ("ins", "outs"):
        values: list[Any] = []
        types: list[Attribute] = []
        if parser.parse_optional_keyword(keyword):
            with parser.in_parens():
                listed, plain = parser.parse_comma_separated_list, parser.Delimiter.NONE
                values = listed(plain, parser.parse_unresolved_operand)
                parser.parse_punctuation(":")
                types = listed(plain, parser.parse_type)
        found += values, types
    return found


def _print_operands(printer: Printer, inputs: _Values, outputs: _Values) -> None:
    for keyword, values in ((" ins", inputs), (" outs", outputs)):
        if values:
            printer.print_string(keyword)
            with printer.in_parens():
                printer.print_list(values, printer.print_ssa_value)
                printer.print_string(" : ")
                printer.print_list((v.type for v in values), printer.print_attribute)


def _parse_more(parser: Parser, earlier: dict[str, Attribute]) -> dict[str, Attribute]:
    start, more = parser.pos, parser.parse_optional_attr_dict()
    if twice := earlier.keys() & more:
        parser.raise_error(f"`{sorted(twice)[0]}` is given twice", start)
    return earlier | more


def _print_attributes(
    printer: Printer, entries: Mapping[str, Attribute], lead: str = " "
) -> None:
    if entries:
        printer.print_string(lead)
        printer.print_attr_dict(dict(sorted(entries.items())))


class Operands:
    """`{attributes} ins(%a : A) outs(%b : B)`. The attributes may also come last."""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        first = _parse_more(parser, parser.parse_optional_properties_dict())
        operands = _parse_operands(parser)
        return DictionaryAttr(_parse_more(parser, first)), *operands

    def print(self, printer: Printer, attributes: DictionaryAttr, *parts: Any) -> None:
        _print_attributes(printer, attributes.data)
        _print_operands(printer, *parts[::2])


class GenericOperands:
    """`{iterator_types = ["parallel"], ...} ins(%a : A) outs(%b : B) attrs = {...}`"""

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        start, found = parser.pos, parser.parse_attribute()
        entries = dict(found.data) if isinstance(found, DictionaryAttr) else {}
        iterators = pop_iterator_types(parser, entries, start)
        operands = _parse_operands(parser)
        if parser.parse_optional_keyword("attrs"):
            parser.parse_punctuation("=")
            entries = _parse_more(parser, entries)
        return iterators, DictionaryAttr(entries), *operands

    def print(
        self,
        printer: Printer,
        iterators: Sequence[Any],
        attributes: DictionaryAttr,
        *parts: Any,
    ) -> None:
        others = dict(attributes.data)
        own = {name: others.pop(name) for name in _OF_GENERIC if name in others}
        own["iterator_types"] = ArrayAttr(StringAttr(str(each)) for each in iterators)
        _print_attributes(printer, own, "")
        _print_operands(printer, *parts[::2])
        _print_attributes(printer, others, " attrs = ")


def _payload_operands(arguments: _Values, is_reduction: bool) -> _Values:
    """A reduction's payload takes the init's element first, and a map's does not take it."""
    return [*arguments[-1:], *arguments[:-1]] if is_reduction else arguments[:-1]


def _payload(body: Region) -> Operation | None:
    """The body's one op, where its name and attributes tell the whole body."""
    block, owner = body.block, body.parent
    payload, end = block.first_op, block.last_op
    assert payload and end and owner
    operands = _payload_operands(block.args, owner.name == "linalg.reduce")
    is_whole = (
        payload.next_op is end
        and definition_of(payload)
        and not (payload.regions or end.attributes)
        and list(payload.operands) == list(operands)
        and tuple(end.operands) == payload.results
        and payload.result_types == (block.args[-1].type,)
    )
    return payload if is_whole else None


class Reduced:
    """`{ arith.addf } ins(%a : A) outs(%b : B)`. Without the op, a `Body` follows."""

    is_reduction = True

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        if not parser.parse_optional_punctuation("{"):
            return Region(), *_parse_operands(parser)
        start = parser.pos
        name = parser.parse_optional_str_literal() or parser.parse_identifier()
        if (op_class := parser.ctx.get_optional_op(name)) is None:
            parser.raise_error(f"there is no op `{name}`", start)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation("}")
        operands = _parse_operands(parser)
        block = Block(arg_types=[elem(type) for type in operands[1] + operands[3]])
        payload = op_class.create(
            operands=_payload_operands(block.args, self.is_reduction),
            result_types=block.arg_types[-1:],
            attributes=attributes,
        )
        end = parser.ctx.get_op("linalg.yield").create(operands=payload.results)
        block.add_ops([payload, end])
        return Region(block), *operands

    def print(self, printer: Printer, body: Region, *parts: Any) -> None:
        if payload := _payload(body):
            defaults: Any = getattr(definition_of(payload), "defaults", {})
            own = {n: v for n, v in payload.properties.items() if v != defaults.get(n)}
            printer.print_string(f" {{ {payload.name}")
            _print_attributes(printer, own | payload.attributes)
            printer.print_string(" }")
        _print_operands(printer, *parts[::2])


class Mapped(Reduced):
    """The same, with one output."""

    is_reduction = False

    def parse(self, parser: Parser) -> tuple[Any, ...]:
        *others, inits, types = super().parse(parser)
        if len(inits) != 1 or len(types) != 1:
            parser.raise_error("expected one operand in `outs(...)` before this")
        return *others, inits[0], types[0]

    def print(self, printer: Printer, body: Region, *parts: Any) -> None:
        super().print(printer, body, *parts[:2], [parts[2]])


class Body:
    """`(%in: f32, %init: f32) { ... }`, unless one op before the operands stood for it."""

    def parse(self, parser: Parser, body: Region) -> None:
        if body.first_block is None:
            parentheses, argument = parser.Delimiter.PAREN, parser.parse_argument
            arguments = parser.parse_comma_separated_list(parentheses, argument)
            parser.parse_region(arguments).move_blocks(body)

    def print(self, printer: Printer, body: Region) -> None:
        if not _payload(body):
            with printer.indented():
                printer.print_string("\n")
                with printer.in_parens():
                    printer.print_list(body.block.args, printer.print_block_argument)
                printer.print_string(" ")
                printer.print_region(body, print_entry_block_args=False)
