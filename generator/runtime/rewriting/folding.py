"""Simplifies one op: by its traits, by its folds, by its meaning, and then by rewrites."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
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
    ParentDialect,
    Replacement,
    definition_of,
    meanings_of,
)
from odsgen.generator.runtime.rewriting.op_builder import flatten
from odsgen.generator.runtime.rewriting.patterns import can_reorder
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rules import Rule, attempt
from odsgen.generator.runtime.support.environment import INDEX_BITS, using
from odsgen.generator.runtime.types import type_functions as types

_BY_TRAIT = Rule("fold", lambda op: None, name="a fold by trait")
_BY_MEANING = Rule("fold", lambda op: None, name="a fold by meaning")


def simplify(
    op: Operation,
    rewrites: Iterable[Replacement],
    rewriter: Rewriter,
    dialects: Callable[[Operation], Sequence[ParentDialect] | None] = lambda op: (),
) -> tuple[Replacement, Sequence[SSAValue]] | None:
    """The rule that fired, and what is to replace the op's results.

    `dialects` gives those that may have the op's meaning, or None if it must not be used.
    """
    if definition := definition_of(op):
        if (value := _fold_by_traits(op, definition)) is not None:
            return _BY_TRAIT, [value]
        for fold in definition.spec.folds:
            evaluate = partial(_at_both_widths, fold.evaluate)
            if (found := attempt(fold, rewriter, evaluate)) is not None:
                return fold, found
        if _is_closed(op, definition) and (known := dialects(op)) is not None:
            if meanings := meanings_of(op, known):
                fold = _BY_MEANING._replace(place=str(meanings[0].place))
                evaluate = partial(_at_both_widths, partial(_constants, known))
                if (found := attempt(fold, rewriter, evaluate)) is not None:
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


def _is_closed(op: Operation, definition: Definition) -> bool:
    """Whether its results follow from constants alone, and are not constants yet."""
    is_candidate = bool(op.results) and not definition.constant_attribute
    return is_candidate and all(map(is_constant, operands_of(op)))


def _constants(dialects: Sequence[ParentDialect], op: Operation) -> Any:
    from odsgen.generator.runtime.rewriting.constant_folding import constant_results

    return constant_results(op, dialects)


def _at_both_widths(evaluate: Callable[[Operation], Any], op: Operation) -> Any:
    """The width of `index` is the target's, so a fold must hold at 32 and 64 bits."""
    token = INDEX_BITS.set(64)  # On this path, `using` would show.
    try:
        wide = evaluate(op)
    finally:
        INDEX_BITS.reset(token)
    if wide is None or not uses_index(op):
        return wide
    with using(INDEX_BITS, 32):
        narrow = evaluate(op)
    outcomes = zip(flatten(wide), flatten(narrow), op.results, strict=False)
    agrees = narrow is not None and all(_agree(*each) for each in outcomes)
    return wide if agrees else None


def _agree(wide: Any, narrow: Any, result: SSAValue) -> bool:
    wide, narrow = (v.value if isinstance(v, Constant) else v for v in (wide, narrow))
    if isinstance(wide, tuple) and isinstance(narrow, tuple):
        return all(_agree(*lanes, result) for lanes in zip(wide, narrow, strict=True))
    if isinstance(wide, float):
        return repr(wide) == repr(narrow)
    if not isinstance(wide, int) or not isinstance(narrow, int):
        return bool(wide == narrow)
    with using(INDEX_BITS, 32):
        width = types.bits(types.elem(result.type))
    return unsigned(wide, width) == unsigned(narrow, width)
