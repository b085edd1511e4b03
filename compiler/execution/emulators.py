"""The architectures that qemu runs for us, and the CPU that it is asked to be."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from odsgen.compiler.backend import Machine, enabled_features, find_tool
from odsgen.compiler.backend.tools import ask


class Architecture(NamedTuple):
    qemu: str
    pointer_size: int
    long_double: str
    # Inline assembly for a system call of a number and five arguments. The sixth, which
    # only `mmap` reads, is zero.
    system_call: str
    constraints: str
    # Linux's numbers for read, write, mmap and exit.
    numbers: tuple[int, int, int, int]


ARCHITECTURES = {
    "aarch64": Architecture(
        qemu="qemu-aarch64",
        pointer_size=8,
        long_double="fp128",
        system_call=r"mov x5, #0\0Asvc #0",
        constraints="={x0},{x8},0,{x1},{x2},{x3},{x4},~{x5}",
        numbers=(63, 64, 222, 93),
    ),
    "riscv64": Architecture(
        qemu="qemu-riscv64",
        pointer_size=8,
        long_double="fp128",
        system_call=r"li a5, 0\0Aecall",
        constraints="={x10},{x17},0,{x11},{x12},{x13},{x14},~{x15}",
        numbers=(63, 64, 222, 93),
    ),
    "x86_64": Architecture(
        qemu="qemu-x86_64",
        pointer_size=8,
        long_double="x86_fp80",
        system_call=r"xor %r9d, %r9d\0Asyscall",
        constraints="={rax},0,{rdi},{rsi},{rdx},{r10},{r8},~{r9},~{rcx},~{r11},~{flags}",
        numbers=(0, 1, 9, 60),
    ),
    "i686": Architecture(
        qemu="qemu-i386",
        pointer_size=4,
        long_double="x86_fp80",
        system_call=r"push %ebp\0Axor %ebp, %ebp\0Aint $$0x80\0Apop %ebp",
        constraints="={eax},0,{ebx},{ecx},{edx},{esi},{edi},~{flags}",
        numbers=(3, 4, 192, 1),
    ),
}

# Other object formats and pointer sizes. LLVM's JIT aborts on some.
_FOREIGN = re.compile(
    r"-(darwin|macos|ios|tvos|watchos|xros|driverkit|windows|win32|mingw|cygwin|uefi)"
    r"|(x32|ilp32|-macho|-coff)$"
)
# LLVM's vscale counts 128 bits on SVE and SME, and 64 on RISC-V. qemu offers these lengths.
_SVE_VSCALES = range(1, 17)
_SME_VSCALES = (1, 2, 4, 8, 16)
_RISCV_LENGTHS = (128, 256, 512, 1024)
# The RISC-V extensions that qemu has, but leaves off, until it gets the CPU `max` in 8.2.
_RISCV_OPTIONS = {
    "zfh": "Zfh",
    "zfhmin": "Zfhmin",
    **{name: name for name in ("zbkb", "zbkc", "zbkx", "zknd", "zkne", "zknh", "zksed", "zksh")},
}  # fmt: skip


def can_run(machine: Machine) -> bool:
    return machine.architecture in ARCHITECTURES and not _FOREIGN.search(machine.triple)


def possible_vscales(machine: Machine) -> Sequence[int] | None:
    """The values of vscale that the machine can be run at; None without scalable vectors."""
    features = _features(machine)
    if "sme" in features:
        return _SME_VSCALES
    if "sve" in features:
        return _SVE_VSCALES
    if "zve32x" in features:
        return [n // 64 for n in _RISCV_LENGTHS if f"zvl{2 * n}b" not in features]
    return None


def qemu_command(machine: Machine, vscale: int | None) -> list[str]:
    qemu = find_tool(ARCHITECTURES[machine.architecture].qemu)
    features, cpu, options = _features(machine), "max", []
    if machine.architecture == "riscv64":
        if "max" not in _cpus(qemu):
            cpu = "rv64"
            options += [
                f"{_RISCV_OPTIONS[n]}=true" for n in features if n in _RISCV_OPTIONS
            ]
        if vscale:
            options += ["v=true", f"vlen={64 * vscale}", "vext_spec=v1.0"]
    elif vscale:
        modes = ("sve", "sme") if "sme" in features else ("sve",)
        options += [f"{mode}-default-vector-length={16 * vscale}" for mode in modes]
    return [qemu, "-cpu", ",".join([cpu, *options])]


@cache
def _cpus(qemu: str) -> list[str]:
    return ask(qemu, "-cpu", "help").split()


def _features(machine: Machine) -> tuple[str, ...]:
    """Of those that qemu must be told about."""
    if machine.architecture == "riscv64":
        found = enabled_features(machine, ("zve32x", *_RISCV_OPTIONS))
        # LLVM refuses a length for a machine without vectors.
        lengths = tuple(f"zvl{2 * length}b" for length in _RISCV_LENGTHS)
        return found + (enabled_features(machine, lengths) if "zve32x" in found else ())
    if machine.architecture == "aarch64":
        return enabled_features(machine, ("sve", "sme"))
    return ()
