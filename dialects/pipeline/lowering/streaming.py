"""Puts a function into AArch64's streaming mode where one of its ops exists only there."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Operation

from odsgen.dialects.pipeline.target.architectures import architecture_of
from odsgen.dialects.pipeline.target.machine_description import machine_of
from odsgen.generated import llvm
from odsgen.generator.runtime import type_functions as types
from odsgen.generator.runtime.walk import walk

# Upstream MLIR's attributes of a function, with LLVM's.
MODES = {
    "arm_streaming": "aarch64_pstate_sm_enabled",
    "arm_locally_streaming": "aarch64_pstate_sm_body",
    "arm_streaming_compatible": "aarch64_pstate_sm_compatible",
}
ZA_STATES = {
    f"arm_{state}_za": f"aarch64_{state}_za"
    for state in ("new", "in", "out", "inout", "preserves")
}


def mark_streaming(module: Operation, target: Any) -> None:
    """A function that names its own mode keeps it."""
    if not _has_sme(target):
        return
    for op in walk(module):
        if isinstance(op, llvm.FuncOp) and MODES.keys().isdisjoint(op.attributes):
            signature: Any = op.function_type
            passed = (*signature.inputs, signature.result)
            if mode := streaming_mode(walk(op), passed, target):
                op.attributes[mode] = UnitAttr()


def streaming_mode(
    ops: Iterable[Operation], passed: Iterable[Attribute], target: Any
) -> str | None:
    """For a function of these ops that takes and returns these types, if it needs one."""
    if not _has_sme(target) or not any(_streams(op, target) for op in ops):
        return None
    # A scalable vector has another length in that mode, so it cannot cross a switch.
    crosses = any(map(_is_scalable, passed))
    return "arm_streaming" if crosses else "arm_locally_streaming"


def _has_sme(target: Any) -> bool:
    return machine_of(target) is not None and target.has("aarch64.sme")


def _is_scalable(type: Attribute) -> bool:
    if isinstance(type, llvm.StructType):
        return any(map(_is_scalable, type.members))
    return types.scalable(type) or isinstance(type, llvm.TargetType)


def _streams(op: Operation, target: Any) -> bool:
    """Whether every way in which the target has the op goes through SME."""
    definition = getattr(op, "_definition", None)
    if definition is None or definition.spec.requires is None:
        return False
    met = [choice for choice in definition.needs(op) if all(map(target.has, choice))]
    return bool(met) and all(any(map(_implies_sme, choice)) for choice in met)


def _implies_sme(feature: str) -> bool:
    aarch64 = architecture_of("aarch64")
    name = aarch64.feature(feature.partition(".")[2])
    return name is not None and "sme" in aarch64.implied(name)
