"""Lowers loops and conditions to blocks and branches."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.edges import edges
from odsgen.compiler.lowering import libc
from odsgen.dialects._switch_cases import case_numbers, case_values
from odsgen.generated import llvm, scf
from odsgen.generator.runtime.expressions.constants import signed
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.ir.walk import block_arguments, erase, replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import set_arguments, set_name
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.rewriter import rewriter as current_rewriter
from odsgen.generator.runtime.types import type_functions as types

if TYPE_CHECKING:
    from odsgen.generated import cf


def retyped(block: Block) -> Block:
    rewriter = current_rewriter()
    assert isinstance(rewriter, ConversionRewriter)
    rewriter.lower_arguments(block)
    return block


class BlockSplitter:
    """Cuts the block of the op that is being lowered, and puts new ones in the gap."""

    def __init__(self, rewriter: ConversionRewriter) -> None:
        op = rewriter.root
        if isinstance(op.parent_op(), ModuleOp):
            raise VerifyException("it branches, so it must be inside a function")
        # What follows cannot be taken back, so any type that LLVM lacks must show now.
        for value in (*op.operands, *op.results, *block_arguments(op)):
            rewriter.converter.lowered(value.type)
        assert op.parent is not None
        assert op.parent.parent is not None
        self._rewriter = rewriter
        self._region = op.parent.parent
        self.after = op.parent
        """Starts with the op."""
        self.before = self._cut_before(op)
        """Holds what came before the op, and is yet to get its terminator."""
        rewriter.move_to(self.before)

    def _cut_before(self, op: Operation) -> Block:
        # Ops are lowered in order, so moving the earlier ones keeps the whole linear.
        head, tail = self.add(), self.after
        set_arguments(head, tail.args)
        set_arguments(tail, ())
        for use in tuple(tail.uses):
            use.operation.successors[use.index] = head
        while (first := tail.first_op) is not op:
            assert first is not None
            head.add_op(tail.detach_op(first))
        return head

    def add(self, argument_types: Sequence[Attribute] = ()) -> Block:
        lowered = self._rewriter.converter.lowered
        block = Block(arg_types=[lowered(type) for type in argument_types])
        self._region.insert_block_before(block, self.after)
        return block

    def take(self, region: Region) -> list[Block]:
        blocks = list(region.blocks)
        for block in blocks:
            self._rewriter.lower_arguments(block)
            self._region.insert_block_before(region.detach_block(block), self.after)
        return blocks

    def reopen(self, block: Block) -> list[SSAValue]:
        """Remove the block's terminator, whose operands it gives. New ops go there."""
        last = block.last_op
        assert last is not None
        operands = list(last.operands)
        erase(last)
        self._rewriter.move_to(block)
        return operands

    def jump(self, to: Block, values: Sequence[SSAValue] = ()) -> None:
        self._rewriter.build(llvm.BrOp, values, dest=to)

    def branch(
        self,
        condition: SSAValue,
        if_true: Block,
        if_false: Block,
        values: Sequence[SSAValue] = (),
    ) -> None:
        """Either block gets the values if it takes any."""
        self._rewriter.build(
            llvm.CondBrOp,
            condition,
            values if if_true.args else (),
            values if if_false.args else (),
            trueDest=if_true,
            falseDest=if_false,
        )

    def receive_results(self) -> Sequence[SSAValue]:
        """Make `after` take the op's results as its arguments."""
        for at, result in enumerate(self._rewriter.root.results):
            self.after.insert_arg(self._rewriter.converter.lowered(result.type), at)
        return self.after.args

    def take_branch(self, region: Region) -> Block:
        """Its entry. Where it yields, it goes on to `after`, as an empty one does at once."""
        blocks = self.take(region)
        for block in blocks:
            if block.last_op and block.last_op.name == scf.YieldOp.name:
                self.jump(self.after, self.reopen(block))
        self._rewriter.move_to(self.before)
        return blocks[0] if blocks else self.after

    def finish(self, results: Sequence[SSAValue] = ()) -> list[SSAValue]:
        self._rewriter.move_to(self._rewriter.root)
        return list(results)


def for_(op: scf.ForOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    blocks = BlockSplitter(rewriter)
    header = blocks.add(op.region.block.arg_types)
    counter, *carried = header.args
    blocks.jump(header, [op.lowerBound, *op.initArgs])
    (body,) = blocks.take(op.region)
    for old, new in zip(body.args, header.args, strict=True):
        set_name(new, old.name_hint)
        replace_uses(old, new)
    set_arguments(body, ())
    rewriter.move_to(header)
    below = "ult" if op.unsignedCmp else "slt"
    goes_on = rewriter.value(llvm.IcmpOp, counter, op.upperBound, predicate=below)
    blocks.branch(goes_on, body, blocks.after)
    yielded = blocks.reopen(body)
    blocks.jump(header, [rewriter.value(llvm.AddOp, counter, op.step), *yielded])
    return blocks.finish(carried)


def if_(op: scf.IfOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    blocks = BlockSplitter(rewriter)
    results = blocks.receive_results()
    if_true, if_false = map(blocks.take_branch, op.regions)
    blocks.branch(op.condition, if_true, if_false)
    return blocks.finish(results)


def while_(op: scf.WhileOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    blocks = BlockSplitter(rewriter)
    results = blocks.receive_results()
    (test,), (body,) = map(blocks.take, op.regions)
    blocks.jump(test, op.inits)
    condition, *passed = blocks.reopen(test)
    blocks.branch(condition, body, blocks.after, passed)
    blocks.jump(test, blocks.reopen(body))
    return blocks.finish(results)


def execute_region(
    op: scf.ExecuteRegionOp, rewriter: ConversionRewriter
) -> list[SSAValue]:
    blocks = BlockSplitter(rewriter)
    results = blocks.receive_results()
    blocks.jump(blocks.take_branch(op.region))
    return blocks.finish(results)


def index_switch(op: scf.IndexSwitchOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    blocks = BlockSplitter(rewriter)
    results = blocks.receive_results()
    default, *entries = map(blocks.take_branch, op.regions)
    flag = rewriter.lowered(op.arg)
    # A case that a narrow index cannot hold is never taken.
    cases = {
        number: entry
        for number, entry in zip(op.cases, entries, strict=True)
        if number == signed(number, types.bits(flag.type))
    }
    rewriter.build(
        llvm.SwitchOp,
        flag,
        (),
        [()] * len(cases),
        case_values=case_values(list(cases), flag.type),
        defaultDestination=default,
        caseDestinations=list(cases.values()),
    )
    return blocks.finish(results)


def switch(op: cf.SwitchOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    for block in op.successors:
        rewriter.lower_arguments(block)
    flag = rewriter.lowered(op.flag)
    rewriter.build(
        llvm.SwitchOp,
        flag,
        op.defaultOperands,
        [values for _, values in edges(op)][1:],
        case_values=case_values(case_numbers(op.case_values), flag.type),
        defaultDestination=op.defaultDestination,
        caseDestinations=op.caseDestinations,
    )
    return []


def assert_(op: cf.AssertOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    blocks = BlockSplitter(rewriter)
    failure = blocks.add()
    blocks.branch(op.arg, blocks.after, failure)
    rewriter.move_to(failure)
    if libc.is_there(rewriter):
        status, pointer = types.integer(32), llvm.PtrType()
        libc.call(rewriter, "puts", [_text(op.msg, rewriter)], status)
        # `abort` would lose what waits in the buffer of a pipe or a file.
        all_streams = rewriter.value(llvm.MlirZeroOp, result=pointer)
        libc.call(rewriter, "fflush", [all_streams], status)
        libc.call(rewriter, "abort", [])
    else:
        rewriter.build(llvm.IntrTrapOp)
    rewriter.build(llvm.UnreachableOp)
    return blocks.finish()


def _text(text: str, rewriter: ConversionRewriter) -> SSAValue:
    """A pointer to it, as C holds it."""
    table = symbols.table_of(rewriter.root)
    key = "text", table, text
    if key not in rewriter.shared:
        taken = symbols.symbols_in(table)
        names = (f"message.{number}" for number in itertools.count(len(taken)))
        rewriter.shared[key] = name = next(n for n in names if n not in taken)
        made = llvm.MlirGlobalOp(
            name,
            llvm.ArrayType(len(text.encode()) + 1, types.integer(8)),
            linkage="private",
            constant=True,
            value=StringAttr(f"{text}\0"),
            initializer=Region(),
        )
        libc.add_to_module(rewriter, made)
    name = rewriter.shared[key]
    return rewriter.value(llvm.MlirAddressofOp, name, result=llvm.PtrType())
