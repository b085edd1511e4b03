"""Runs many blocks in one program, each on every row of a table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import FunctionType, IntegerType, i8
from xdsl.ir import Attribute, Block, Region, SSAValue

from odsgen.compiler.execution.emulators import possible_vscales
from odsgen.compiler.execution.scalars import Array
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.program import Program
from odsgen.compiler.proofs.instructions import webassembly
from odsgen.compiler.proofs.instructions.inputs import VSCALE, lane_size
from odsgen.compiler.target import Target
from odsgen.generated import arith, func, llvm, scf, vector
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.support.files import text_source
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Int

_SWEEP = """
func.func @sweep(%table: memref<?x?xi8>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = memref.dim %table, %zero : memref<?x?xi8>
  %width = memref.dim %table, %one : memref<?x?xi8>
  %start = memref.extract_aligned_pointer_as_index %table : memref<?x?xi8> -> index
  %size = arith.muli %rows, %width : index
  scf.for %offset = %zero to %size step %width {
    %sum = arith.addi %start, %offset : index
    %address = arith.index_cast %sum : index to i64
    %row = llvm.inttoptr %address : i64 to !llvm.ptr
  }
  return
}"""


class Step(NamedTuple):
    """A block, and where in a row its arguments and its results lie."""

    block: Block
    arguments: Sequence[int]
    results: Sequence[int]


def run(
    steps: Sequence[Step], table: Array, target: Target, context: Context, level: int
) -> Array:
    """The table afterwards. Raises Error."""
    module = parse_module(text_source("<comparison>", _SWEEP), context)
    end: Any = next(op for op in module.walk() if isinstance(op, scf.YieldOp))
    row = end.prev_op.res
    for number, step in enumerate(steps):
        module.regions[0].block.add_op(_function(f"step{number}", step))
        Rewriter(end).build(func.CallOp, [row], callee=f"step{number}", results_=[])
    env = PassEnvironment(target, context)
    if webassembly.is_webassembly(target):
        code = Program(module, env, level, as_written=True).object_code()
        return webassembly.sweep(code, table)
    program = Program(module, env, level, ["sweep"], as_written=True)
    program.signatures["sweep"] = program.signatures["sweep"]._replace(
        reports_arrays=True
    )
    # The rows take turns at two lengths of scalable vectors.
    possible = possible_vscales(target)
    vscales = [possible[0], VSCALE] if possible else [None]
    after = np.empty_like(table)
    for first, vscale in enumerate(vscales):
        rows = np.s_[first :: len(vscales)]
        report = program.run("sweep", [table[rows].copy()], vscale)
        after[rows] = report["buffers"][0].view(table.dtype)
    return after


def is_scalable_block(block: Block) -> bool:
    values = (*block.args, *(value for op in block.ops for value in op.results))
    counts_lanes = any(isinstance(op, vector.VscaleOp) for op in block.ops)
    return counts_lanes or any(types.scalable(value.type) for value in values)


def _as_stored(type: Attribute) -> Attribute:
    if types.elem(type) not in Int:
        return type
    return types.with_elem(type, IntegerType(8 * lane_size(type)))


def _function(name: str, step: Step) -> Any:
    body = Block([end := func.ReturnOp([])], arg_types=[llvm.PtrType()])
    rewriter, (*ops, last) = Rewriter(end), step.block.ops

    def address(offset: int) -> SSAValue:
        return rewriter.value(
            llvm.GetelementptrOp, body.args[0], [], [offset], i8, res=llvm.PtrType()
        )

    def resized(op_class: Any, value: SSAValue, type: Attribute) -> SSAValue:
        return (
            value if value.type == type else rewriter.value(op_class, value, out=type)
        )

    copies: dict[SSAValue, SSAValue] = {}
    for argument, offset in zip(step.block.args, step.arguments, strict=False):
        if argument.first_use:
            stored = _as_stored(argument.type)
            loaded = rewriter.value(
                llvm.LoadOp, address(offset), alignment=1, res=stored
            )
            copies[argument] = resized(arith.TrunciOp, loaded, argument.type)
    for op in ops:
        rewriter.insert(op.clone(copies))
    for result, offset in zip(last.operands, step.results, strict=False):
        whole = resized(arith.ExtuiOp, copies[result], _as_stored(result.type))
        rewriter.build(llvm.StoreOp, whole, address(offset), alignment=1)
    type = FunctionType.from_lists(body.arg_types, [])
    return func.FuncOp(sym_name=name, function_type=type, body=Region(body))
