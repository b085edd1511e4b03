"""The last step of lowering for a machine: what LLVM leaves to a front end, if C is to link."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, Operation

from odsgen.compiler.backend.library_names import separate_from_library
from odsgen.compiler.lowering.widening import (
    attributes_at,
    dictionaries,
    extend_integers,
)
from odsgen.compiler.target.machine_description import fact
from odsgen.dialects.llvm.constants import members_of
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.walk import replace_uses, walk
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.support.environment import SYMBOLS, using
from odsgen.generator.runtime.targets import Description

_Member = tuple[tuple[int, ...], Attribute]


def conform_to_abi(module: Operation, target: Description) -> None:
    """A second run changes nothing, so the members of a split aggregate are extended too."""
    _split_aggregates(module, target)
    with using(SYMBOLS, {}):
        extend_integers(module, target)
    separate_from_library(module)


def _split_aggregates(module: Operation, target: Description) -> None:
    """Passes an aggregate member by member, where LLVM 22 would pass it wrongly.

    On RISC-V a vector or a wide integer that does not fit the registers goes by address. The back
    end gives all that is left of one argument a single address, and the members overwrite each other.
    """
    if not fact(target, "splits_aggregates"):
        return
    splitter = _Splitter(2 * target.get("pointer_bits"))
    for op in walk(module):
        if isinstance(op, llvm.FuncOp) and not op.sym_name.startswith("llvm."):
            splitter.function(op)
        elif isinstance(op, llvm.CallOp) and not (op.callee or "").startswith("llvm."):
            splitter.call(op)


def _members(type: Attribute) -> list[_Member]:
    """The position and the type of each that is no aggregate itself."""
    if not isinstance(type, llvm.ArrayType | llvm.StructType):
        return [((), type)]
    return [
        ((at, *position), inner)
        for at, member in enumerate(members_of(type))
        for position, inner in _members(member)
    ]


class _Splitter:
    def __init__(self, widest_in_registers: int) -> None:
        self._widest = widest_in_registers

    def _parts(self, type: Attribute) -> list[_Member]:
        return _members(type) if self._is_split(type) else [((), type)]

    def _is_split(self, type: Attribute) -> bool:
        is_aggregate = isinstance(type, llvm.ArrayType | llvm.StructType)
        return is_aggregate and any(
            isinstance(member, VectorType)
            or getattr(member, "bitwidth", 0) > self._widest
            for _, member in _members(type)
        )

    def _type(self, function: Any) -> Attribute:
        inputs = [part for each in function.inputs for _, part in self._parts(each)]
        return llvm.FuncType(function.result, inputs, function.is_variadic)

    def _attributes(self, listed: Any, types: Sequence[Attribute]) -> Any:
        origins = (at for at, type in enumerate(types) for _ in self._parts(type))
        return dictionaries([attributes_at(listed, at) for at in origins])

    def function(self, op: Any) -> None:
        inputs, entry = op.function_type.inputs, op.body.first_block
        if not any(map(self._is_split, inputs)):
            return
        op.function_type = self._type(op.function_type)
        op.arg_attrs = self._attributes(op.arg_attrs, inputs)
        if entry is None:
            return
        rewriter = Rewriter(op, llvm.MlirConstantOp)
        rewriter.move_to(entry.first_op)
        for old in [each for each in entry.args if self._is_split(each.type)]:
            whole = rewriter.value(llvm.MlirPoisonOp, result=old.type)
            for position, type in _members(old.type):
                part = entry.insert_arg(type, old.index)
                whole = rewriter.value(llvm.InsertvalueOp, whole, part, position)
            replace_uses(old, whole)
            entry.erase_arg(old)

    def call(self, op: Any) -> None:
        if not any(map(self._is_split, op.operand_types)):
            return
        rewriter = Rewriter(op, llvm.MlirConstantOp)
        op.arg_attrs = self._attributes(op.arg_attrs, op.operand_types[not op.callee :])
        if op.var_callee_type:
            op.var_callee_type = self._type(op.var_callee_type)
        op.operands = [
            rewriter.value(llvm.ExtractvalueOp, value, position) if position else value
            for value in op.operands
            for position, _ in self._parts(value.type)
        ]
        if op.operandSegmentSizes:
            op.operandSegmentSizes = len(op.operands), 0
