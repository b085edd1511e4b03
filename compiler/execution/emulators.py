"""How qemu is started for a target, by the `emulator` among its architecture's facts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from string import Template
from typing import Any

from odsgen.compiler.backend.llvm_ir.spelling import global_name, quoted
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.backend.tools import ask, find_tool
from odsgen.compiler.target import Target
from odsgen.compiler.target.machine_description import MachineDescription, fact
from odsgen.generator.runtime.targets import Setting
from odsgen.generator.runtime.targets.triples import back_ends

# Systems with another object format, and ABIs with narrow pointers. LLVM's JIT aborts on some.
_NOT_PLAIN_ELF = re.compile(
    r"-(darwin|macos|ios|tvos|watchos|xros|driverkit|windows|win32|mingw|cygwin|uefi)"
    r"|(x32|ilp32|-macho|-coff)$"
)


def emulator_fact(target: MachineDescription, name: str) -> Any:
    return fact(target, "emulator", name)


def can_run(target: Target) -> bool:
    triple = target.get("triple")
    return (
        Machine(triple).architecture in emulator_fact(target, "runs")
        and target.get("endianness") == "little"
        and not _NOT_PLAIN_ELF.search(triple)
    )


def emulated_architectures() -> list[str]:
    """Those that run without any facts from the user."""
    triples = ([Setting("triple", each.probe_triple)] for each in back_ends().values())
    targets = (MachineDescription("", layer) for layer in triples)
    return sorted(name for target in targets for name in emulator_fact(target, "runs"))


def possible_vscales(target: Target) -> Sequence[int] | None:
    """The values of vscale that the target can be run at; None without scalable vectors."""
    is_scalable = emulator_fact(target, "vscale_bits")
    return emulator_fact(target, "vscales") if is_scalable else None


def qemu_command(target: Target, vscale: int | None) -> list[str]:
    qemu = find_tool(f"qemu-{emulator_fact(target, 'qemu')}")
    cpu = [emulator_fact(target, "cpu")]
    fallback = emulator_fact(target, "fallback_cpu")
    if fallback and cpu[0] not in _cpus(qemu):
        options, features = emulator_fact(target, "fallback_options"), target.get(
            "features"
        )
        cpu = [fallback, *(options[name] for name in features if name in options)]
    if vscale:
        bits = vscale * emulator_fact(target, "vscale_bits")
        template = Template(emulator_fact(target, "vector_options"))
        cpu.append(template.safe_substitute(bits=bits, bytes=bits // 8))
    return [qemu, "-cpu", ",".join(cpu)]


@cache
def _cpus(qemu: str) -> list[str]:
    return ask(qemu, "-cpu", "help").split()


def system_routine(name: str, target: Target) -> str | None:
    """The IR that defines the routine, if the facts give its assembly."""
    if (assembly := emulator_fact(target, "routines").get(name)) is None:
        return None
    features = emulator_fact(target, "routine_features")
    attribute = f'"target-features"={quoted(features)}' if features else ""
    return f"""
define void {global_name(name)}() naked {attribute} {{
  call void asm sideeffect {quoted(assembly)}, ""()
  unreachable
}}
"""
