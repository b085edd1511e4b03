"""Links a kernel into a freestanding Linux program, for qemu to run."""

from __future__ import annotations

import subprocess
from enum import IntEnum
from pathlib import Path
from string import Template

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.elf import read_symbols
from odsgen.compiler.backend.llvm_ir.spelling import quoted
from odsgen.compiler.backend.tools import find_tool
from odsgen.compiler.execution import forwarding, routines
from odsgen.compiler.execution.emulators import emulator_fact, system_routine
from odsgen.compiler.execution.forwarding import Forwarded
from odsgen.compiler.execution.linking import UndefinedSymbol
from odsgen.compiler.execution.signature import Signature, entry_symbol
from odsgen.compiler.target import Target
from odsgen.generator.runtime.support.diagnostics import error

_SYSTEM_CALLS = ("read", "write", "mmap", "exit")


class Message(IntEnum):
    """What the parent and the guest say to each other, with the operands of each."""

    # From the parent.
    ALLOCATE = 1  # alignment, size; answered by DONE
    WRITE = 2  # address, size; the bytes follow
    READ = 3  # address, size; answered by the bytes
    CALL = 4  # address of the slots; answered by DONE
    # From the guest.
    DONE = 5  # a result
    FORWARD = 6  # the function's number; its cells follow, and are sent back
    ABORT = 7
    PRINT = 8  # the address of a format; `printf.py` has what follows


def build_guest(
    code: bytes, target: Target, signature: Signature, program: Path
) -> list[Forwarded]:
    """Write the program. Its calls to the host are numbered as in the list returned."""
    linker = find_tool("ld.lld")
    machine = target._machine
    assert machine is not None
    entry = entry_symbol(signature.name)
    runtime = _runtime("guest.ll", target, entry)
    kernel = read_symbols(code)
    if entry not in kernel.exported:
        raise signature.no_entry_point()

    word = f"i{target.get('pointer_bits')}"
    functions: list[Forwarded] = []
    # What we supply may itself need a routine, so go on until nothing is missing.
    while True:
        support = codegen.object_code(runtime, machine, 0)
        supplied = read_symbols(support)
        defined = {*kernel.exported, *supplied.exported}
        defined.update(emulator_fact(target, "linker_symbols"))
        needed = dict.fromkeys([*kernel.undefined, *supplied.undefined])
        if not (missing := [name for name in needed if name not in defined]):
            break
        for name in missing:
            if ir := routines.definition(name, target) or system_routine(name, target):
                runtime += ir
            elif name == "printf":
                runtime += _runtime("guest_printf.ll", target, entry)
                runtime += emulator_fact(target, "va_arg")
            elif function := forwarding.forwarded(name, target):
                runtime += forwarding.guest_stub(len(functions), function, word)
                functions.append(function)
            else:
                searched = "the small C library that kernels get under qemu"
                raise UndefinedSymbol(name, searched)

    objects = {
        program.with_name("kernel.o"): code,
        program.with_name("support.o"): support,
    }
    for path, data in objects.items():
        path.write_bytes(data)
    command = [linker, "-static", "--entry=odsgen.start", f"--output={program}"]
    linked = subprocess.run([*command, *objects], capture_output=True, input=b"")
    if linked.returncode:
        complaint = linked.stderr.decode(errors="replace").partition("\n")[0]
        reason = complaint.rpartition("error: ")[2]
        raise error(f"cannot link @{signature.name}: {reason}", signature.place)
    return functions


def _runtime(file: str, target: Target, entry: str) -> str:
    bits = target.get("pointer_bits")
    template = Template(Path(__file__).with_name(file).read_text())
    return template.substitute(
        {message.name: message.value for message in Message},
        entry="".join(f"\\{byte:02X}" for byte in entry.encode()),
        word=f"i{bits}",
        bits=bits,
        largest_logarithm=bits - 2,
        header_size=3 * bits // 8,
        cells_size=forwarding.CELLS_SIZE,
        system_call=quoted(emulator_fact(target, "system_call")),
        constraints=quoted(emulator_fact(target, "constraints") + ",~{memory}"),
        **{name: emulator_fact(target, name) for name in _SYSTEM_CALLS},
    )
