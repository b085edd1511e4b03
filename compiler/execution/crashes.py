"""Says how a kernel died."""

from __future__ import annotations

import signal

from odsgen.compiler.backend.isolation import Died
from odsgen.compiler.execution.signature import Signature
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


def crash(signature: Signature, death: Died, *circumstances: Note) -> Error:
    lines = death.printed.splitlines()[-_LINES_SHOWN:]
    notes = [Note("\n  ".join(["it printed", *lines]))] if lines else []
    message = f"@{signature.name} crashed: {_cause(death.status)}"
    return error(message, signature.place, *circumstances, *notes)


def _cause(status: int | None) -> str:
    if status is None:
        return "it ended its process"
    if status >= 0:
        return f"it ended its process with status {status}"
    for number, cause in _CAUSES.items():
        if number == -status:
            return f"{cause} ({number.name})"
    return f"it was stopped by signal {-status}"
