"""Evaluates ops, by expanding their meanings down to primitives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def

from odsgen.generator.runtime.expressions.constants import constant_attribute
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.ir import casts
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.definition import ParentDialect, meanings_of
from odsgen.generator.runtime.rewriting.rewriter import REWRITER, Rewriter
from odsgen.generator.runtime.rewriting.rules import attempt
from odsgen.generator.runtime.rewriting.tracing import TRACED
from odsgen.generator.runtime.semantics import primitives
from odsgen.generator.runtime.semantics.lanes import (
    Lane,
    Lanes,
    lane_types,
    lanes_of,
    spread,
)
from odsgen.generator.runtime.semantics.terms import NoMeaning, Term
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.types import type_functions as types

_DEEPEST = 50


class _Primitive(Operation):
    name = "core.primitive"
    traits = traits_def()
    function: str
    options: Sequence[Any]


class Expander(Rewriter):
    """Builds a meaning that is to be evaluated, and then taken back."""


def primitive(
    name: str, type: Attribute, operands: Sequence[Any], options: Sequence[Any]
) -> SSAValue:
    """The extern of `defs/core.ods`. A meaning that calls it is no lowering."""
    if not isinstance(expander := REWRITER.get(), Expander):
        raise Unknown
    values = [
        v if isinstance(v, SSAValue) else expander.constant(v.value, v.type or type)
        for v in operands
    ]
    op = _Primitive(operands=values, result_types=[type])
    op.function, op.options = name, options
    return expander.insert(op).results[0]


class Interpreter:
    def __init__(self, dialects: Sequence[ParentDialect] = ()) -> None:
        """`dialects` may give meanings to the ops of others."""
        self.values: dict[SSAValue, Lanes] = {}
        self.trace = primitives.Trace()
        self._dialects = dialects

    def value(self, value: SSAValue) -> Lanes:
        """Of a constant, or of what was given or has run."""
        if value not in self.values:
            self.values[value] = lanes_of(constant_attribute(value), value.type)
        return self.values[value]

    def run(self, ops: Iterable[Operation], depth: int = 0) -> None:
        """Each must stand in a block. Raises NoMeaning."""
        for op in ops:
            if isinstance(op, _Primitive):
                self.values[op.results[0]] = self._primitive(op)
            elif op.name == casts.CAST:
                self._cast(op)
            elif not op.results or not self._is_given(op.results[0]):
                self._expand(op, depth)

    def _is_given(self, value: SSAValue) -> bool:
        return value in self.values or constant_attribute(value) is not None

    def _primitive(self, op: _Primitive) -> Lanes:
        operands = operands_of(op)
        given = [each.type for each in operands]
        step = primitives.Step(self.trace, given, op.results[0].type)
        values = list(map(self.value, operands))
        try:
            return primitives.run(op.function, step, values, op.options)
        except (ValueError, OverflowError) as fault:  # A small float lacks the result.
            raise NoMeaning(str(fault)) from None

    def _cast(self, op: Operation) -> None:
        """A conversion keeps the lanes, or the cast has no meaning."""
        old, new = (
            [types.bits(lane) for type in side for lane in lane_types(type)]
            for side in (op.operand_types, op.result_types)
        )
        if old != new or len(op.operands) != 1 or len(op.results) != 1:
            raise NoMeaning(f"{join(op.operand_types)} changes its representation")
        self.values[op.results[0]] = self.value(op.operands[0])

    def _expand(self, op: Operation, depth: int) -> None:
        if depth > _DEEPEST:
            raise NoMeaning(f"the meaning of {op.name} never ends")
        if op.regions or not (meanings := meanings_of(op, self._dialects)):
            raise NoMeaning(f"{op_name(op)} has no meaning")
        expander = Expander(op)
        untraced = TRACED.set(None)
        try:
            for meaning in meanings:
                if (found := attempt(meaning, expander)) is not None:
                    self.run(expander.created, depth + 1)
                    values = map(self.value, found)
                    self.values.update(zip(op.results, values, strict=True))
                    return
        finally:
            TRACED.reset(untraced)
            expander.abandon()
        signature = f"({join(op.operand_types)}) -> ({join(op.result_types)})"
        why = f": {expander.refusal}" if expander.refusal else ""
        raise NoMeaning(f"{op.name} has no meaning for {signature}{why}")


def evaluate(
    op: Operation,
    operands: Sequence[Sequence[int]],
    dialects: Sequence[ParentDialect] = (),
) -> list[list[int | None]] | None:
    """From the bits of each lane of each operand to those of each result.

    A lane that is poison is None, and so is the whole where the op is undefined.
    """
    interpreter = Interpreter(dialects)
    for value, lanes in zip(op.operands, operands, strict=True):
        widths = map(types.bits, lane_types(value.type))
        interpreter.values[value] = [
            Lane(Term(*each)) for each in zip(widths, lanes, strict=True)
        ]
    interpreter.run([op])
    if interpreter.trace.undefined.value:
        return None
    results = (spread(interpreter.value(each), each.type) for each in op.results)
    return [[None if poison.value else b.value for b, poison in r] for r in results]
