"""Evaluates an op on constants. Its meaning is expanded once for all the ops that are like it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation

from odsgen.generator.runtime.expressions.constants import Constant, constant_attribute
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.definition import ParentDialect
from odsgen.generator.runtime.ops.traits import Elementwise
from odsgen.generator.runtime.rewriting.interpreter import Interpreter
from odsgen.generator.runtime.semantics import terms
from odsgen.generator.runtime.semantics.lanes import (
    Lane,
    Lanes,
    lane_types,
    lanes_of,
    numbers_of,
)
from odsgen.generator.runtime.semantics.terms import NoMeaning, Term
from odsgen.generator.runtime.support.environment import INDEX_BITS, Unknown
from odsgen.generator.runtime.targets.description import TARGET

_MOST_FORMULAS = 1000


class _Formula(NamedTuple):
    inputs: list[Term]
    steps: list[Term]
    has_no_value: Term
    results: list[Lanes]


_FORMULAS: dict[Hashable, _Formula | str] = {}
"""Or why there is none."""


def constant_results(
    op: Operation, dialects: Sequence[ParentDialect]
) -> list[Constant]:
    """Raises Unknown unless every lane has a value."""
    try:
        operands = [lanes_of(constant_attribute(v), v.type) for v in operands_of(op)]
        formula = _remembered(op, operands, dialects)
        numbers = (lane.bits for lanes in operands for lane in lanes)
        values = dict(zip(formula.inputs, numbers, strict=True))
        terms.substitute(formula.steps, values)
    except NoMeaning as fault:
        raise Unknown(str(fault)) from None
    if values.get(formula.has_no_value, formula.has_no_value).value:
        raise Unknown("the result is poison, or the behaviour undefined")
    found = []
    for lanes, result in zip(formula.results, op.results, strict=True):
        each = numbers_of([values.get(bits, bits) for bits, _ in lanes], result.type)
        found.append(Constant(each[0] if len(each) == 1 else tuple(each)))
    return found


def _remembered(
    op: Operation, operands: Sequence[Lanes], dialects: Sequence[ParentDialect]
) -> _Formula:
    key = (
        (type(op), *op.properties.items(), *map(len, operands), *dialects),
        (*(value.type for value in (*operands_of(op), *op.results)),),
        (INDEX_BITS.get(), TARGET.get()),
    )
    if (found := _FORMULAS.get(key)) is None:
        if len(_FORMULAS) == _MOST_FORMULAS:
            _FORMULAS.clear()
            terms.KNOWN.clear()
        try:
            found = _expanded(op, operands, dialects)
        except NoMeaning as fault:
            found = str(fault)
        _FORMULAS[key] = found
    if isinstance(found, str):
        raise NoMeaning(found)
    return found


def _expanded(
    op: Operation, operands: Sequence[Lanes], dialects: Sequence[ParentDialect]
) -> _Formula:
    if not op.has_trait(Elementwise):  # Only those work on a splat of any size.
        for value in (*op.operands, *op.results):
            lane_types(value.type)
    block = Block(arg_types=op.operand_types)
    block.add_op(copy := op.clone())
    copy.operands = block.args
    interpreter = Interpreter(dialects)
    for at, lanes in enumerate(operands):
        interpreter.values[block.args[at]] = [
            Lane(terms.variable(f"{at}.{n}", lane.bits.width))
            for n, lane in enumerate(lanes)
        ]
    inputs = [lane.bits for lanes in interpreter.values.values() for lane in lanes]
    interpreter.run([copy])
    if not interpreter.trace.may_fold:
        raise NoMeaning("the op is its own canonical form")
    results = list(map(interpreter.value, copy.results))
    lanes = [lane for result in results for lane in result]
    has_no_value = terms.any_of([interpreter.trace.undefined, *(p for _, p in lanes)])
    steps = terms.in_order([has_no_value, *(bits for bits, _ in lanes)])
    return _Formula(inputs, steps, has_no_value, results)
