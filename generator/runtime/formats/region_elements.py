"""The elements of an op's format that spell its regions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.ir import Operation

from odsgen.generator.runtime.fields.declarations import RegionSlot
from odsgen.generator.runtime.formats.elements import (
    Element,
    Parser,
    State,
)
from odsgen.generator.runtime.formats.op_elements import Items
from odsgen.generator.runtime.ops import traits

if TYPE_CHECKING:
    from xdsl.printer import Printer

    from odsgen.generator.runtime.ops.definition import Definition


class Regions(Items):
    noun = "a region"

    def __init__(
        self, slot: RegionSlot, definition: Definition, hides_arguments: bool
    ) -> None:
        super().__init__(slot)
        self._definition = definition
        self._hides_arguments = hides_arguments

    def parse_one(self, parser: Parser, state: State) -> Any:
        arguments = state.entry_arguments.get(self.name) or None
        return parser.parse_optional_region(arguments)

    def is_present(self, state: State) -> bool:
        regions = state.values[self.name]
        return bool(regions) and (
            self.slot.arity == "..." or regions[0].first_block is not None
        )

    def print(self, printer: Printer, state: State) -> None:
        is_absent = self.slot.arity == "?" and not self.is_present(state)
        if is_absent and implies_block(self._definition, self.slot):
            printer.print_string(self.lead)
        else:
            super().print(printer, state)

    def print_one(self, printer: Printer, item: Any) -> None:
        """Leaves out an empty block's label, or a terminator, only where it is implied."""
        definition, block = self._definition, item.first_block
        slot, regions = self.slot, definition.spec.regions
        if slot.name == "*regions":
            found = definition.parts(item.parent).values
            slot = next(each for each in regions if item in found[each.name])
        is_alone = block is not None and block is item.last_block
        last = block.last_op if is_alone else None
        has_named_arguments = self._hides_arguments and block and block.args
        hides_label = has_named_arguments or (
            is_alone and implies_block(definition, slot)
        )
        is_implied = last and last.name == implied_terminator(definition, slot)
        printer.print_region(
            item,
            print_entry_block_args=not self._hides_arguments,
            print_empty_block=not hides_label,
            print_block_terminators=not (last and is_implied and is_bare(last)),
        )


def implied_terminator(definition: Definition, slot: RegionSlot) -> str | None:
    return slot.ends if definition.has(traits.ImplicitTerminator) else None


def implies_block(definition: Definition, slot: RegionSlot) -> bool:
    """Whether `{}` stands for one block, rather than none."""
    has = definition.has
    is_single = has(traits.SingleBlock) or has(traits.NoTerminator)
    return bool(implied_terminator(definition, slot)) or (
        is_single and slot.arity != "?"
    )


def is_bare(op: Operation) -> bool:
    parts = op.operands, op.attributes, op.properties, op.successors
    return not any(parts) and all(
        len(region.blocks) == 1 and region.block.is_empty and not region.block.args
        for region in op.regions
    )


class EntryArguments(Element):
    """`arguments($region)`: a custom directive spells a region's arguments before it."""

    def __init__(self, region: str) -> None:
        self._region = region

    def may_be_absent(self) -> bool:
        return True

    def get(self, state: State) -> Any:
        block = state.values[self._region][0].first_block
        return None if block is None else block.args

    def set(self, state: State, value: Any) -> None:
        state.entry_arguments[self._region] = value
