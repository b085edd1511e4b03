"""Looks for inputs on which a meaning is poison or undefined, though it does not say so."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from odsgen.compiler.proofs.instructions.cases import Case
from odsgen.compiler.proofs.solver import Solver, Undecided
from odsgen.generator.runtime.ops.definition import ParentDialect
from odsgen.generator.runtime.rewriting.interpreter import Interpreter
from odsgen.generator.runtime.semantics import terms
from odsgen.generator.runtime.semantics.lanes import Lane
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Vector


def stray_poison(
    case: Case, dialects: Sequence[ParentDialect]
) -> tuple[str, list[list[int]]] | None:
    """What goes wrong, and the bits of each lane of each operand. A scalable vector is a splat."""
    interpreter, arguments = Interpreter(dialects), case.meaning.args
    terms.KNOWN.clear()
    for value in arguments:
        type, width = value.type, types.bits(types.elem(value.type))
        count = types.lanes(type) if type in Vector and not types.scalable(type) else 1
        interpreter.values[value] = [
            Lane(terms.variable(f"{value.index} {n}", width)) for n in range(count)
        ]
    *ops, last = case.meaning.ops
    with suppress(terms.NoMeaning, Undecided):
        interpreter.run(ops)
        lanes = (lane for value in last.operands for lane in interpreter.value(value))
        faults = {
            "has undefined behaviour, but the op is `Pure`": interpreter.trace.undefined,
            "is poison where it does not say so": terms.any_of(e.poison for e in lanes),
        }
        for fault, condition in faults.items():
            if (sample := Solver({}).solve([condition])) is not None:
                operands = map(interpreter.value, arguments[:-1])
                return fault, [
                    [sample.get(e.bits.detail, 0) for e in o] for o in operands
                ]
    return None
