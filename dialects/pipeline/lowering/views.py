"""Lowers the ops that read a memref's layout, or give the same memory another one."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from odsgen.dialects.pipeline.lowering.descriptors import Arithmetic, Descriptor
from odsgen.generated import llvm
from odsgen.generator.runtime import constants
from odsgen.generator.runtime import type_functions as types
from odsgen.generator.runtime.conversion import Converting


def dim(op: Any, rewriter: Converting) -> SSAValue:
    source, value = Descriptor(rewriter, op.source), Arithmetic(rewriter).value
    rank, index = types.rank(source.type), rewriter.lowered(op.index)
    if constants.is_constant(index) and constants.value_of(index) in range(rank):
        return value(source.size(int(constants.value_of(index))))
    found = value(source.size(0))
    for at in range(1, rank):
        is_it = rewriter.value(llvm.IcmpOp, index, at, predicate="eq")
        found = rewriter.value(llvm.SelectOp, is_it, value(source.size(at)), found)
    return found
