"""Which features a machine has, counting those that its CPU and other features imply.

llvmlite cannot list them. But LLVM inlines a function only into one that has all its
features, so a callee that survives inlining has a feature that its caller lacks.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from odsgen.compiler.backend.codegen import surviving_functions
from odsgen.compiler.backend.machine import Machine, host_machine


@cache
def enabled_features(machine: Machine, candidates: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the candidates that are on."""
    wanted = [machine.with_features(f"+{name}") for name in candidates]
    covered = _covers(machine, wanted)
    return tuple(name for name, on in zip(candidates, covered, strict=True) if on)


@cache
def missing_on_host(machine: Machine) -> tuple[str, ...]:
    """The features that this CPU lacks, of a machine of the host's architecture."""
    host = host_machine()
    if machine == host:
        return ()
    absent = [feature for feature in host.features.split(",") if feature[:1] == "-"]
    # One question settles the usual case; asking for each feature takes much longer.
    if _covers(machine.with_features(*absent), [machine])[0]:
        return ()
    return enabled_features(machine, tuple(feature[1:] for feature in absent))


def _covers(machine: Machine, others: Sequence[Machine]) -> list[bool]:
    """For each of the others, whether `machine` has all its features."""
    ir = "".join(
        f"define internal i32 @callee{index}(i32 %x) {_attributes(other)} {{\n"
        "  %y = add i32 %x, 1\n"
        "  ret i32 %y\n"
        "}\n"
        f"define i32 @caller{index}(i32 %x) {_attributes(machine)} {{\n"
        f"  %y = call i32 @callee{index}(i32 %x)\n"
        "  ret i32 %y\n"
        "}\n"
        for index, other in enumerate(others)
    )
    kept = set(surviving_functions(ir, machine, 1))
    return [f"callee{index}" not in kept for index in range(len(others))]


def _attributes(machine: Machine) -> str:
    return f'"target-features"="{machine.features}"'
