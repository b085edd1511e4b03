"""The calls into LLVM. Any of them may abort, so they run only in a child process."""

from __future__ import annotations

from functools import cache
from typing import Any, Literal

from odsgen.compiler.backend.binding import llvm
from odsgen.compiler.backend.complaints import BackendFailure
from odsgen.compiler.backend.intrinsics import check_intrinsics
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.backend.masked_stores import STORES, guard_masked_stores

Output = Literal["llvm", "asm", "obj"]


def relocation_model(machine: Machine) -> str:
    # WebAssembly's position-independent code is for dynamic linking only.
    return "static" if machine.architecture.startswith("wasm") else "pic"


def layout(machine: Machine) -> bytes:
    return str(_target_machine(machine, 0).target_data).encode()


def translate(
    ir: str, machine: Machine, level: int, optimize: bool, output: Output
) -> bytes:
    target_machine = _target_machine(machine, level)
    with _prepare(ir, machine, target_machine, level if optimize else None) as module:
        if output == "llvm":
            return str(module).encode()
        if output == "asm":
            return str(target_machine.emit_assembly(module)).encode()
        return bytes(target_machine.emit_object(module))


@cache
def _target_machine(machine: Machine, level: int) -> Any:
    try:
        target = llvm().Target.from_triple(machine.triple)
    except RuntimeError:
        raise BackendFailure(f"LLVM has no back end for `{machine.triple}`") from None
    return target.create_target_machine(
        machine.cpu,
        machine.features,
        opt=level,
        reloc=relocation_model(machine),
        codemodel="default",
    )


def _prepare(ir: str, machine: Machine, target_machine: Any, level: int | None) -> Any:
    module = _parse(ir, machine, target_machine)
    if level is None:
        return module
    _optimize(module, target_machine, level)
    is_x86 = machine.architecture in ("x86_64", "i686")
    if is_x86 and any(each.name.startswith(STORES) for each in module.functions):
        with module as unguarded:
            text = guard_masked_stores(str(unguarded))
        module = llvm().parse_assembly(text, llvm().create_context())
        module.name = "odsgen"
    return module


def _parse(ir: str, machine: Machine, target_machine: Any) -> Any:
    # The parser takes default alignments from the layout, so it must come first.
    header = (
        'source_filename = "odsgen"\n'
        f'target datalayout = "{target_machine.target_data}"\n'
        f'target triple = "{machine.triple}"\n'
    )
    module = llvm().parse_assembly(header + ir, llvm().create_context())
    module.name = "odsgen"
    module.verify()
    check_intrinsics(ir, module)
    return module


def _optimize(module: Any, target_machine: Any, level: int) -> None:
    tuning = llvm().create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization = tuning.slp_vectorization = level >= 2
    builder = llvm().create_pass_builder(target_machine, tuning)
    builder.getModulePassManager().run(module, builder)
