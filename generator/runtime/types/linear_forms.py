"""Reads an affine expression as a sum of its dimensions, each times a factor."""

from __future__ import annotations

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
)

Terms = dict[int | None, int]
"""By dimension; None has the constant. What depends on a symbol is dynamic."""


def plus(left: int, right: int) -> int:
    return DYNAMIC_INDEX if DYNAMIC_INDEX in (left, right) else left + right


def times(left: int, right: int) -> int:
    is_dynamic = DYNAMIC_INDEX in (left, right) and left and right
    return DYNAMIC_INDEX if is_dynamic else left * right


def linear_terms(expression: AffineExpr) -> Terms | None:
    """None where it is no such sum."""
    if isinstance(expression, AffineDimExpr):
        return {expression.position: 1}
    if isinstance(expression, AffineConstantExpr):
        return {None: expression.value}
    if not isinstance(expression, AffineBinaryOpExpr):
        return {None: DYNAMIC_INDEX}
    left, right = linear_terms(expression.lhs), linear_terms(expression.rhs)
    if left is None or right is None:
        return None
    if expression.kind is AffineBinaryOpKind.Add:
        return {key: plus(left.get(key, 0), right.get(key, 0)) for key in left | right}
    if expression.kind is AffineBinaryOpKind.Mul:
        for factor, terms in ((left, right), (right, left)):
            if list(factor) == [None]:
                return {key: times(factor[None], n) for key, n in terms.items()}
    return None
