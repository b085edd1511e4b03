"""Adjusts or refuses the functions and globals of a module that is to be run."""

from __future__ import annotations

from mmap import PAGESIZE
from typing import Any

from odsgen.compiler.backend.library_names import (
    hidden,
    is_defined,
    takes_a_library_name,
)
from odsgen.compiler.backend.llvm_ir.writer import KERNEL_MARKS
from odsgen.compiler.backend.machine import Machine, host_machine
from odsgen.compiler.execution.linking import host_address
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import Note, error


def as_linked(op: Any, machine: Machine) -> Any:
    """The op, or a copy of it that is changed so that it can run."""
    if obstacle := _obstacle(op, machine):
        hint = Note("`odsgen compile` can still build it")
        raise error(
            f"cannot run code with @{op.sym_name}: {obstacle}", place_of(op), hint
        )
    # LLVM calls the C library by itself, and `math.exp` must not reach the module's `@exp`.
    hides = takes_a_library_name(op) or (
        is_defined(op) and "\0" not in op.sym_name and host_address(op.sym_name)
    )
    if not hides and KERNEL_MARKS.keys().isdisjoint(op.attributes):
        return op
    copy = hidden(op.clone()) if hides else op.clone()
    # On a CPU, a GPU's kernel is called as any function is.
    for mark in KERNEL_MARKS:
        copy.attributes.pop(mark, None)
    return copy


def _obstacle(op: Any, machine: Machine) -> str:
    if isinstance(op, llvm.MlirGlobalOp) and op.thread_local_:
        return "a kernel has no thread-local storage"
    if op.sym_name == "_GLOBAL_OFFSET_TABLE_":
        return "the linker keeps that name for itself"
    on_host = machine.architecture == host_machine().architecture
    if on_host and (op.alignment or 0) > PAGESIZE and is_defined(op):
        return f"LLVM's JIT aligns nothing to more than a page, of {PAGESIZE} bytes"
    return ""
