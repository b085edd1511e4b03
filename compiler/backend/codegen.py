"""Optimises and compiles LLVM IR. Every failure of LLVM's is a `BackendFailure`."""

from __future__ import annotations

import signal
import subprocess
from collections.abc import Callable, Sequence
from functools import cache, partial

from odsgen.compiler.backend import stages
from odsgen.compiler.backend.failures import (
    BackendFailure,
    failure_from_exception,
    failure_from_output,
    reports_fault,
)
from odsgen.compiler.backend.isolation import Died, confine, each_isolated
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.backend.tools import find_tool
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.process import may_fork

# Level 0 would select instructions by other, less complete, means.
_PROBE_LEVEL = 2
_PROBE_SECONDS = 10.0
_NO_ASSEMBLER = "we don't have an asm parser for this target"


@cache
def data_layout(machine: Machine) -> str:
    return _unless_failed(_guarded([partial(stages.layout, machine)])[0]).decode()


def optimized_ir(ir: str, machine: Machine, level: int) -> str:
    """The IR after LLVM's pipeline for `-O<level>`, with the machine's data layout."""
    return _compile(ir, machine, level, "llvm").decode()


def surviving_functions(ir: str, machine: Machine, level: int) -> list[str]:
    """The names of those that the pipeline for `-O<level>` leaves in the module."""
    return _compile(ir, machine, level, "functions").decode().split("\n")


def assembly(ir: str, machine: Machine, level: int) -> str:
    return _compile(ir, machine, level, "asm").decode()


def object_code(
    ir: str, machine: Machine, level: int, vscale: int | None = None
) -> bytes:
    """A relocatable, position-independent object file. `vscale` replaces `llvm.vscale`."""
    if assembler := machine.back_end.assembler:
        raise error(
            f"LLVM writes no object files for {machine.architecture}; "
            f"use `--emit asm`, and assemble {assembler}"
        )
    return _compile(ir, machine, level, "obj", vscale)


def probe(irs: Sequence[str], machine: Machine) -> list[str | BackendFailure]:
    """The assembly of each module, not optimised first, or why there is none."""
    return [
        result if isinstance(result, BackendFailure) else result.decode()
        for result in _translate(irs, machine, _PROBE_LEVEL, False, "asm")
    ]


def _compile(
    ir: str,
    machine: Machine,
    level: int,
    output: stages.Output,
    vscale: int | None = None,
) -> bytes:
    if level not in range(4):
        raise ValueError(f"the optimisation level is 0, 1, 2 or 3, not {level!r}")
    return _unless_failed(_translate([ir], machine, level, True, output, vscale)[0])


def _translate(
    irs: Sequence[str],
    machine: Machine,
    level: int,
    optimize: bool,
    output: stages.Output,
    vscale: int | None = None,
) -> list[bytes | BackendFailure]:
    def task(ir: str, output: stages.Output) -> Callable[[], bytes]:
        work = partial(stages.translate, ir, machine, level, optimize, output, vscale)
        return work if optimize else partial(_with_time_limit, work, _PROBE_SECONDS)

    results = _guarded([task(ir, output) for ir in irs])
    # llvmlite assembles for the host alone. Other inline assembly goes to llc.
    for index, result in enumerate(results):
        if isinstance(result, BackendFailure) and _NO_ASSEMBLER in result.message:
            prepared = _unless_failed(_guarded([task(irs[index], "llvm")])[0])
            llc = partial(_llc, find_tool("llc"), prepared, machine, level, output)
            results[index] = _guarded([llc])[0]
    return results


def _guarded(tasks: Sequence[Callable[[], bytes]]) -> list[bytes | BackendFailure]:
    isolate = each_isolated
    if not may_fork():
        from odsgen.compiler.backend.worker import each_in_worker

        isolate = each_in_worker
    results: list[bytes | BackendFailure] = []
    for outcome in isolate([partial(_attempt, task) for task in tasks]):
        if isinstance(outcome, Died) or reports_fault(outcome.printed):
            results.append(failure_from_output(outcome.printed))
        else:
            results.append(outcome.value)
    return results


def _with_time_limit(task: Callable[[], bytes], seconds: float) -> bytes:
    """Some mixes of features send LLVM into a loop. The timer then ends the child."""
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    return task()


def _attempt(task: Callable[[], bytes]) -> bytes | BackendFailure:
    try:
        return task()
    except BackendFailure as failure:
        return failure
    except RuntimeError as exception:
        return failure_from_exception(exception)


def _llc(
    program: str, ir: bytes, machine: Machine, level: int, output: stages.Output
) -> bytes:
    command = [
        program,
        f"-O{level}",
        f"-mcpu={machine.cpu}",
        f"-mattr={machine.features}",
        f"-relocation-model={machine.back_end.relocation_model}",
        f"-filetype={output}",
        "-asm-verbose=false",
        "-o=-",
    ]
    llc = subprocess.run(command, input=ir, capture_output=True, preexec_fn=confine)
    printed = llc.stderr.decode(errors="replace")
    if llc.returncode or reports_fault(printed):
        raise failure_from_output(printed)
    return llc.stdout


def _unless_failed(result: bytes | BackendFailure) -> bytes:
    if isinstance(result, BackendFailure):
        raise result
    return result
