"""One run of a rule's code, and the others that its questions call for."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from odsgen.compiler.proofs.solver import Solver, Undecided
from odsgen.generator.runtime.semantics.terms import Term, variable

Fact = tuple[str, ...]
"""What is so in the IR or of the target, such as `("constant", "rhs")`. The rest is not."""
Route = tuple[frozenset[Fact], tuple[int, ...]]
"""The facts, and the first answers about symbolic values."""

START: Route = frozenset(), ()

_MOST_DECISIONS = 200
_MOST_VALUES = 70


class Abandoned(Exception):
    """The run cannot happen, or is too long to follow."""


class Path:
    def __init__(
        self,
        route: Route,
        solver: Solver,
        numbers: Callable[[str, int], int] | None = None,
    ) -> None:
        """With `numbers`, which gives the bits of a variable, nothing is symbolic."""
        self.facts, self._replay = route
        self._solver, self._numbers = solver, numbers
        self._answers: list[int] = []
        self._decided: dict[Term, bool] = {}
        self.conditions: list[Term] = []
        self.others: list[Route] = []
        self.gap = ""
        """Why this run and the others do not cover all that can happen."""
        self.variables: dict[str, Term] = {}
        self.in_rule = False
        """Whether the rule's own expressions are running, and not a verifier or a meaning."""

    def variable(self, name: str, width: int) -> Term:
        if name not in self.variables or self.variables[name].width != width:
            found = self._numbers and Term(width, self._numbers(name, width))
            self.variables[name] = found or variable(name, width)
        return self.variables[name]

    def holds(self, *fact: str) -> bool:
        if fact not in self.facts and self.in_rule:
            self.others.append((self.facts | {fact}, ()))
        return fact in self.facts

    def miss(self, why: str) -> None:
        self.gap = self.gap or why

    def _answer(self, first: Callable[[], int]) -> int:
        at = len(self._answers)
        if at == _MOST_DECISIONS:
            self.miss("it branches on its constants too often")
            raise Abandoned
        self._answers.append(self._replay[at] if at < len(self._replay) else first())
        return self._answers[-1]

    def decide(self, condition: Term) -> bool:
        """Both ways are followed. If one cannot happen, its conditions say so."""
        if condition.value is not None:
            return bool(condition.value)

        def first() -> int:
            self.others.append((self.facts, (*self._answers, False)))
            return True

        if condition not in self._decided:
            answer = self._decided[condition] = bool(self._answer(first))
            self.conditions.append(condition if answer else ~condition)
        return self._decided[condition]

    def fix(self, number: Term) -> int:
        """Its signed value, for code that needs a plain one. Each is followed, if they are few."""
        if number.value is not None:
            return number.signed
        for _ in range(_MOST_VALUES):
            value = Term(number.width, self._answer(lambda: self._example(number)))
            if self.decide(number.equals(value)):
                return value.signed
        self.miss("it needs the value of a constant that has too many")
        raise Abandoned

    def _example(self, number: Term) -> int:
        try:
            is_it = variable("example", number.width).equals(number)
            sample = self._solver.solve([*self.conditions, is_it])
        except Undecided:
            self.miss("the solver ran out of its budget")
            raise Abandoned from None
        if sample is None:
            raise Abandoned
        return sample["example"]


PATH: ContextVar[Path] = ContextVar("path")
