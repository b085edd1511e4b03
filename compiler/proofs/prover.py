"""Gives one claim its verdict."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from xdsl.ir import Attribute

from odsgen.compiler.ir.context import Context
from odsgen.compiler.proofs import samples, stand_ins
from odsgen.compiler.proofs.cases import Cases, Input, Node, whole_op
from odsgen.compiler.proofs.claims import Claim
from odsgen.compiler.proofs.counterexamples import refutation
from odsgen.compiler.proofs.findings import PROVEN, Finding, worst
from odsgen.compiler.proofs.paths import START, Path, Route
from odsgen.compiler.proofs.refinement import Comparison
from odsgen.compiler.proofs.runs import Runner, environment
from odsgen.compiler.proofs.solver import BUDGET, Sample, Solver, Undecided
from odsgen.compiler.proofs.universe import RARE, listed_types, matches_in, universe_of
from odsgen.generator.runtime.ops.definition import definition_of, meanings_of
from odsgen.generator.runtime.rewriting.patterns import Match
from odsgen.generator.runtime.semantics import floats, terms
from odsgen.generator.runtime.semantics.terms import NoMeaning, Term
from odsgen.generator.runtime.support.environment import INDEX_BITS, using
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Float

_MOST_PATHS = 500
_BUDGETS = (BUDGET, *[BUDGET // 40] * 4)
"""By how often the solver has failed. It is soon spared a rule that it cannot prove anyway."""
_TRIES = 200

_OUT_OF_BUDGET = Finding("tested", "the solver ran out of its budget")
_NO_THEORY = Finding(
    "tested", "the solver has no theory of one of its ops at some type"
)
_APPROXIMATE = Finding("unknown", "it depends on how exact an approximation is")
_LICENSED = Finding("unknown", "it changes a result as only its fast-math flags allow")


class Refuted(Exception):
    pass


class Prover:
    def __init__(self, context: Context, answers: MutableMapping[str, str]) -> None:
        """`answers` is the solver's memory."""
        self.context = context
        self.solver = Solver(answers)
        self.environments = [environment(context, bits) for bits in (64, 32)]

    def prove(self, claim: Claim) -> Finding:
        """For a rule or a trait."""
        terms.KNOWN.clear()
        stand_ins.BUILT.clear()
        try:
            with stand_ins.standing_in():
                return Proof(claim, self).run()
        except NoMeaning as fault:
            return Finding("unknown", str(fault))
        except Refuted as refuted:
            found: Finding = refuted.args[0]
            return found


class Proof:
    def __init__(self, claim: Claim, prover: Prover) -> None:
        if claim.op_class is None or not definition_of(claim.op_class):
            raise NoMeaning("its root is no one op with a meaning")
        context = self._context = prover.context
        self._solver = prover.solver
        self._pattern = claim.rule.pattern or whole_op(claim.op_class)
        for part in matches_in(self._pattern):
            if isinstance(part, Match) and not part.definition.constant_attribute:
                op_class: Any = context.get_op(part.name)
                if op_class._definition.spec.regions or not meanings_of(
                    op_class, context.dialects
                ):
                    raise NoMeaning(f"{part.name} has no meaning")
        self._runners = [Runner(claim, env) for env in prover.environments]
        self._finding = PROVEN
        self.has_fired = False
        self._failures = self._searches = 0

    def run(self) -> Finding:
        for runner, case in self.cases():
            try:
                self._explore(runner, case)
            except NoMeaning as fault:
                self.has_fired = True
                self._note(Finding("unknown", str(fault)))
        if not self.has_fired:
            return Finding("unknown", "it applies at none of the types that were tried")
        return self._finding

    def cases(self) -> Iterator[tuple[Runner, Node]]:
        """The ops that the rule builds may bring more types."""
        universe, tried = universe_of(self._pattern), set[Attribute]()
        while fresh := {*universe} - tried:
            for case in Cases(universe, self._context.get_op).of(self._pattern):
                used = set(_types_in(case))
                if not tried or used & fresh:
                    has_index = any(types.elem(each) == types.INDEX for each in used)
                    yield from ((each, case) for each in self._runners[: 1 + has_index])
            tried |= fresh
            more = [t for op in stand_ins.BUILT for t in listed_types(op._definition)]
            more += RARE if not self.has_fired and tried >= {*more} else ()
            universe = tuple(dict.fromkeys((*universe, *more)))

    def _note(self, finding: Finding) -> None:
        self._finding = worst(self._finding, finding)

    def _explore(self, runner: Runner, case: Node) -> None:
        pending, seen = [START], {START}
        gaps: dict[Route, str] = {}
        while pending:
            path = Path(pending.pop(), self._solver)
            found = runner.run(case, path)
            if path.gap and self._may_hold(path.conditions):
                gaps[path.facts, ()] = path.gap
            if found:
                self._check(runner, case, path, found)
            for route in path.others:
                if len(seen) > (20 if self._failures else _MOST_PATHS):
                    gaps[route[0], ()] = "it has too many ways to go"
                elif route not in seen:
                    seen.add(route)
                    pending.append(route)
        self._failures += bool(gaps)
        for route, gap in list(gaps.items())[-4:]:
            self._note(Finding("tested", gap))
            draw = partial(samples.draw, Random(0))
            for _ in range(_TRIES):
                self.replay(runner, case, Path(route, self._solver, draw))

    def _may_hold(self, conditions: Sequence[Term]) -> bool:
        with suppress(Undecided):
            return self._solver.solve(conditions) is not None
        return True

    def _check(self, runner: Runner, case: Node, path: Path, found: Comparison) -> None:
        premises = [*path.conditions, *found.premises]
        if not self.has_fired:
            self.has_fired = self._may_hold(premises)
        poisons = [lane.poison for lanes in found.inputs.values() for lane in lanes]
        faults = list(found.faults())
        is_spared = self._failures >= len(_BUDGETS)
        for fault in [terms.any_of(faults)] if is_spared else faults:
            query = [*premises, fault]
            if fault.value == 0 or (sample := self._solve(query, path)) is None:
                continue
            # The plainest counterexample is the best, and one that flags excuse is none.
            query.append(~found.is_licensed)
            if found.is_licensed.value != 0:
                if (sample := self._solve(query, path)) is None:
                    self._note(_LICENSED)
                    continue
            plain = self._solve([*query, ~terms.any_of(poisons)], path)
            is_estimate = any(t.operator[0] == "~" for t in terms.in_order(query))
            for each in (plain, sample, samples.search(query, {}, _TRIES)):
                numbers = partial(_number, each or {})
                again = Path((path.facts, ()), self._solver, numbers)
                self.replay(runner, case, again, is_estimate)
            for seed in range(_TRIES if is_estimate else 0):
                draw = partial(samples.draw, Random(seed))
                self.replay(
                    runner, case, Path((path.facts, ()), self._solver, draw), True
                )
            self._failures += 1
            self._note(_APPROXIMATE if is_estimate else _NO_THEORY)

    def _solve(self, query: Sequence[Term], path: Path) -> Sample | None:
        """If the solver cannot say, the verdict is no better than `tested`."""
        if self._failures < len(_BUDGETS):
            try:
                return self._solver.solve(query, _BUDGETS[self._failures])
            except Undecided:
                self._failures += 1
                self._note(_OUT_OF_BUDGET)
        hint = None
        with suppress(Undecided):
            hint = self._solver.solve(path.conditions)
        self._searches += 1
        tries = max(_TRIES // 8, 10 * _TRIES // (4 + self._searches))
        return samples.search(query, hint or {}, tries)

    def replay(
        self, runner: Runner, case: Node, path: Path, is_estimate: bool = False
    ) -> None:
        """On numbers. Raises if the rule goes wrong."""
        try:
            if not (found := runner.run(case, path)):
                return
        except NoMeaning:  # Of these numbers, if the case as a whole has one.
            return
        if not all(each.value for each in found.premises):
            return
        self.has_fired = True
        if found.is_licensed.value or not any(each.value for each in found.faults()):
            return
        if not is_estimate or not _is_near(found):
            has_index = any(types.elem(t) == types.INDEX for t in _types_in(case))
            with using(INDEX_BITS, runner.index_bits):
                bits = runner.index_bits if has_index else None
                raise Refuted(refutation(found, path, bits))


def _number(sample: Sample, name: str, width: int) -> int:
    return sample.get(name, 0)


def _types_in(node: Node) -> Iterator[Attribute]:
    yield from (type for group in node.instance.types.values() for type in group)
    for value in (each for group in node.operands.values() for each in group):
        if not isinstance(value, Input):
            yield from _types_in(value.node)


def _is_near(found: Comparison) -> bool:
    """Whether the results differ by no more than two libraries might."""
    if found.new_is_undefined.value or terms.any_of(found.gained.values()).value:
        return False
    for pair in (pair for result in found.results for pair in result):
        type: Any = pair.type
        if pair.old.poison.value:
            continue
        if pair.new.poison.value:
            return False
        if type in Float and not found.agrees(pair).value:
            old: Any
            new: Any
            old, new = (floats.decode(lane.bits.value, type) for lane in pair[1:])
            if (old != old) != (new != new):
                return False
            if isinstance(old, float) == isinstance(new, float) and old != new:
                if isinstance(old, float) or abs(old - new) * 8 > max(
                    abs(old), abs(new), 1
                ):
                    return False
    return True
