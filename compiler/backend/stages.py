"""The calls into LLVM. Any of them may abort, so they run only in a child process."""

from __future__ import annotations

from functools import cache, partial
from typing import Any, Literal

from odsgen.compiler.backend.binding import llvm
from odsgen.compiler.backend.failures import BackendFailure
from odsgen.compiler.backend.intrinsics import check_intrinsics
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.backend.masked_stores import guarded_store
from odsgen.compiler.backend.replacement import replace_intrinsics
from odsgen.compiler.backend.support_routines import called_routines

Output = Literal["llvm", "asm", "obj", "functions"]
"""`functions` is the names of the module's functions, one on each line."""


def layout(machine: Machine) -> bytes:
    return str(_target_machine(machine, 0).target_data).encode()


def translate(
    ir: str,
    machine: Machine,
    level: int,
    optimize: bool,
    output: Output,
    vscale: int | None,
) -> bytes:
    """Only code generation shows which routines are called, so such code is compiled twice."""
    work = partial(_translate, ir, machine, level, optimize, output, vscale)
    found = work({})
    if optimize and output in ("asm", "obj") and (called := _routines(found, machine)):
        return work(called)
    return found


def _translate(
    ir: str,
    machine: Machine,
    level: int,
    optimize: bool,
    output: Output,
    vscale: int | None,
    routines: dict[str, str],
) -> bytes:
    target_machine, context = _target_machine(machine, level), llvm().create_context()
    with _parse(ir, machine, target_machine, context) as module:
        replace = partial(replace_intrinsics, module, context, target_machine)
        if vscale:
            replace(partial(_constant_vscale, vscale))
        if optimize:
            _optimize(module, target_machine, level)
            if machine.back_end.masked_store_bug:
                replace(guarded_store)
        for name, text in routines.items():
            _add_routine(module, name, _parse(text, machine, target_machine, context))
        if output == "functions":
            return "\n".join(function.name for function in module.functions).encode()
        if output == "llvm":
            return str(module).encode()
        if output == "asm":
            return str(target_machine.emit_assembly(module)).encode()
        return bytes(target_machine.emit_object(module))


def _routines(output: bytes, machine: Machine) -> dict[str, str]:
    """The optimised IR of those that the output calls, and of those that they call."""
    found: dict[str, str] = {}
    pending = list(called_routines(output, machine))
    for name, ir in pending:
        if name not in found:
            compiled = partial(_translate, ir, machine, 2, True)
            found[name] = compiled("llvm", None, {}).decode()
            pending += called_routines(compiled("asm", None, {}), machine)
    return found


def _add_routine(module: Any, name: str, routine: Any) -> None:
    """It is local, so that it takes the place of no library's for the rest of a program."""
    symbols = (*module.functions, *module.global_variables)
    if not any(
        each.name == name and not each.is_declaration and each.linkage.name != "private"
        for each in symbols
    ):
        module.link_in(routine)
        module.get_function(name).linkage = "internal"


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
        reloc=machine.back_end.relocation_model,
        codemodel="default",
    )


def _constant_vscale(vscale: int, intrinsic: Any) -> str | None:
    if not intrinsic.name.startswith("llvm.vscale."):
        return None
    return f"ret {intrinsic.global_value_type.get_function_return()} {vscale}"


def _parse(ir: str, machine: Machine, target_machine: Any, context: Any) -> Any:
    # The parser takes default alignments from the layout, so it must come first.
    header = (
        'source_filename = "odsgen"\n'
        f'target datalayout = "{target_machine.target_data}"\n'
        f'target triple = "{machine.triple}"\n'
    )
    module = llvm().parse_assembly(header + ir, context)
    module.name = "odsgen"
    module.verify()
    check_intrinsics(ir, module)
    return module


def _optimize(module: Any, target_machine: Any, level: int) -> None:
    tuning = llvm().create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization = tuning.slp_vectorization = level >= 2
    builder = llvm().create_pass_builder(target_machine, tuning)
    builder.getModulePassManager().run(module, builder)
