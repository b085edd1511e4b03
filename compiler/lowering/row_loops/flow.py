"""Carries tall vectors between blocks and functions by address.

A vector is copied as it leaves and as it arrives, so that a loop can swap two of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Any

from xdsl.dialects.builtin import DictionaryAttr, SymbolRefAttr, UnitAttr, VectorType
from xdsl.ir import Block, Operation, Region, SSAValue

from odsgen.compiler.backend.llvm_ir.writer import KERNEL_MARKS
from odsgen.compiler.lowering.c_interface import WANTED
from odsgen.compiler.lowering.functions import type_of
from odsgen.compiler.lowering.row_loops.buffers import POINTER, Buffers, before, is_tall
from odsgen.generated import cf, func, scf
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ir.walk import erase, replace_uses, walk
from odsgen.generator.runtime.ir.xdsl_internals import set_type
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.types import type_functions as types

_BRANCHES = (cf.BrOp, cf.CondBrOp, cf.SwitchOp)
_STRUCTURED = (scf.ForOp, scf.IfOp, scf.WhileOp, scf.IndexSwitchOp, scf.ExecuteRegionOp)


def unused_name(function: func.FuncOp, suffix: str) -> str:
    assert function.parent is not None
    taken = {getattr(op, "sym_name", None) for op in function.parent.ops}
    names = (f"{function.sym_name}.{suffix}{number or ''}" for number in count())
    return next(name for name in names if name not in taken)


def split_off_body(op: func.FuncOp, converter: TypeConverter) -> func.FuncOp | None:
    """Moves the body to a private function, for which `pass_addresses` makes the signature.

    The op keeps stock MLIR's calling convention, and only calls that function.
    """
    type = type_of(op)
    passes_tall = any(is_tall(t, converter) for t in (*type.inputs, *type.outputs))
    is_replaceable = "llvm.linkage" in op.attributes
    if is_replaceable or not passes_tall:
        return None
    inner = op.clone_without_regions()
    inner.sym_name, inner.sym_visibility = unused_name(op, "rows"), "private"
    for name in (WANTED, *KERNEL_MARKS):
        inner.attributes.pop(name, None)
    op.body.move_blocks(inner.body)
    at = before(op)
    at.insert(inner)
    op.body.add_block(block := Block(arg_types=type.inputs))
    at.move_to(block)
    call = func.CallOp(block.args, callee=op.sym_name, results_=list(type.outputs))
    at.insert(func.ReturnOp(at.insert(call).results))
    # To schedule the loads of a tall result takes LLVM quadratic time.
    op.attributes.pop("always_inline", None)
    op.attributes["optimize_none"], op.no_inline = UnitAttr(), True
    return inner


def erase_unused(wrappers: Sequence[func.FuncOp], module: Operation) -> None:
    """At `-O0` LLVM would compile them, at great cost."""
    named = {
        attribute.root_reference.data
        for op in walk(module)
        for attribute in (*op.properties.values(), *op.attributes.values())
        if isinstance(attribute, SymbolRefAttr)
    }
    for op in wrappers:
        is_local = op.sym_visibility == "private" and WANTED not in op.attributes
        if is_local and op.sym_name not in named:
            erase(op)


def forwards_operands(op: Operation) -> bool:
    """Whether its tall operands become arguments or results that `pass_addresses` retypes."""
    if isinstance(op, scf.YieldOp | scf.ConditionOp):
        return isinstance(op.parent_op(), _STRUCTURED)
    if isinstance(op, _BRANCHES):
        has_vectors = any(isinstance(type, VectorType) for type in op.operand_types)
        return has_vectors and _only_cf_branches(op.parent_region())
    return isinstance(op, _STRUCTURED)


def _only_cf_branches(region: Region | None) -> bool:
    ends = (block.last_op for block in region.blocks) if region else ()
    return all(isinstance(end, _BRANCHES) for end in ends if end and end.successors)


def pass_addresses(
    function: func.FuncOp, ops: list[Operation], buffers: Buffers, has_signature: bool
) -> None:
    """Retypes the arguments of blocks and the results of `scf`, and perhaps the function's."""
    for op in (function, *ops):
        is_structured = isinstance(op, _STRUCTURED)
        for region in op.regions:
            every = list(region.blocks)
            blocks = every[1:] if _only_cf_branches(region) else []
            if is_structured or (op is function and has_signature):
                blocks += every[:1]
            for value in (value for block in blocks for value in block.args):
                _receive_address(value, value.owner.first_op, buffers)
        for result in op.results if is_structured else ():
            _receive_address(result, op.next_op, buffers)
    if has_signature:
        _add_result_addresses(function, buffers.converter)


def _receive_address(value: SSAValue, first_user: Any, buffers: Buffers) -> None:
    if buffers.is_tall(value):
        # A placeholder takes over its uses.
        (whole,) = before(first_user).insert(casts.new_cast([], [value.type])).results
        replace_uses(value, whole)
        set_type(value, POINTER)
        buffers.fill(whole, buffers.rows_at(value, whole.type))
        buffers.replace(whole.op)


def _add_result_addresses(function: func.FuncOp, converter: TypeConverter) -> None:
    entry, outputs = function.body.blocks[0], type_of(function).outputs
    kept = [at for at, type in enumerate(outputs) if not is_tall(type, converter)]
    for _ in range(len(outputs) - len(kept)):
        entry.insert_arg(POINTER, len(entry.args))
        if function.arg_attrs:
            function.arg_attrs = (*function.arg_attrs, DictionaryAttr({}))
    if function.res_attrs:
        function.res_attrs = tuple(function.res_attrs[at] for at in kept) or None
    results = [outputs.data[at] for at in kept]
    function.function_type = types.function_type(entry.arg_types, results)


def copy_operands(op: Operation, buffers: Buffers) -> None:
    for at, value in enumerate(op.operands):
        if buffers.is_tall(value):
            op.operands[at] = buffers.copy(value, buffers.new(value.type, op), op)


def return_by_address(
    op: func.ReturnOp, function: func.FuncOp, buffers: Buffers
) -> None:
    tall = list(filter(buffers.is_tall, op.operands))
    addresses = function.body.blocks[0].args
    for value, address in zip(reversed(tall), reversed(addresses), strict=False):
        buffers.copy(value, address, op)
    op.operands = [value for value in op.operands if not buffers.is_tall(value)]


def call(op: func.CallOp, callee: func.FuncOp, buffers: Buffers) -> None:
    tall = filter(buffers.is_tall, dict.fromkeys(op.operands))
    copies = {v: buffers.copy(v, buffers.take(v.type, op), op) for v in tall}
    addresses = {v: buffers.take(v.type, op) for v in op.results if buffers.is_tall(v)}
    others = [value for value in op.results if value not in addresses]
    made = func.CallOp(
        [*(copies.get(value, value) for value in op.operands), *addresses.values()],
        callee=callee.sym_name,
        no_inline=op.no_inline,
        results_=[value.type for value in others],
    )
    before(op).insert(made)
    for old, new in zip(others, made.results, strict=True):
        replace_uses(old, new)
    for value, address in addresses.items():
        buffers.define(value, address)
    for operand, address in copies.items():
        buffers.release(address, operand.type, op)
    buffers.replace(op)
