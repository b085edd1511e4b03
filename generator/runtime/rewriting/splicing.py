"""Cuts and joins blocks, to put a region's ops in the place of an op.

That op is a *marker*: its operands become the region's arguments, and what the region
yields replaces its results. A terminator that yields is an *exit*.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from xdsl.ir import Block, Operation, Region, SSAValue

from odsgen.generator.runtime.ir.walk import detach, erase, replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import set_arguments, set_name
from odsgen.generator.runtime.ops.traits import is_terminator
from odsgen.generator.runtime.rewriting.op_builder import parent_block
from odsgen.generator.runtime.support.modules import import_built_in

# Makes a branch, in no block yet, that passes the values to the block.
Jump = Callable[[Block, Sequence[SSAValue]], Operation]


def exits_of(region: Region) -> list[Operation]:
    """The terminators by which control leaves it."""
    no_return = import_built_in("prelude").NoReturn
    return [
        end
        for block in region.blocks
        if (end := block.last_op)
        and is_terminator(end)
        and not end.successors
        and not end.has_trait(no_return)
    ]


def is_straight(region: Region) -> bool:
    """Whether it can be spliced without cutting a block."""
    if region.first_block is not region.last_block:
        return False
    return not is_terminator(region.block.last_op) or bool(exits_of(region))


def splice(marker: Operation, region: Region, jump: Jump) -> None:
    """Empties the region, and erases the marker."""
    exits, straight = exits_of(region), is_straight(region)
    others = _take_entry(marker, region)
    if not straight:
        open_gap(marker, others)
        close_gap(marker, exits, jump)
        return
    for end in exits:
        _substitute(marker.results, end.operands)
        erase(end)
    erase(marker)


def transplant(marker: Operation, region: Region) -> list[Operation]:
    """As `splice`, where the marker's block is all that a new region has so far.

    Any ops after the marker are copied in the place of each exit. Gives those copies.
    """
    ending: list[Operation] = []
    while following := (ending[-1] if ending else marker).next_op:
        ending.append(following)
    copies, exits = [], exits_of(region) if ending else []
    home = marker.parent_region()
    assert home is not None
    home.add_block(_take_entry(marker, region))
    for end in exits:
        values = dict(zip(marker.results, end.operands, strict=True))
        made = [op.clone(values) for op in ending]  # type: ignore[arg-type]
        parent_block(end).insert_ops_before(made, end)
        copies += made
    for op in (*exits, *reversed(ending), marker):
        erase(op)
    return copies


def _take_entry(marker: Operation, region: Region) -> list[Block]:
    """Moves the first block's ops before the marker. Gives the other blocks."""
    entry, *others = map(region.detach_block, list(region.blocks))
    _substitute(entry.args, marker.operands)
    parent_block(marker).insert_ops_before(list(map(detach, list(entry.ops))), marker)
    return others


def open_gap(marker: Operation, blocks: Sequence[Block]) -> None:
    """Cuts the block before the marker, which follows a terminator. `blocks` go between."""
    block, region = parent_block(marker), marker.parent_region()
    assert region is not None
    earlier: list[Operation] = []
    later = [marker]
    # Only the shorter side moves, so that many cuts of one block stay cheap.
    while (before := (earlier or later)[-1].prev_op) and later[-1].next_op:
        earlier.append(before)
        later.append(later[-1].next_op)
    if before:
        region.insert_block_after(Block(map(detach, later)), block)
    else:
        head = Block(map(detach, reversed(earlier)))
        region.insert_block_before(head, block)
        _take_over(block, head)
    region.insert_block_before(blocks, parent_block(marker))


def close_gap(marker: Operation, exits: Sequence[Operation], jump: Jump) -> None:
    """Leads each exit to the block that starts with the marker, and erases the marker."""
    tail = parent_block(marker)
    if len(exits) == 1 and (block := parent_block(exits[0])).prev_block:
        _substitute(marker.results, exits[0].operands)
        erase(exits[0])
        tail.insert_ops_before(list(map(detach, list(block.ops))), marker)
        _take_over(block, tail)
        _remove(block)
    else:
        for at, result in enumerate(marker.results):
            _substitute([result], [tail.insert_arg(result.type, at)])
            tail.args[at].location = marker.location
        for end in exits:
            block, values = parent_block(end), tuple(end.operands)
            erase(end)
            if block.is_empty and block.prev_block and values == block.args == ():
                _redirect(block, tail)
                _remove(block)
            else:
                block.add_op(jump(tail, values))
    erase(marker)


def _substitute(olds: Iterable[SSAValue], news: Iterable[SSAValue]) -> None:
    for old, new in zip(olds, news, strict=True):
        replace_uses(old, new)
        if new.name_hint is None and isinstance(new.owner, Block):
            set_name(new, old.name_hint)


def _take_over(old: Block, new: Block) -> None:
    """Its arguments, and the branches to it."""
    set_arguments(new, old.args)
    set_arguments(old, ())
    _redirect(old, new)


def _redirect(old: Block, new: Block) -> None:
    for use in tuple(old.uses):
        use.operation.successors[use.index] = new


def _remove(block: Block) -> None:
    assert block.parent is not None
    block.parent.detach_block(block)
