"""`odsgen run`: compiles a kernel and calls it once, on this CPU or under qemu."""

from __future__ import annotations

import signal
import sys
from collections.abc import Sequence
from typing import Any

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.features import missing_on_host
from odsgen.compiler.backend.isolation import Died
from odsgen.compiler.backend.machine import Machine, host_machine
from odsgen.compiler.execution.emulation import NEWER_THAN_QEMU, run_emulated
from odsgen.compiler.execution.emulators import (
    can_run,
    emulated_architectures,
    possible_vscales,
)
from odsgen.compiler.execution.exchange import Report
from odsgen.compiler.execution.linking import POINTER_SIZE, placed_at
from odsgen.compiler.execution.native import run_natively
from odsgen.compiler.execution.signature import Signature
from odsgen.compiler.target import Target
from odsgen.generator.runtime.support.diagnostics import Error, Note, error

_LINES_SHOWN = 20
_CAUSES = {
    signal.SIGSEGV: "it read or wrote memory that is not its own, or overflowed its stack",
    signal.SIGBUS: "it read or wrote memory that is misaligned or not its own",
    signal.SIGILL: "it reached a trap, or an instruction that the CPU does not have",
    signal.SIGTRAP: "it reached a trap",
    signal.SIGFPE: "an integer division was by zero, or overflowed",
    signal.SIGABRT: "it aborted",
    signal.SIGKILL: "it was killed, perhaps for want of memory",
}


def run(
    ir: str,
    target: Target,
    level: int,
    signature: Signature,
    arguments: Sequence[Any],
    vscale: int | None = None,
    libraries: Sequence[str] = (),
) -> Report:
    """{"results": [...], "buffers": [...]}. What the kernel prints goes to standard error."""
    signature.slots(POINTER_SIZE)
    machine = target._machine
    assert machine is not None
    if not can_run(target):
        raise error(
            f"cannot run code for {machine.triple}; `odsgen compile` can still build it",
            signature.place,
            Note(f"what runs is Linux code for {', '.join(emulated_architectures())}"),
        )
    on_host = machine.architecture == host_machine().architecture
    missing = missing_on_host(machine) if on_host else ()
    natively = on_host and not missing and vscale is None
    if libraries and not natively:
        raise error(
            "`--shared-libs` needs code that runs on this CPU, and this runs under qemu",
            signature.place,
        )
    vscale = None if natively else _checked_vscale(target, vscale, signature)
    if vscale and vscale.bit_count() > 1:
        # LLVM takes vscale for a power of two, and makes a mask of `n % vscale`. So it gets
        # the number instead, at a level where the vectoriser writes no such code itself.
        code = codegen.object_code(ir, machine, min(level, 1), vscale)
    else:
        code = codegen.object_code(ir, machine, level)
    with placed_at(signature.place):
        if natively:
            outcome = run_natively(code, signature, arguments, libraries)
        else:
            outcome = run_emulated(code, target, signature, arguments, vscale)

    if isinstance(outcome, Died):
        if missing and outcome.status == -signal.SIGILL:
            raise error(
                f"cannot run @{signature.name}: this CPU lacks {', '.join(missing)}, and "
                "under qemu it reached an instruction that qemu lacks too, or a trap",
                signature.place,
            )
        notes = [Note(f"it ran under qemu, as this CPU lacks {', '.join(missing)}")]
        if not natively and outcome.status == -signal.SIGILL:
            raise _crash(signature, outcome, NEWER_THAN_QEMU)
        raise _crash(signature, outcome, *(notes if missing else ()))
    if outcome.printed:
        print(outcome.printed, end="", file=sys.stderr)
    return outcome.value


def _checked_vscale(
    target: Target, vscale: int | None, signature: Signature
) -> int | None:
    """The vscale to run at: the smallest, unless one is asked for."""
    possible, machine = possible_vscales(target), Machine(target.get("triple"))
    if possible is not None and not possible:
        raise error("qemu has no vectors as long as this target's", signature.place)
    if vscale is None:
        return min(possible) if possible else None
    if not possible:
        raise error(
            "`--vscale` needs a target with scalable vectors, SVE, SME or RISC-V's V, "
            f"and this {machine.architecture} target has none",
            signature.place,
        )
    if vscale not in possible:
        raise error(
            f"this {machine.architecture} target cannot run at vscale {vscale}; "
            f"choose one of {', '.join(map(str, possible))}",
            signature.place,
        )
    return vscale


def _crash(signature: Signature, death: Died, *circumstances: Note) -> Error:
    lines = death.printed.splitlines()[-_LINES_SHOWN:]
    notes = [Note("\n  ".join(["it printed", *lines]))] if lines else []
    message = f"@{signature.name} crashed: {_cause_of_death(death.status)}"
    return error(message, signature.place, *circumstances, *notes)


def _cause_of_death(status: int | None) -> str:
    if status is None:
        return "it ended its process"
    if status >= 0:
        return f"it ended its process with status {status}"
    for number, cause in _CAUSES.items():
        if number == -status:
            return f"{cause} ({number.name})"
    return f"it was stopped by signal {-status}"
