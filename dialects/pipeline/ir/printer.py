"""Prints a module as MLIR does, but with the names that the user gave its values."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Block, Operation, Region, SSAValue

from odsgen.dialects.pipeline.ir.faults import placed
from odsgen.dialects.pipeline.ir.names import ValueNames
from odsgen.dialects.pipeline.ir.traits import traits_of
from odsgen.generator.runtime.attribute_printer import AttributePrinter
from odsgen.generator.runtime.limits import room_to_recurse
from odsgen.generator.runtime.locations import place_of
from odsgen.generator.runtime.walk import op_name

# The prefix that is left off the ops directly inside each of these.
_IMPLIED_PREFIX = {"builtin.module": "builtin.", "func.func": "func."}
_UNREGISTERED_NAME = "op_name__"


def print_module(op: Operation, generic: bool = False) -> str:
    """The text of an op and all that it holds, with a final newline."""
    try:
        with room_to_recurse():
            printer = ModulePrinter(op, generic)
            printer.print_op(op)
    except RecursionError as fault:
        raise placed(fault, place_of(op), "something in this module") from None
    return printer.text() + "\n"


class ModulePrinter(AttributePrinter):
    def __init__(self, root: Operation, generic: bool) -> None:
        super().__init__(generic)
        self._names = ValueNames(root, unique_numbers=generic)
        self._block_numbers: dict[Block, int] = {}
        self._implied_prefix = "builtin."

    def print_op(self, op: Operation) -> None:
        if op.results:
            self._pieces.append(self._names.of_results[op] + " = ")
        outer_prefix = self._implied_prefix
        if self.print_generic_format or type(op).print is Operation.print:
            self._implied_prefix = ""
            self.print_string_literal(op_name(op))
            self.print_op_with_default_format(op)
        else:
            name = op.name
            self._implied_prefix = _IMPLIED_PREFIX.get(name, "")
            short = name.removeprefix(outer_prefix)
            self._pieces.append(name if "." in short else short)
            op.print(self)
        self._implied_prefix = outer_prefix

    def print_op_with_default_format(self, op: Operation) -> None:
        self.print_operands(op._operands)
        self.print_successors(op._successors)
        self._print_op_properties(op.properties)
        self.print_regions(op.regions)
        hidden = () if traits_of(type(op)).registered else (_UNREGISTERED_NAME,)
        self.print_op_attributes(op.attributes, reserved_attr_names=hidden)
        self._pieces.append(" : ")
        self.print_operation_type(op)

    def print_ssa_value(self, value: SSAValue) -> str:
        name = self._names.of_value.get(value, "<<UNKNOWN SSA VALUE>>")
        self._pieces.append(name)
        return name[1:]

    def print_successors(self, successors: Sequence[Block]) -> None:
        if successors:
            with self.in_square_brackets():
                self.print_list(successors, self.print_block_name)

    def _get_block_name(self, block: Block) -> str:
        number = self._block_numbers.get(block)
        return "INVALIDBLOCK" if number is None else f"bb{number}"

    def print_region(
        self,
        region: Region,
        print_entry_block_args: bool = True,
        print_empty_block: bool = True,
        print_block_terminators: bool = True,
    ) -> None:
        blocks = list(region.blocks)
        self._block_numbers.update((block, at) for at, block in enumerate(blocks))
        self._write("{")
        for block in blocks:
            labelled = (
                block is not blocks[0]
                or (print_entry_block_args and bool(block.args))
                or (print_empty_block and block.is_empty)
            )
            self.print_block(block, labelled, print_block_terminators)
        self._write(self._line_break() + "}")

    def print_block(
        self,
        block: Block,
        print_block_args: bool = True,
        print_block_terminator: bool = True,
    ) -> None:
        if print_block_args:
            self._print_label(block)
        ops = list(block.ops)
        if ops and not print_block_terminator and traits_of(type(ops[-1])).terminator:
            ops.pop()
        with self.indented():
            line_break = self._line_break()
            for op in ops:
                self._pieces.append(line_break)
                self.print_op(op)

    def _print_label(self, block: Block) -> None:
        self._write(self._line_break())
        self.print_block_name(block)
        if block.args:
            with self.in_parens():
                self.print_list(block.args, self.print_block_argument)
        self._write(":")
        sources = sorted(
            block.predecessors(), key=lambda source: self._block_numbers.get(source, -1)
        )
        labels = ", ".join(f"^{self._get_block_name(source)}" for source in sources)
        if len(sources) > 1:
            self._write(f"  // {len(sources)} preds: {labels}")
        elif sources:
            self._write(f"  // pred: {labels}")
        elif block.prev_block is not None:
            self._write("  // no predecessors")

    def _line_break(self) -> str:
        return "\n" + " " * (self._indent * self.indent_num_spaces)
