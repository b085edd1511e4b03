"""Prints a module as MLIR does, but with the names that the user gave its values."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.compiler.ir.faults import placed
from odsgen.compiler.ir.parsing.foreign import (
    Argument,
    AsWritten,
    Body,
    Operand,
    Successor,
    as_written,
)
from odsgen.compiler.ir.parsing.resources import Resources
from odsgen.compiler.ir.printing.read_back import ReadBack
from odsgen.compiler.ir.printing.value_names import ValueNames
from odsgen.generated import prelude
from odsgen.generator.runtime.attributes.attribute_printer import AttributePrinter
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.ir.xdsl_internals import operands_of, successors_of
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.limits import room_to_recurse

# The prefix that is left off the ops directly inside each of these.
_IMPLIED_PREFIX = {"builtin.module": "builtin.", "func.func": "func."}
_UNREGISTERED_NAME = "op_name__"
_LONGEST_INLINE_LOCATION = 120


def print_module(op: Operation, generic: bool = False, locations: bool = False) -> str:
    """The text of an op and all that it holds, with a final newline."""
    try:
        with room_to_recurse():
            printer = ModulePrinter(op, generic, locations)
            printer.print_op(op)
            text = f"{printer.alias_definitions()}{printer.text()}\n"
    except RecursionError as fault:
        raise placed(fault, place_of(op), "something in this module") from None
    resources: Resources | None = vars(op).get("_resources")
    return text + (resources.text(text) if resources else "")


class ModulePrinter(AttributePrinter):
    def __init__(self, root: Operation, generic: bool, locations: bool = False) -> None:
        super().__init__(generic)
        self.print_debuginfo = locations
        self._names = ValueNames(root, unique_numbers=generic)
        self._block_numbers: dict[Block, int] = {}
        self._implied_prefix = "builtin."
        self._implied_ops: set[Operation] = set()
        self._long_locations: dict[str, str] = {}
        self._read_back = ReadBack(locations)

    def alias_definitions(self) -> str:
        """Of the aliases in what was printed, each after those that it names."""
        defined: dict[int, str] = {}
        while self.aliases:
            order, alias = self.aliases.popitem()
            if order not in defined:
                printer = AttributePrinter()
                printer.print_attribute(alias.value)
                defined[order] = f"{alias.name} = {printer.text()}\n"
                self.aliases |= printer.aliases
        lines = [defined[order] for order in sorted(defined)]
        lines += [
            f"{name} = loc({text})\n" for text, name in self._long_locations.items()
        ]
        return "".join(lines)

    def _abbreviated_location(self, text: str) -> str:
        if len(text) <= _LONGEST_INLINE_LOCATION:
            return text
        known = self._long_locations
        return known.setdefault(text, f"#location{len(known) + 1}")

    def print_op(self, op: Operation) -> None:
        if op.results:
            self.write(self._names.of_results[op] + " = ")
        outer_prefix, self._implied_prefix = self._implied_prefix, ""
        is_ours = traits_of(type(op)).registered
        is_generic = self.print_generic_format or op in self._read_back.generic
        if not is_ours and (written := as_written(op)):
            self._print_as_written(op, written)
        elif is_generic or not is_ours or type(op).print is Operation.print:
            self.print_string_literal(op_name(op))
            self.print_op_with_default_format(op)
        else:
            name = op.name
            self._implied_prefix = _IMPLIED_PREFIX.get(name, "")
            short = name.removeprefix(outer_prefix)
            is_full = "." in short or op in self._read_back.qualified
            self.write(name if is_full else short)
            op.print(self)
        self._implied_prefix = outer_prefix
        if self.print_debuginfo:
            self.write(" ")
            self.print_attribute(op.location)

    def print_op_with_default_format(self, op: Operation) -> None:
        self.print_operands(operands_of(op))
        self.print_successors(successors_of(op))
        properties, attributes = op.properties, op.attributes
        if isinstance(op, prelude.Unlisted):
            names = prelude.Unlisted(op).names or ()
            attributes = attributes | {
                n: a for n, a in properties.items() if n in names
            }
            properties = {n: a for n, a in properties.items() if n not in names}
        if properties:
            self.write(" <")
            self.print_attr_dict(properties)
            self.write(">")
        elif (opaque := vars(op).get("_opaque_properties")) is not None:
            self.write(f" <{self._text_of(opaque)}>")
        self.print_regions(op.regions)
        hidden = (_UNREGISTERED_NAME,) if op.name == UnregisteredOp.name else ()
        self.print_op_attributes(attributes, reserved_attr_names=hidden)
        self.write(" : ")
        self.print_function_type(op.operand_types, op.result_types)

    def _print_as_written(self, op: Operation, written: AsWritten) -> None:
        self.aliases |= {alias.order: alias for alias in written.aliases}
        self._implied_ops.update(written.implied)
        for piece in written.pieces:
            match piece:
                case Operand(number):
                    self.print_ssa_value(op.operands[number])
                case Successor(number):
                    self.print_block_name(op.successors[number])
                case Argument(value, is_location=False):
                    self.print_ssa_value(value)
                case Argument(value) if self.print_debuginfo:
                    self.print_attribute(value.location)
                case Body(number, is_labelled):
                    self.print_region(op.regions[number], is_labelled, is_labelled)
                case str():
                    self.write(piece)

    def _spell(self, attribute: Attribute) -> None:
        self._read_back.require_readable(attribute)
        super()._spell(attribute)

    def print_ssa_value(self, value: SSAValue) -> str:
        name = self._names.of_value.get(value, "<<UNKNOWN SSA VALUE>>")
        self.write(name)
        return name[1:]

    def print_successors(self, successors: Sequence[Block]) -> None:
        if successors:
            with self.in_square_brackets():
                self.print_list(successors, self.print_block_name)

    def print_block_name(self, block: Block) -> str:
        name = self._block_name(block)
        self.write(f"^{name}")
        return name

    def _block_name(self, block: Block) -> str:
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
        self.write("{")
        for block in blocks:
            labelled = (
                block is not blocks[0]
                or (print_entry_block_args and bool(block.args))
                or (print_empty_block and block.is_empty)
            )
            self.print_block(block, labelled, print_block_terminators)
        self.write(self.line_break() + "}")

    def print_block(
        self,
        block: Block,
        print_block_args: bool = True,
        print_block_terminator: bool = True,
    ) -> None:
        if print_block_args:
            self._print_label(block)
        if not self.print_generic_format:
            self._read_back.plan(block, self._implied_prefix)
        ops: list[Operation] = [op for op in block.ops if op not in self._implied_ops]
        if ops and not print_block_terminator and traits_of(type(ops[-1])).terminator:
            ops.pop()
        with self.indented():
            line_break = self.line_break()
            for op in ops:
                self.write(line_break)
                self.print_op(op)

    def _print_label(self, block: Block) -> None:
        self.write(self.line_break())
        self.print_block_name(block)
        if block.args:
            with self.in_parens():
                self.print_list(block.args, self.print_block_argument)
        self.write(":")
        sources = sorted(
            block.predecessors(), key=lambda source: self._block_numbers.get(source, -1)
        )
        labels = ", ".join(f"^{self._block_name(source)}" for source in sources)
        if len(sources) > 1:
            self.write(f"  // {len(sources)} preds: {labels}")
        elif sources:
            self.write(f"  // pred: {labels}")
        elif block.prev_block is not None:
            self.write("  // no predecessors")
