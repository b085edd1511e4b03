"""The rules of MLIR that concern where an op stands: blocks, branches and symbols."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.ir.xdsl_internals import successors_of
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Note


def fault_at(op: Operation, message: str, *notes: Note) -> Diagnostic:
    return Diagnostic(f"'{op_name(op)}' op {message}", place_of(op), notes)


def placement_fault(op: Operation) -> Diagnostic | None:
    """What is wrong with the op's position in its block, or with its successors."""
    block = op.parent
    if block is None:
        return None
    traits = traits_of(type(op))
    if op is not block.last_op:
        if traits.terminator:
            return fault_at(op, "must be the last operation in the parent block")
        if successors_of(op):
            return fault_at(op, "with block successors must terminate its parent block")
    elif traits.registered and not traits.terminator and _needs_terminator(block):
        message = f"block with no terminator, has '{op_name(op)}' as its last op"
        return Diagnostic(message, place_of(op))
    for successor in successors_of(op):
        if successor.parent is not block.parent:
            return fault_at(op, "is branching to a block of a different region")
    if traits.symbol and _symbol_name(op) is not None and (parent := op.parent_op()):
        around = traits_of(type(parent))
        if around.registered and not around.symbol_table:
            return fault_at(op, "symbol's parent must have the SymbolTable trait")
    return None


def region_fault(op: Operation) -> Diagnostic | None:
    """What is wrong with the blocks that the op holds."""
    if traits_of(type(op)).symbol_table and (
        len(op.regions) != 1 or len(op.regions[0].blocks) != 1
    ):
        return fault_at(op, "is a symbol table, so it must have exactly one block")
    for region in op.regions:
        if region.first_block is not None and region.first_block.uses:
            notes = [
                Note("this branches to it", place_of(use.operation))
                for use in region.first_block.uses
            ]
            message = "entry block of region may not have predecessors"
            return fault_at(op, message, *notes)
        if any(block.is_empty and _needs_terminator(block) for block in region.blocks):
            return fault_at(op, "has an empty block: expect at least a terminator")
    return None


def _needs_terminator(block: Block) -> bool:
    if block.prev_block is not None or block.next_block is not None:
        return True
    if (parent := block.parent_op()) is None:
        return False
    traits = traits_of(type(parent))
    return traits.registered and not traits.no_terminator


def redefinitions(table: Operation) -> Iterator[tuple[Operation, Diagnostic]]:
    """Each op in a symbol table that repeats an earlier one's name."""
    first_named: dict[str, Operation] = {}
    blocks = [block for region in table.regions for block in region.blocks]
    for op in (op for block in blocks for op in block.ops):
        name = _symbol_name(op)
        if name is not None and (first := first_named.setdefault(name, op)) is not op:
            note = Note("see existing symbol definition here", place_of(first))
            message = f"redefinition of symbol named '{name}'"
            yield op, Diagnostic(message, place_of(op), (note,))


def _symbol_name(op: Operation) -> str | None:
    name = op.get_attr_or_prop("sym_name")
    return name.data if isinstance(name, StringAttr) else None
