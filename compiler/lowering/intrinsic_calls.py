"""The call that a raw op stands for, and that call as stock MLIR can read it."""

from __future__ import annotations

from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from odsgen.compiler.lowering.inline_asm import spell_out
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generated import llvm
from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.expressions.scope import applies, clause_value, scope_of
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import erase, replace_uses, walk
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.immediates import immediate
from odsgen.generator.runtime.rewriting.op_builder import flatten
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.types import type_functions as types


class Call(NamedTuple):
    name: str
    arguments: list[SSAValue | Constant | str]
    """A constant has an LLVM type, and without a value is poison. A string is metadata."""


def call_of(op: Operation, converter: TypeConverter) -> Call | None:
    """None where the op is no call of an intrinsic."""
    definition = definition_of(op)
    if definition is None or not definition.spec.intrinsics:
        return None
    scope = scope_of(op)
    with converter.in_force():
        for intrinsic in definition.spec.intrinsics:
            if not applies(op, intrinsic.when):
                continue
            if intrinsic.arguments:
                listed = clause_value(op, intrinsic.arguments, "an argument")
            else:
                immediates = (immediate(scope, name) for name in definition.attributes)
                listed = [*op.operands, *immediates]
            given = (item for item in flatten(listed) if item is not None)
            return Call(intrinsic.name, [_typed(item, converter) for item in given])
    raise error(f"no `intrinsic` clause of {op.name} takes these types", place_of(op))


def _typed(item: Any, converter: TypeConverter) -> Any:
    if isinstance(item, bool):
        return Constant(item, types.integer(1))
    if isinstance(item, Constant) and item.type:
        return Constant(item.value, converter.lowered(item.type))
    return item


def call_intrinsics(module: Operation, env: PassEnvironment) -> None:
    """Stock MLIR knows few raw ops, but `llvm.call_intrinsic` carries any intrinsic."""
    for op in walk(module):
        is_built_in = type(op).__module__.startswith("odsgen.")
        is_stock = is_built_in and op.name.startswith("llvm.")
        call = None if is_stock else call_of(op, env.converter)
        if call is None:
            continue
        rewriter = Rewriter(op, llvm.MlirConstantOp)
        arguments = [_value(rewriter, argument) for argument in call.arguments]
        several = len(op.results) > 1
        result = [llvm.StructType(op.result_types)] if several else op.result_types
        made = rewriter.build(llvm.CallIntrinsicOp, arguments, call.name, result=result)
        for at, old in enumerate(op.results):
            new: SSAValue = made.results[0]
            if several:
                new = rewriter.value(llvm.ExtractvalueOp, new, position=[at])
            replace_uses(old, new)
        erase(op)
    for op in walk(module):
        if isinstance(op, llvm.CallOp | llvm.CallIntrinsicOp):
            op.operandSegmentSizes = len(op.operands), 0
        elif isinstance(op, llvm.InlineAsmOp):
            spell_out(op, env.target)


def _value(rewriter: Rewriter, argument: SSAValue | Constant | str) -> SSAValue:
    if isinstance(argument, str):
        message = f"{rewriter.root.name} takes metadata, which MLIR's llvm dialect lacks; use `--emit llvm`"
        raise error(message, place_of(rewriter.root))
    if not isinstance(argument, Constant):
        return argument
    assert argument.type is not None
    if argument.value is None:
        return rewriter.value(llvm.MlirPoisonOp, result=argument.type)
    return rewriter.constant(argument.value, argument.type, llvm.DIALECT)
