"""Module-level assembly, flags, comdats and aliases."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr
from xdsl.ir import Attribute, Operation

from odsgen.compiler.backend.llvm_ir.attributes import comdat_name
from odsgen.compiler.backend.llvm_ir.globals import write_alias
from odsgen.compiler.backend.llvm_ir.instructions import Instructions
from odsgen.compiler.backend.llvm_ir.spelling import quoted, spell_type
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.runtime.support.environment import UNDEFINED

_UNSUPPORTED = (llvm.MlirGlobalCtorsOp, llvm.MlirGlobalDtorsOp, llvm.LinkerOptionsOp)
PREAMBLE_OPS = (llvm.ModuleFlagsOp, llvm.ComdatOp, llvm.MlirAliasOp, *_UNSUPPORTED)


def write_preamble(module: Operation, converter: TypeConverter) -> str:
    lines = list(_assembly(module))
    flags: list[str] = []
    for op in module.regions[0].ops:
        try:
            if isinstance(op, llvm.ModuleFlagsOp):
                flags += filter(None, map(_flag, op.flags))
            elif isinstance(op, llvm.ComdatOp):
                lines += map(_comdat, op.body.ops)
            elif isinstance(op, llvm.MlirAliasOp):
                lines.append(write_alias(op, Instructions(converter)))
        except UNDEFINED as fault:
            raise error(f"{op.name} has no LLVM IR: {fault}", place_of(op)) from None
        if isinstance(op, _UNSUPPORTED):
            hint = Note("`--emit mlir` keeps it for stock `mlir-translate`")
            message = f"odsgen does not write {op.name} as LLVM IR"
            raise error(message, place_of(op), hint)
    if flags:
        lines += (f"!{at} = {flag}" for at, flag in enumerate(flags))
        numbers = ", ".join(f"!{at}" for at in range(len(flags)))
        lines.append(f"!llvm.module.flags = !{{{numbers}}}")
    return "".join(f"{line}\n" for line in lines)


def _assembly(module: Operation) -> Iterator[str]:
    lines: Attribute = module.attributes.get("llvm.module_asm", ArrayAttr([]))
    if not isinstance(lines, ArrayAttr) or not all(
        isinstance(x, StringAttr) for x in lines
    ):
        raise error("`llvm.module_asm` must be a list of strings", place_of(module))
    return (f"module asm {quoted(line.data)}" for line in lines)


def _comdat(selector: Any) -> str:
    if not isinstance(selector, llvm.ComdatSelectorOp):
        raise ValueError(f"it holds {selector.name}, which is no selector")
    return f"{comdat_name(selector.sym_name)} = comdat {selector.comdat}"


def _flag(flag: Any) -> str:
    """Some choose the ABI or the code model. Those that are no number or string are profiles."""
    if isinstance(flag.value, IntegerAttr):
        value = f"{spell_type(flag.value.type)} {flag.value.value.data}"
    elif isinstance(flag.value, StringAttr):
        value = f"!{quoted(flag.value.data)}"
    else:
        return ""
    return f"!{{i32 {flag.behavior.value}, !{quoted(flag.key)}, {value}}}"
