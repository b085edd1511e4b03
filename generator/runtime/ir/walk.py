"""Traversals of the IR that are quick, and that no depth of nesting overflows."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Block, Operation, Region, SSAValue

from odsgen.generator.runtime.ir.xdsl_internals import drop_uses, successors_of


def op_name(op: Operation) -> str:
    """The name as it is written, which `op.name` is not for an unregistered op."""
    name = op.name
    if name == UnregisteredOp.name and isinstance(op, UnregisteredOp):
        return op.op_name.data
    return name


def walk(op: Operation) -> list[Operation]:
    """The op and all that it holds, in the order of the text.

    It is a snapshot, so the caller may change the IR while going through it.
    """
    ops = [op]
    pending = _first_ops_backwards(op)
    while pending:
        current = pending.pop()
        while current is not None:
            ops.append(current)
            if current.regions:
                pending.append(current.next_op)
                pending += _first_ops_backwards(current)
                break
            current = current.next_op
    return ops


def _first_ops_backwards(op: Operation) -> list[Operation | None]:
    return [
        block.first_op
        for region in reversed(op.regions)
        for block in reversed(region.blocks)
    ]


def block_arguments(op: Operation) -> list[SSAValue]:
    """Of all the blocks of the op's own regions."""
    return [a for region in op.regions for block in region.blocks for a in block.args]


def successors(block: Block) -> tuple[Block, ...]:
    """The blocks that the block's last op may branch to."""
    last = block.last_op
    return () if last is None else successors_of(last)


def reverse_post_order(region: Region) -> list[Block]:
    """The blocks that the entry reaches, each after all that dominate it."""
    entry = region.first_block
    if entry is None:
        return []
    finished = []
    seen = {entry}
    # Going backwards through the successors leaves the first one first.
    path: list[tuple[Block, Iterator[Block]]] = [(entry, reversed(successors(entry)))]
    while path:
        block, remaining = path[-1]
        for successor in remaining:
            if successor not in seen and successor.parent is region:
                seen.add(successor)
                path.append((successor, reversed(successors(successor))))
                break
        else:
            finished.append(block)
            path.pop()
    return finished[::-1]


def detach(op: Operation) -> Operation:
    """Take the op out of its block, to be put into another."""
    assert op.parent is not None
    return op.parent.detach_op(op)


def erase(op: Operation) -> None:
    """Take the op out of its block, and release all that it and its regions use.

    Uses of its results are the caller's to replace. The op and every op that it
    held are left with no parent, which is how a snapshot's reader can skip them.
    """
    if op.parent is not None:
        op.parent.detach_op(op)
    for erased in walk(op) if op.regions else (op,):
        erased.parent = None
        drop_uses(erased)
        if successors_of(erased):
            erased.successors = ()


def replace_uses(old: SSAValue, new: SSAValue) -> None:
    """Like xDSL's `replace_all_uses_with`, but it leaves both values' names alone."""
    for use in tuple(old.uses):
        use.operation.operands[use.index] = new
