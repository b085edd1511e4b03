"""Keeps vectors of many rows in stack memory, and turns the ops on them into loops.

A vector is called tall when its rows are too many or too large to unroll. Unrolled, such
vectors make huge blocks and aggregates, on which LLVM takes quadratic time. `buffers`
holds the values, `rows` has the loop of each op, and `flow` carries them between blocks
and functions. Any other op gets its whole vector back, and is unrolled.
"""

from __future__ import annotations

from xdsl.ir import Operation

from odsgen.compiler.lowering.row_loops import flow, rows
from odsgen.compiler.lowering.row_loops.buffers import Buffers, is_tall
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generated import func, vector
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter


def loop_over_rows(module: Operation, env: PassEnvironment) -> None:
    converter = env.converter
    functions = [
        op
        for op in module.regions[0].ops
        if isinstance(op, func.FuncOp) and _has_tall_vectors(op, converter)
    ]
    for function in functions:
        _apply_loops_of_the_dialect(function, env)
    by_address = {
        op.sym_name: inner
        for op in functions
        if (inner := flow.split_off_body(op, converter))
    }
    for function in (*functions, *by_address.values()):
        buffers, ops = Buffers(function, converter), walk(function)[1:]
        is_by_address = function in by_address.values()
        flow.pass_addresses(function, ops, buffers, is_by_address)
        for op in ops:
            if isinstance(op, func.CallOp) and op.callee in by_address:
                flow.call(op, by_address[op.callee], buffers)
            elif isinstance(op, func.ReturnOp) and is_by_address:
                flow.return_by_address(op, function, buffers)
            elif flow.forwards_operands(op):
                flow.copy_operands(op, buffers)
            else:
                rows.rewrite(op, buffers)
            buffers.release_operands(op)
        buffers.finish()
    if by_address:
        flow.erase_unused([op for op in functions if op.sym_name in by_address], module)


def _apply_loops_of_the_dialect(function: Operation, env: PassEnvironment) -> None:
    """Those of `print` and `transpose`, which would otherwise be unrolled."""
    from odsgen.compiler.passes.rule_passes import apply_pass

    if any(
        isinstance(op, vector.PrintOp | vector.TransposeOp) for op in walk(function)
    ):
        apply_pass(vector.DIALECT.passes["convert-vector-to-scf"], function, env)


def _has_tall_vectors(function: Operation, converter: TypeConverter) -> bool:
    if (block := function.regions[0].first_block) is None:
        return False
    types = {v.type for op in walk(function) for v in (*op.operands, *op.results)}
    return any(is_tall(type, converter) for type in (*types, *block.arg_types))
