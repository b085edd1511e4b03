"""Output through the C library, for the lowerings in `defs/`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Region, SSAValue

from odsgen.compiler.lowering import libc
from odsgen.compiler.lowering.descriptors import lowering, refuse
from odsgen.generated import llvm
from odsgen.generator.runtime.ir import symbols
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.types import type_functions as types

_INT = types.integer(32)


def printf(
    format: str, arguments: Sequence[SSAValue], ends_line: bool
) -> list[SSAValue]:
    rewriter = lowering()
    if not libc.is_there(rewriter):
        refuse("the target has no C library, whose `printf` it calls")
    values = list(map(rewriter.lowered, arguments))
    libc.call(rewriter, "printf", [c_string(format)], _INT, values)
    if ends_line:
        flush(rewriter)
    return []


def flush(rewriter: ConversionRewriter) -> None:
    all_streams = rewriter.value(llvm.MlirZeroOp, result=llvm.PtrType())
    libc.call(rewriter, "fflush", [all_streams], _INT)


def c_string(text: str) -> SSAValue:
    """A pointer to it, as C holds it."""
    rewriter = lowering()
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
