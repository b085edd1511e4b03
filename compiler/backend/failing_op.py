"""Finds the op that LLVM's back end could not compile, by giving it each one alone."""

from __future__ import annotations

from typing import Any

from xdsl.ir import Operation

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.failures import BackendFailure
from odsgen.compiler.backend.llvm_ir.instructions import is_immediate, op_alone
from odsgen.compiler.backend.llvm_ir.spelling import global_name
from odsgen.compiler.backend.llvm_ir.writer import top_level_ops
from odsgen.compiler.backend.machine import Machine
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error

_MOST_PROBES = 2000


def blame(
    failure: BackendFailure,
    module: Operation,
    converter: TypeConverter,
    machine: Machine,
) -> Error:
    suspects: dict[str, Operation] = {}
    for op in walk(module):
        is_instruction = not op.regions and op.next_op and op.parent_op() is not module
        if is_instruction and not any(map(is_immediate, op.results)):
            if text := op_alone(op, converter):
                suspects.setdefault(text, op)
    # Calls are the likely culprits, so they come first.
    texts = sorted(suspects, key=lambda text: " call " not in text)[:_MOST_PROBES]
    header = f'target triple = "{machine.triple}"\n'
    outcomes = codegen.probe([header + text for text in texts], machine)
    failed = {
        text: outcome.message
        for text, outcome in zip(texts, outcomes, strict=True)
        if isinstance(outcome, BackendFailure) and not outcome.lacks_a_symbol
    }
    faults = [
        Diagnostic(f"LLVM cannot compile this: {failed[text]}", place_of(op))
        for text, op in suspects.items()
        if text in failed
    ]
    return Error(*dict.fromkeys(faults or [_of_module(failure, module)]))


def _of_module(failure: BackendFailure, module: Operation) -> Diagnostic:
    """At the first function or global that LLVM names, if it names one."""
    items: list[Any] = list(top_level_ops(module))
    named = {failure.position_of(global_name(op.sym_name)): op for op in items}
    positions = [at for at in named if at is not None]
    culprit = named[min(positions)] if positions else next(iter(items), module)
    message = f"LLVM cannot compile this module: {failure.message}"
    return Diagnostic(message, place_of(culprit))
