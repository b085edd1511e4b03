"""The faults of code in which lanes differ where they must not."""

from __future__ import annotations

from collections.abc import Iterator

from xdsl.ir import Block, Operation

from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.lanes.queries import has_trait, is_uniform_type
from odsgen.compiler.passes.lanes.thread_indices import alike_in_a_subgroup
from odsgen.compiler.passes.lanes.uniformity import (
    Frame,
    Reason,
    Uniformity,
    first_reason,
)
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Note

_MOST_NOTES = 8


def faults_in(module: Operation, env: PassEnvironment) -> list[Diagnostic]:
    """The first of each op, in the order of the text."""
    found: dict[Operation, Diagnostic] = {}
    for frame in Uniformity(module, alike_in_a_subgroup(module, env)).frames:
        for op, message, reason in _faults(frame):
            found.setdefault(op, Diagnostic(message, place_of(op), notes(op, reason)))
    return [found[op] for op in walk(module) if op in found]


def _faults(frame: Frame) -> Iterator[tuple[Operation, str, Reason]]:
    if not frame.varying and not frame.entered:
        return
    for op in walk(frame.root):
        name = op_name(op)
        if has_trait(type(op), prelude.Collective) and (reason := frame.divergence(op)):
            yield op, f"{name} needs all the lanes, but only some of them may reach it", reason
        if not isinstance(op, prelude.Lanewise):
            continue
        for value in prelude.Lanewise(op).uniform or ():
            if value.owner is not op and (reason := first_reason(frame, [value])):
                yield op, f"{name} needs {_operand(op, value)} to be the same in all lanes", reason
    for value, reason in frame.varying.items():
        if is_uniform_type(value.type):
            op = reason.op if isinstance(value.owner, Block) else value.owner
            assert isinstance(op, Operation)
            message = f"all lanes must share one {value.type}, but here it may differ between them"
            yield op, message, reason


def _operand(op: Operation, value: object) -> str:
    definition = definition_of(op)
    parts = definition.parts(op).values if definition else {}
    name = next((name for name, values in parts.items() if value in values), None)
    return f"`{name}`" if name else "this operand"


def notes(op: Operation, reason: Reason | None) -> tuple[Note, ...]:
    """From the op back to the source of the difference."""
    steps: list[Reason] = []
    while reason:
        if reason.op is not op or not reason.earlier:
            steps.append(reason)
        reason = reason.earlier
    found = [Note(step.what, place_of(step.op)) for step in steps]
    if len(found) > _MOST_NOTES:
        rest = Note(f"and so on, through {len(found) - _MOST_NOTES + 1} more ops")
        found[_MOST_NOTES - 2 : -1] = [rest]
    return tuple(found)
