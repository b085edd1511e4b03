"""What the lowering of `cf` needs of Python: block arguments and aborts."""

from __future__ import annotations

from xdsl.ir import Block

from odsgen.compiler.lowering import libc
from odsgen.compiler.lowering.descriptors import lowering
from odsgen.compiler.lowering.printing import c_string, flush
from odsgen.generated import llvm
from odsgen.generator.runtime.types import type_functions as types


def retyped(block: Block) -> Block:
    lowering().lower_arguments(block)
    return block


def abort(message: str) -> None:
    rewriter = lowering()
    if libc.is_there(rewriter):
        libc.call(rewriter, "puts", [c_string(message)], types.integer(32))
        # `abort` would lose what waits in the buffer of a pipe or a file.
        flush(rewriter)
        libc.call(rewriter, "abort", [])
    else:
        rewriter.build(llvm.IntrTrapOp)
