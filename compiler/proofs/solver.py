"""Asks Bitwuzla whether some conditions can all hold."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, MutableMapping, Sequence

import bitwuzla

from odsgen.compiler.proofs.formulas import Formula
from odsgen.generator.runtime.semantics.terms import Term, in_order

Sample = Mapping[str, int]
"""The bits of some variables, by their names."""

BUDGET = 400_000
"""How often the solver may ask whether to stop. That counts its steps, and not the time."""


class Undecided(Exception):
    """The solver has run out of its budget."""


def digest(conditions: Sequence[Term], budget: int) -> str:
    """The same for the same formula, whatever its variables are called."""
    numbers: dict[Term, int] = {}
    lines: list[object] = [budget, bitwuzla.version()]
    for term in in_order(conditions):
        numbers[term] = len(numbers)
        detail = term.detail if term.operator != "variable" else None
        detail = (
            [getattr(d, "name", d) for d in detail]
            if isinstance(detail, tuple)
            else detail
        )
        operands = [numbers.get(each, each.key) for each in term.operands]
        lines.append((term.operator, term.width, detail, operands))
    lines += [numbers.get(each, each.key) for each in conditions]
    return hashlib.sha256(repr(lines).encode()).hexdigest()


class Solver:
    def __init__(self, answers: MutableMapping[str, str]) -> None:
        """`answers` remembers, by digest, the formulas that gave no sample."""
        self._answers = answers

    def solve(self, conditions: Sequence[Term], budget: int = BUDGET) -> Sample | None:
        """None if there is none. A sample may be wrong about what the solver has no theory of."""
        if any(each.value == 0 for each in conditions):
            return None
        conditions = [each for each in conditions if each.value is None]
        if not conditions:
            return {}
        if (answer := self._answers.get(key := digest(conditions, budget))) is None:
            formula = Formula(conditions)
            if (answer := formula.check(budget)) == "sat":
                return formula.sample()
            self._answers[key] = answer
        if answer != "unsat":
            raise Undecided
        return None
