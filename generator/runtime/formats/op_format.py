"""The format of an op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from xdsl.ir import Block, Operation, Region
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.fields import list_kinds
from odsgen.generator.runtime.fields.declarations import RegionSlot, Slot
from odsgen.generator.runtime.formats import op_elements, region_elements
from odsgen.generator.runtime.formats.compiler import Compiler
from odsgen.generator.runtime.formats.elements import (
    AttributeVariable,
    Custom,
    Element,
    Group,
    Oilist,
    Parser,
    State,
    Whitespace,
    print_apart,
)
from odsgen.generator.runtime.formats.grammar import Node, descendants, parse_format
from odsgen.generator.runtime.ir.xdsl_internals import operands_of, successors_of
from odsgen.generator.runtime.ops import builder, traits
from odsgen.generator.runtime.support.diagnostics import plural

if TYPE_CHECKING:
    from xdsl.printer import Printer

    from odsgen.generator.runtime.ops.definition import Definition

# The directives that stand for all of one kind of part get slots under these names.
_WHOLE = ("*operands", "*results", "*regions", "*successors")


def default_format(has_successors: bool, has_regions: bool) -> str:
    successors = " ` ` `[` successors `]`" if has_successors else ""
    regions = " regions" if has_regions else ""
    return f"operands{successors} attr-dict `:` functional-type(operands, results){regions}"


class OpFormat(Compiler):
    def __init__(self, definition: Definition) -> None:
        spec = definition.spec
        super().__init__(definition.name, definition.attributes, spec.directives)
        self._definition = definition
        default = default_format(bool(spec.successors), bool(spec.regions))
        nodes = parse_format(default if spec.format is None else spec.format)
        everything = list(descendants(nodes))
        directives = [node for node in everything if node.kind == "directive"]
        self._directives_used = {node.text for node in directives}
        self._named_arguments = {
            node.children[0].text for node in directives if node.text == "arguments"
        }
        spelled = {node.text for node in everything if node.kind == "variable"}
        self._unspelled = definition.properties - spelled - definition.size_attributes
        typed = [n.children for n in everything if n.text.endswith("type")]
        result_sizes = definition.size_attributes & {definition.results.attribute}
        wholes = (node for node in directives if node.text == "operands")
        if any(not any(node in children for children in typed) for node in wholes):
            self._unspelled |= definition.size_attributes - result_sizes
        # For successors, only a custom directive spells where each one's operands end.
        custom = {c.text for n in everything if n.kind == "custom" for c in n.children}
        custom |= spelled & {slot.name for slot in definition.nested}
        self._unspelled |= {
            s.sizes for s in spec.operands if s.sizes and s.name not in custom
        }
        if "results" in self._directives_used:
            self._unspelled |= result_sizes
        self._earlier: set[str] = set()
        marks = {n.text for n in everything if n.kind in ("space", "literal")}
        has_line_break = not marks.isdisjoint(("\\n", "\n"))
        self._may_look_like_results = has_line_break and "=" in marks
        self._lists = [
            attr
            for attr in spec.attributes
            if isinstance(attr.kind, list_kinds.Several) and attr.name in spelled
        ]
        self._elements = self.sequence(nodes)
        self.ends_open = _ends_open(self._elements)
        """Whether its parser may go on to read the start of what comes after the op."""

    def leaf(self, node: Node) -> Element:
        name, definition = node.text, self._definition
        if node.kind == "variable" and name in self.attributes:
            return AttributeVariable(self.owner, self.attributes[name])
        if node.kind == "variable" or f"*{name}" in _WHOLE:
            items = self._items(self._slot(node))
            items.pads = definition.spec.format is not None
            return self._in_lists(items)
        if name == "qualified":
            inner = self.leaf(node.children[0])
            if isinstance(inner, AttributeVariable):
                return AttributeVariable(self.owner, inner.attr, qualified=True)
            return inner
        if name == "unqualified":
            slot = self._slot(node.children[0].children[0])
            return op_elements.UnqualifiedType(slot, definition.family_of(slot))
        if name == "type":
            return self._in_lists(self._types(self._slot(node.children[0])))
        if name == "functional-type":
            return op_elements.FunctionalType(*map(self._slot, node.children))
        if name == "arguments":
            return region_elements.EntryArguments(node.children[0].text)
        elsewhere = name != "prop-dict" and "prop-dict" in self._directives_used
        shown = None if elsewhere else self._unspelled
        return op_elements.AttrDict(definition, name, shown)

    def _in_lists(self, items: op_elements.Items) -> Element:
        is_nested = items.slot in self._definition.nested
        return op_elements.Lists(items) if is_nested else items

    def _slot(self, node: Node) -> Any:
        if node.kind == "variable":
            return self._definition.slots[node.text]
        return Slot(f"*{node.text}", arity="...")

    def _items(self, slot: Any) -> op_elements.Items:
        if isinstance(slot, RegionSlot) or slot.name == "*regions":
            hides_arguments = slot.name in self._named_arguments
            return region_elements.Regions(slot, self._definition, hides_arguments)
        if not isinstance(slot, Slot) or slot.name == "*successors":
            return op_elements.Successors(slot)
        self._earlier.add(slot.name)
        operands = op_elements.Operands(slot)
        operands.may_look_like_results = self._may_look_like_results
        return operands

    def _types(self, slot: Slot) -> op_elements.Items:
        types = op_elements.Types(slot)
        names = [slot.name]
        if slot.name == "*operands" and slot.name not in self._earlier:
            names = [each.name for each in self._definition.spec.operands]
        if slot.name == "*results" and not self._definition.spec.results:
            names = []
        types.counted = names if self._earlier.issuperset(names) else None
        return types

    def print(self, printer: Printer, op: Operation) -> None:
        parts = self._definition.parts(op)
        implicit = self._definition.implicit_attributes(parts).items()
        shown = {n: a for n, a in op.properties.items() if (n, a) not in implicit}
        state = State(self._definition, shown)
        state.values, state.types = parts.values, parts.types
        state.discardable = op.attributes
        if not self._directives_used.isdisjoint(name[1:] for name in _WHOLE):
            state.values |= {
                "*operands": operands_of(op),
                "*regions": op.regions,
                "*successors": successors_of(op),
            }
            state.types |= {"*operands": op.operand_types, "*results": op.result_types}
        for group in self.groups_with_unanchored:
            state.unprinted += group.unprinted(state)
        print_apart(self._elements, printer, state)

    def parse(self, parser: Parser) -> dict[str, Any]:
        """The arguments of `Operation.create`."""
        start, definition = parser.pos, self._definition
        state = State(definition, {})
        try:
            for element in self._elements:
                element.parse(parser, state)
            for attr in self._lists:
                state.attributes.setdefault(attr.name, attr.kind.store(()))
            self._divide(state)
            self._resolve_operands(parser, state)
        except VerifyException as fault:
            self._fail_at_name(parser, start, str(fault))
        for slot in definition.spec.regions:
            written = state.values.get(slot.name)
            if not written and slot.arity == "?":
                state.values[slot.name] = [Region()]
                continue
            regions = written or [Region()][: slot.arity != "..."]
            state.values[slot.name] = [
                self._completed(r, slot, parser) for r in regions
            ]
        return builder.assemble(definition, state) | {"attributes": state.discardable}

    def _fail_at_name(self, parser: Parser, after: int, message: str) -> NoReturn:
        text, name = parser.lexer.input.content, self.owner
        short = name.partition(".")[2]
        end = text.rfind(short, 0, after) + len(short)
        start = end - len(name if text.endswith(name, 0, end) else short)
        parser.raise_error(message, max(start, 0), max(end, 0))
        raise AssertionError

    def _divide(self, state: State) -> None:
        """Share out what `operands`, `results` and the like parsed among the slots."""
        definition, attributes = self._definition, state.attributes
        for table in (state.values, state.types):
            for whole in [name for name in table if name[0] == "*"]:
                items, segments = table.pop(whole), getattr(definition, whole[1:])
                if table is state.types and whole == "*operands":
                    operands = segments.join(state.values, attributes)
                    if len(operands) != len(items):
                        found = f"{plural(len(operands), 'operand')} but {plural(len(items), 'type')}"
                        raise VerifyException(f"{self.owner} has {found}")
                table |= segments.split(items, attributes)
        for slot in definition.spec.operands:
            state.values.setdefault(slot.name, ())
            if slot.sizes and slot.sizes not in attributes:
                op_elements.Operands(slot).set(state, ())

    def _resolve_operands(self, parser: Parser, state: State) -> None:
        spec = self._definition.spec
        for slot in spec.operands:
            operands = state.values[slot.name]
            if slot.name not in state.types:
                # With the value's true type, the verifier can say what is wrong with it.
                known = [_defined(parser, operand) for operand in operands]
                if None not in known:
                    state.types[slot.name] = [value.type for value in known]
            elif len(state.types[slot.name]) != len(operands):
                found = f"{plural(len(operands), 'value')} but {plural(len(state.types[slot.name]), 'type')}"
                raise VerifyException(f"{self.owner} has {found} for `{slot.name}`")
        if len(state.types) < len(spec.operands) + len(spec.results):
            self._definition.infer_types(state)
        for slot in (*spec.operands, *spec.results):
            needs_type = not slot.arity or state.values.get(slot.name)
            if needs_type and slot.name not in state.types:
                raise VerifyException(
                    f"{self.owner} cannot infer the type of `{slot.name}`"
                )
        for slot in spec.operands:
            operands = state.values[slot.name]
            pairs = zip(operands, state.types.get(slot.name, ()), strict=False)
            resolved = [parser.resolve_operand(*pair) for pair in pairs]
            if len(resolved) != len(operands):
                raise VerifyException(
                    f"{self.owner} has too many values for `{slot.name}`"
                )
            state.values[slot.name] = resolved

    def _completed(self, region: Region, slot: RegionSlot, parser: Parser) -> Region:
        """With the block and the terminator that the custom form may leave out."""
        implicit = region_elements.implied_terminator(self._definition, slot)
        if not region.first_block and region_elements.implies_block(
            self._definition, slot
        ):
            region.add_block(Block())
        if implicit and (block := region.last_block):
            if not traits.is_terminator(block.last_op):
                block.add_op(_bare(parser.ctx.get_op(implicit)))
        return region


def _bare(terminator: Any) -> Any:
    """With an empty block in each region that it must have."""
    slots = (
        terminator._definition.spec.regions
        if hasattr(terminator, "_definition")
        else ()
    )
    return terminator.create(
        regions=[Region(Block()) for slot in slots if not slot.arity]
    )


def _ends_open(elements: Sequence[Element]) -> bool:
    """No op starts as a dictionary does, but a user's directive may read anything."""
    for element in reversed(elements):
        if not isinstance(element, op_elements.AttrDict | Whitespace):
            return (
                isinstance(element, Group | Oilist | Custom) or element.may_be_absent()
            )
    return False


def _defined(parser: Parser, operand: Any) -> Any:
    values: Sequence[Any] = parser.ssa_values.get(operand.operand_name, ())
    return values[operand.index] if operand.index < len(values) else None
