"""Module-level assembly, flags, comdats, aliases, and what the loader runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation

from odsgen.compiler.backend.llvm_ir.attributes import comdat_name
from odsgen.compiler.backend.llvm_ir.globals import write_alias, write_ifunc
from odsgen.compiler.backend.llvm_ir.instructions import Instructions
from odsgen.compiler.backend.llvm_ir.spelling import global_name, quoted, spell_type
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.runtime.support.environment import UNDEFINED

_STRUCTOR = "{ i32, ptr, ptr }"
_STRUCTORS: dict[type, str] = {
    llvm.MlirGlobalCtorsOp: "ctors",
    llvm.MlirGlobalDtorsOp: "dtors",
}
PREAMBLE_OPS = (
    llvm.ModuleFlagsOp,
    llvm.ComdatOp,
    llvm.MlirAliasOp,
    llvm.MlirIfuncOp,
    llvm.LinkerOptionsOp,
    *_STRUCTORS,
)


def refuse_startup_code(module: Operation, is_jit: bool = False) -> None:
    """llvmlite puts constructors in `.ctors`, which some linkers never run. A JIT runs no resolver."""
    for op in module.regions[0].ops:
        if type(op) in _STRUCTORS or (is_jit and isinstance(op, llvm.MlirIfuncOp)):
            hint = Note("`compile --emit llvm` keeps it, for clang to compile")
            message = f"odsgen cannot {'run' if is_jit else 'write machine'} code with {op.name}"
            raise error(message, place_of(op), hint)


def write_preamble(module: Operation, converter: TypeConverter) -> str:
    lines = list(_assembly(module))
    nodes: dict[str, list[str]] = defaultdict(list)
    structors: dict[str, list[str]] = defaultdict(list)
    for op in module.regions[0].ops:
        try:
            if isinstance(op, llvm.ModuleFlagsOp):
                nodes["module.flags"] += filter(None, map(_flag, op.flags))
            elif isinstance(op, llvm.LinkerOptionsOp):
                options = ", ".join(f"!{quoted(option)}" for option in op.options)
                nodes["linker.options"].append(f"!{{{options}}}")
            elif isinstance(op, llvm.ComdatOp):
                lines += map(_comdat, op.body.ops)
            elif isinstance(op, llvm.MlirAliasOp):
                lines.append(write_alias(op, Instructions(converter)))
            elif isinstance(op, llvm.MlirIfuncOp):
                lines.append(write_ifunc(op))
            elif kind := _STRUCTORS.get(type(op)):
                structors[kind] += _structors(op, getattr(op, kind))
        except UNDEFINED as fault:
            raise error(f"{op.name} has no LLVM IR: {fault}", place_of(op)) from None
    for kind, entries in structors.items():
        table = f"[{len(entries)} x {_STRUCTOR}] [{', '.join(entries)}]"
        lines.append(f"@llvm.global_{kind} = appending global {table}")
    numbers = count()
    for name, listed in nodes.items():
        numbered = {f"!{next(numbers)}": node for node in listed}
        lines += (f"{number} = {node}" for number, node in numbered.items())
        lines.append(f"!llvm.{name} = !{{{', '.join(numbered)}}}")
    return "".join(f"{line}\n" for line in lines)


def _structors(op: Any, functions: Sequence[str]) -> Iterator[str]:
    for name, priority, data in zip(functions, op.priorities, op.data, strict=True):
        is_symbol = isinstance(data, SymbolRefAttr)
        key = global_name(data.root_reference.data) if is_symbol else "null"
        yield f"{_STRUCTOR} {{ i32 {priority}, ptr {global_name(name)}, ptr {key} }}"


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
