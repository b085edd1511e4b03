"""LLVM ignores a clobber that it does not know, and then keeps values in that register."""

from __future__ import annotations

from functools import cache
from typing import Any

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.llvm_ir.attributes import processor_words
from odsgen.compiler.backend.llvm_ir.spelling import quoted
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.target.machine_description import fact, machine_of
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.environment import need
from odsgen.generator.runtime.targets import Description
from odsgen.generator.runtime.targets.description import TARGET


def constraints_of(op: Any) -> str:
    return checked_constraints(op, need(TARGET))


def checked_constraints(op: Any, target: Description) -> str:
    """Raises at a clobber that is no register of the op's function."""
    constraints: str = op.constraints
    machine = machine_of(target)
    if machine is None or "~" not in constraints:
        return constraints
    others, *clobbers = constraints.split("~{")
    synonyms = fact(target, "clobber_aliases")
    state = fact(target, "state_clobbers").split()
    given = (clobber.partition("}")[0] for clobber in clobbers)
    names = dict.fromkeys(synonyms.get(name.lower(), name) for name in given)
    registers = tuple(name for name in names if name not in state)
    processor = " ".join(processor_words(op.parent_op()))
    # One question settles the usual case.
    if registers and _probe_failure(registers, machine, processor):
        failures = {r: _probe_failure((r,), machine, processor) for r in registers}
        if unknown := [
            name for name, why in failures.items() if "operand number" in why
        ]:
            message = f"it clobbers `{'`, `'.join(unknown)}`, but the target {target.name} has no such register"
            raise error(message, place_of(op))
    return others + ",".join(f"~{{{name}}}" for name in names)


@cache
def _probe_failure(names: tuple[str, ...], machine: Machine, processor: str) -> str:
    """LLVM gives the instruction two operands for each clobber that it knows.

    It checks an operand's number against those, even in a syntax variant that it does not print.
    """
    text = f"$($|$|$|${2 * len(names)}$)"
    clobbers = quoted(",".join(f"~{{{name}}}" for name in names))
    call = f'call void asm sideeffect "{text}", {clobbers}()'
    ir = f"define void @probe() {processor} {{ {call} ret void }}"
    (outcome,) = codegen.probe([ir], machine)
    return "" if isinstance(outcome, str) else outcome.message
