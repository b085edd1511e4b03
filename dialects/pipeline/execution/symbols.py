"""What the functions and globals of a module must be like for us to load and run it."""

from __future__ import annotations

from mmap import PAGESIZE
from typing import Any

from odsgen.dialects.pipeline.backend import Machine, host_machine
from odsgen.dialects.pipeline.execution.linking import host_address
from odsgen.dialects.pipeline.llvm_ir.writer import KERNEL_MARKS
from odsgen.generated import llvm
from odsgen.generator.runtime.diagnostics import Note, error
from odsgen.generator.runtime.locations import place_of


def as_linked(op: Any, machine: Machine) -> Any:
    """The op, or a copy of it that is changed so that it can run."""
    if obstacle := _obstacle(op, machine):
        hint = Note("`odsgen compile` can still build it")
        raise error(
            f"cannot run code with @{op.sym_name}: {obstacle}", place_of(op), hint
        )
    # LLVM calls the C library by itself, and `math.exp` must not reach the module's `@exp`.
    hides = _is_defined(op) and "\0" not in op.sym_name and host_address(op.sym_name)
    if not hides and KERNEL_MARKS.keys().isdisjoint(op.attributes):
        return op
    copy = op.clone()
    if hides:
        copy.linkage, copy.visibility_ = llvm.Linkage.private, llvm.Visibility.default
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
    if on_host and (op.alignment or 0) > PAGESIZE and _is_defined(op):
        return f"LLVM's JIT aligns nothing to more than a page, of {PAGESIZE} bytes"
    return ""


def _is_defined(op: Any) -> bool:
    if op.linkage is llvm.Linkage.available_externally:
        return False
    has_value = isinstance(op, llvm.MlirGlobalOp) and op.value is not None
    is_local = op.linkage in (llvm.Linkage.internal, llvm.Linkage.private)
    return has_value or is_local or op.regions[0].first_block is not None
