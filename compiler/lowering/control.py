"""What the lowering of `cf` needs of Python: block arguments and aborts."""

from __future__ import annotations

import itertools

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Region, SSAValue

from odsgen.compiler.lowering import libc
from odsgen.generated import llvm
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.rewriter import rewriter as current_rewriter
from odsgen.generator.runtime.types import type_functions as types


def retyped(block: Block) -> Block:
    rewriter = current_rewriter()
    assert isinstance(rewriter, ConversionRewriter)
    rewriter.lower_arguments(block)
    return block


def abort(message: str) -> None:
    rewriter = current_rewriter()
    assert isinstance(rewriter, ConversionRewriter)
    if libc.is_there(rewriter):
        status, pointer = types.integer(32), llvm.PtrType()
        libc.call(rewriter, "puts", [_text(message, rewriter)], status)
        # `abort` would lose what waits in the buffer of a pipe or a file.
        all_streams = rewriter.value(llvm.MlirZeroOp, result=pointer)
        libc.call(rewriter, "fflush", [all_streams], status)
        libc.call(rewriter, "abort", [])
    else:
        rewriter.build(llvm.IntrTrapOp)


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
