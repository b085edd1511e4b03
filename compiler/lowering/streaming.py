"""Puts a function into AArch64's streaming mode where its code exists only there.

A scalable vector has another length in that mode, so none may cross a change of mode.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Attribute, Operation

from odsgen.compiler.target.architectures import architecture_of
from odsgen.compiler.target.machine_description import machine_of
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error
from odsgen.generator.runtime.types import type_functions as types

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
_ASKING_THE_MODE = ("arm_sme.in.streaming.mode", "arm_sme.intr.in.streaming.mode")


class _Call(NamedTuple):
    """One that passes or returns a scalable vector."""

    op: Operation
    caller: llvm.FuncOp
    callee: llvm.FuncOp | None
    """None for a call through a pointer."""


def mark_streaming(module: Operation, target: Any) -> None:
    """A function that names its own mode keeps it."""
    if not _has_sme(target):
        return
    functions = [op for op in walk(module) if isinstance(op, llvm.FuncOp)]
    for function in functions:
        if _mode(function):
            continue
        if mode := streaming_mode(walk(function), _passed(function), target):
            function.properties[mode] = UnitAttr()
    calls = list(_scalable_calls(functions))
    _spread_modes(calls)
    if faults := [*_crossings(functions, calls), *_neon_ops(functions, target)]:
        raise Error(*faults)


def streaming_mode(
    ops: Iterable[Operation], passed: Iterable[Attribute], target: Any
) -> str | None:
    """For a function of these ops that takes and returns these types, if it needs one."""
    if not _has_sme(target):
        return None
    ops, crosses = list(ops), any(map(_is_scalable, passed))
    if any(_streams(op, target) for op in ops) or (
        not target.has("aarch64.sve") and (crosses or any(map(_uses_scalable, ops)))
    ):
        return "arm_streaming" if crosses else "arm_locally_streaming"
    return None


def _mode(function: llvm.FuncOp | None) -> str | None:
    return next((m for m in MODES if function and m in function.properties), None)


def _passed(function: llvm.FuncOp) -> tuple[Attribute, ...]:
    signature: Any = function.function_type
    return (*signature.inputs, signature.result)


def _scalable_calls(functions: list[llvm.FuncOp]) -> Iterator[_Call]:
    named = {(function.parent, function.sym_name): function for function in functions}
    for caller in functions:
        for op in walk(caller):
            if isinstance(op, llvm.CallOp) and _uses_scalable(op):
                yield _Call(op, caller, named.get((caller.parent, op.callee or "")))


def _spread_modes(calls: list[_Call]) -> None:
    """The caller of a streaming function streams. Any other callee adapts to its caller."""
    while callers := [
        call.caller
        for call in calls
        if _mode(call.callee) == "arm_streaming" and not _mode(call.caller)
    ]:
        for caller in callers:
            crosses = any(map(_is_scalable, _passed(caller)))
            mode = "arm_streaming" if crosses else "arm_locally_streaming"
            caller.properties[mode] = UnitAttr()
    while callees := [
        callee
        for _, caller, callee in calls
        if _mode(caller) and callee and callee.body.blocks and not _mode(callee)
    ]:
        for callee in callees:
            callee.properties["arm_streaming_compatible"] = UnitAttr()


def _crossings(
    functions: list[llvm.FuncOp], calls: list[_Call]
) -> Iterator[Diagnostic]:
    why = "a scalable vector cannot cross a change of streaming mode"
    for function in functions:
        is_local = _mode(function) == "arm_locally_streaming"
        if is_local and any(map(_is_scalable, _passed(function))):
            message = f"{why}; give @{function.sym_name} `arm_streaming` instead"
            yield Diagnostic(message, place_of(function))
    for op, caller, callee in calls:
        ours, theirs = _mode(caller), _mode(callee)
        if ours and callee is None:
            message = f"{why}, and a call through a pointer leaves that mode"
        elif ours and callee and not theirs:
            message = f"{why}; declare @{callee.sym_name} `arm_streaming` if it is so"
        elif ours == "arm_streaming_compatible" and theirs == "arm_streaming":
            message = f"{why}, and @{caller.sym_name} may run outside that mode"
        else:
            continue
        yield Diagnostic(message, place_of(op))


def _neon_ops(functions: list[llvm.FuncOp], target: Any) -> Iterator[Diagnostic]:
    """LLVM compiles some of them for streaming mode all the same."""
    for function in filter(_mode, functions):
        message = (
            f"NEON needs aarch64.sme_fa64 in streaming mode, and @{function.sym_name}"
            " runs in it; move this op to a function of its own"
        )
        traps = (op for op in walk(function) if _traps_when_streaming(op, target))
        yield from (Diagnostic(message, place_of(op)) for op in traps)


def neon_guard(target: Any) -> Callable[[Operation, Iterable[Operation]], bool]:
    """Whether new ops may replace an op, whose function may turn out to stream."""

    @cache
    def may_stream(function: Operation) -> bool:
        if not MODES.keys().isdisjoint({*function.attributes, *function.properties}):
            return True
        return any(_uses_scalable(op) or _streams(op, target) for op in walk(function))

    def allows(op: Operation, created: Iterable[Operation]) -> bool:
        if not any(_traps_when_streaming(new, target) for new in created):
            return True
        while (parent := op.parent_op()) and not isinstance(parent, ModuleOp):
            op = parent
        return not may_stream(op)

    return allows


def _traps_when_streaming(op: Operation, target: Any) -> bool:
    if not _has_sme(target) or target.has("aarch64.sme_fa64"):
        return False
    ways = _ways(op, target)
    return bool(ways) and all("neon" in w and not w & {"sve", "sme"} for w in ways)


def _has_sme(target: Any) -> bool:
    return machine_of(target) is not None and target.has("aarch64.sme")


def _uses_scalable(op: Operation) -> bool:
    """The properties have the types that `alloca` and `getelementptr` measure."""
    named = (*op.operand_types, *op.result_types, *op.properties.values())
    return any(map(_is_scalable, named))


def _is_scalable(type: Attribute) -> bool:
    if isinstance(type, llvm.StructType):
        return any(map(_is_scalable, type.members))
    if isinstance(type, llvm.ArrayType):
        return _is_scalable(type.elem)
    return types.scalable(type) or isinstance(type, llvm.TargetType)


def _streams(op: Operation, target: Any) -> bool:
    """Whether every way in which the target has the op goes through SME."""
    ways = [] if op.name in _ASKING_THE_MODE else _ways(op, target)
    return bool(ways) and all("sme" in way for way in ways)


def _ways(op: Operation, target: Any) -> list[set[str]]:
    """The alternatives of the op's `requires` that the target has, with all that they imply."""
    definition = getattr(op, "_definition", None)
    if definition is None or definition.spec.requires is None:
        return []
    met = [choice for choice in definition.needs(op) if all(map(target.has, choice))]
    return [set().union(*map(_implied, choice)) for choice in met]


def _implied(feature: str) -> frozenset[str]:
    aarch64 = architecture_of("aarch64")
    name = aarch64.feature(feature.partition(".")[2])
    return aarch64.implied(name) if name else frozenset()
