"""What an op costs by what it lowers to, and the choices that follow from that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.context import Context
from odsgen.compiler.lowering.legality import conversion_to_llvm
from odsgen.generated import func, prelude
from odsgen.generator.runtime.expressions.constants import constant_attribute
from odsgen.generator.runtime.expressions.scope import scope_of
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ir.walk import erase
from odsgen.generator.runtime.ops.definition import Replacement
from odsgen.generator.runtime.ops.interfaces import behind
from odsgen.generator.runtime.ops.memory_effects import CHANGES, effects_of
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter, can_lower
from odsgen.generator.runtime.rewriting.rules import Retype, attempt
from odsgen.generator.runtime.rewriting.tracing import TRACED
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown, using
from odsgen.generator.runtime.targets.costs import cost_model
from odsgen.generator.runtime.types import type_functions as types

MODEL = "vector"

_T = TypeVar("_T")
Priced = Sequence[tuple[_T, float | None]]

# Where the model's default asks what an op lowers to.
ESTIMATOR: ContextVar[CostEstimator | None] = ContextVar("estimates", default=None)


class CostEstimator:
    """The `vector` model of one target, with the rules of one context."""

    def __init__(self, converter: TypeConverter, context: Context) -> None:
        self.converter = converter
        self._conversion = conversion_to_llvm(converter, context)
        self._model = cost_model(converter.target, MODEL)
        self._ways: dict[Any, Priced[Replacement]] = {}
        self._open: list[str] = []

    @staticmethod
    def cheapest(choices: Priced[_T]) -> tuple[_T, float | None]:
        """The first, unless another is known to cost less."""
        if choices[0][1] is None:
            return choices[0]
        return min((c for c in choices if c[1] is not None), key=lambda c: c[1] or 0)

    @contextmanager
    def in_force(self) -> Iterator[None]:
        with using(ESTIMATOR, self), self.converter.in_force():
            yield

    def total(self, ops: Iterable[Operation]) -> float | None:
        """None unless each has a cost."""
        with self.in_force():
            costs = list(map(self._model, ops))
        return None if None in costs else sum(filter(None, costs))

    def change(
        self, root: Operation, created: Sequence[Operation], values: Sequence[SSAValue]
    ) -> float | None:
        """By how much a replacement costs more than the ops that it makes unused."""
        new, old = self.total(created), self.total(_unused_without(root, values))
        return None if new is None or old is None else new - old

    def of_lowering(self, op: Operation) -> float | None:
        ways = self._priced(op, None)
        return self.cheapest(ways)[1] if ways else None

    def in_order(
        self, op: Operation, clauses: Sequence[Replacement]
    ) -> Sequence[Replacement]:
        """An op's own clauses, with the cheapest of those that apply first."""
        if op.regions or op.successors or sum(_may_apply(c, op) for c in clauses) < 2:
            return clauses
        if len(ways := self._priced(op, clauses)) < 2:
            return clauses
        best, _ = self.cheapest(ways)
        # The trial did not see the op's surroundings, so what it ruled out keeps its place.
        at = next(n for n, clause in enumerate(clauses) if clause is ways[0][0])
        return [*clauses[:at], best, *(c for c in clauses[at:] if c is not best)]

    def _priced(
        self, op: Operation, clauses: Sequence[Replacement] | None
    ) -> Priced[Replacement]:
        key = (clauses is None, *_signature(op))
        if key not in self._ways:
            if self._open.count(op.name) > 2:
                return ()
            self._open.append(op.name)
            try:
                with self.in_force(), using(TRACED, None), _alone(op) as copy:
                    self._ways[key] = self._trials(copy, clauses)
            finally:
                self._open.pop()
        return self._ways[key]

    def _trials(
        self, op: Operation, clauses: Sequence[Replacement] | None
    ) -> Priced[Replacement]:
        is_choice = clauses is not None
        if clauses is None:
            for rule in self._conversion.rules_for(op):
                if rewriter := self._attempt(op, rule):
                    return [(rule, self._price(op, rule, rewriter))]
            clauses = self._conversion.allowed(op) or [*self._conversion.by_meaning(op)]
        applying = [(c, found) for c in clauses if (found := self._attempt(op, c))]
        if is_choice and len(applying) < 2:
            return ()
        return [(c, self._price(op, c, rewriter)) for c, rewriter in applying]

    def _attempt(self, op: Operation, rule: Replacement) -> ConversionRewriter | None:
        rewriter = ConversionRewriter(op, self._conversion._replace(shared={}))
        try:
            if attempt(rule, rewriter) is None:
                return None
        except Error:
            # If it is ever the op's real lowering, that reports the fault.
            return None
        target = self.converter.target
        is_allowed = all(can_lower(new, target) for new in rewriter.created)
        return rewriter if is_allowed else None

    def _price(
        self, op: Operation, rule: Replacement, rewriter: ConversionRewriter
    ) -> float | None:
        """What a model says of a native op, it says of the op's intrinsic."""
        if isinstance(rule, Retype):
            for named in (*rewriter.created[-1:], op):
                if (cost := self._model.named(named)) is not None:
                    return cost
        return self.total(rewriter.created)


def _constant_behind(value: SSAValue) -> SSAValue | None:
    source = behind(value, prelude.SeeThrough)
    return source if constant_attribute(source) is not None else None


def _may_apply(clause: Replacement, op: Operation) -> bool:
    """By its guard alone, which is far quicker than a trial."""
    try:
        return clause.guard is None or bool(clause.guard(scope_of(op)))
    except (VerifyException, Unknown, *UNDEFINED):
        return True


def _signature(op: Operation) -> tuple[Any, ...]:
    """All that a trial sees of an op."""
    first = {value: at for at, value in reversed(list(enumerate(op.operands)))}
    operands = (
        (v.type, first[v], (c := _constant_behind(v)) and constant_attribute(c))
        for v in op.operands
    )
    return type(op), *op.properties.items(), *op.result_types, *operands


@contextmanager
def _alone(op: Operation) -> Iterator[Operation]:
    """A copy in a function of its own, so that a trial cannot touch the module."""
    block = Block()
    operands: dict[SSAValue, SSAValue] = {}
    for value in dict.fromkeys(op.operands):
        constant = _constant_behind(value)
        if isinstance(constant, OpResult):
            block.add_op(source := constant.op.clone())
            if constant.type != value.type:
                block.add_op(source := casts.new_cast(source.results, [value.type]))
            operands[value] = source.results[0]
        else:
            operands[value] = block.insert_arg(value.type, len(block.args))
    block.add_ops([copy := op.clone(dict(operands)), func.ReturnOp()])
    type = types.function_type(block.arg_types, [])
    module = ModuleOp([func.FuncOp("trial", type, body=Region(block))])
    try:
        yield copy
    finally:
        erase(module)


def _unused_without(root: Operation, kept: Sequence[SSAValue]) -> list[Operation]:
    """The root, and the ops that only it needs."""
    unused, pending = {root: None}, list(root.operands)
    while pending:
        op = pending.pop().owner
        if not isinstance(op, Operation) or op in unused or effects_of(op) & CHANGES:
            continue
        users = (use.operation for result in op.results for use in result.uses)
        if all(user in unused for user in users) and set(op.results).isdisjoint(kept):
            unused[op] = None
            pending += op.operands
    return list(unused)
