"""Simplifies one op: by its traits, by its folds, and then by rewrites."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from xdsl.ir import Operation, OpResult, SSAValue

from odsgen.generator.runtime.expressions.constants import (
    Constant,
    is_constant,
    unsigned,
)
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.ops.definition import (
    Definition,
    Replacement,
    definition_of,
)
from odsgen.generator.runtime.rewriting.op_builder import flatten
from odsgen.generator.runtime.rewriting.patterns import can_reorder
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rules import Rule, attempt
from odsgen.generator.runtime.support.environment import INDEX_BITS, using
from odsgen.generator.runtime.types import type_functions as types

_BY_TRAIT = Rule("fold", lambda op: None, name="a fold by trait")


def simplify(
    op: Operation, rewrites: Iterable[Replacement], rewriter: Rewriter
) -> tuple[Replacement, Sequence[SSAValue]] | None:
    """The rule that fired, and what is to replace the op's results."""
    if definition := definition_of(op):
        if (value := _fold_by_traits(op, definition)) is not None:
            return _BY_TRAIT, [value]
        for fold in definition.spec.folds:
            if (found := attempt(fold, rewriter, partial(_fold, fold))) is not None:
                return fold, found
    for rule in rewrites:
        if (found := attempt(rule, rewriter)) is not None:
            return rule, found
    return None


def move_constants_right(op: Operation) -> bool:
    """For a commutative op. Says whether any moved."""
    ordered = sorted(operands_of(op), key=is_constant)
    if has_moved := ordered != list(operands_of(op)) and can_reorder(op, ordered):
        op.operands = ordered
    return has_moved


def uses_index(op: Operation) -> bool:
    return any(types.elem(v.type) == types.INDEX for v in (*op.operands, *op.results))


def _fold_by_traits(op: Operation, definition: Definition) -> SSAValue | None:
    is_idempotent = definition.has(traits.Idempotent)
    if not is_idempotent and not definition.has(traits.Involution):
        return None
    first, *others = op.operands
    if others:
        return first if others == [first] else None
    if isinstance(first, OpResult) and first.op is not op:
        if (first.op.name, first.op.properties) == (op.name, op.properties):
            return first if is_idempotent else first.op.operands[0]
    return None


def _fold(fold: Replacement, op: Operation) -> Any:
    """The width of `index` is the target's, so a fold must hold at 32 and 64 bits."""
    if not uses_index(op):
        return fold.evaluate(op)
    with using(INDEX_BITS, 64):
        wide = fold.evaluate(op)
    if wide is None:
        return None
    with using(INDEX_BITS, 32):
        narrow = fold.evaluate(op)
    outcomes = zip(flatten(wide), flatten(narrow), op.results, strict=False)
    agrees = narrow is not None and all(_agree(*each) for each in outcomes)
    return wide if agrees else None


def _agree(wide: Any, narrow: Any, result: SSAValue) -> bool:
    wide, narrow = (v.value if isinstance(v, Constant) else v for v in (wide, narrow))
    if not isinstance(wide, int) or not isinstance(narrow, int):
        return bool(wide == narrow)
    with using(INDEX_BITS, 32):
        width = types.bits(types.elem(result.type))
    return unsigned(wide, width) == unsigned(narrow, width)
