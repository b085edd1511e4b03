"""Affine maps as MLIR spells them: with minus signs, and no needless parentheses."""

from __future__ import annotations

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
)


def map_text(found: AffineMap) -> str:
    return f"{_names(found)} -> ({', '.join(map(expression_text, found.results))})"


def set_text(found: AffineSet) -> str:
    constraints = (
        f"{expression_text(each.lhs)} {each.kind.value} {expression_text(each.rhs)}"
        for each in found.constraints
    )
    return f"{_names(found)} : ({', '.join(constraints)})"


def _names(found: AffineMap | AffineSet) -> str:
    dimensions = ", ".join(f"d{at}" for at in range(found.num_dims))
    symbols = ", ".join(f"s{at}" for at in range(found.num_symbols))
    return f"({dimensions}){symbols and f'[{symbols}]'}"


def _negative_factor(expr: AffineExpr) -> tuple[AffineExpr, int] | None:
    """`x` and `n`, where the expression is `x * -n`."""
    match expr:
        case AffineBinaryOpExpr(
            kind=AffineBinaryOpKind.Mul, rhs=AffineConstantExpr(value=factor)
        ) if (factor < 0):
            return expr.lhs, -factor
    return None


def _operand(expr: AffineExpr) -> str:
    return (
        f"({expression_text(expr)})"
        if isinstance(expr, AffineBinaryOpExpr)
        else str(expr)
    )


def _term(expr: AffineExpr) -> str:
    is_sum = getattr(expr, "kind", None) is AffineBinaryOpKind.Add
    return _operand(expr) if is_sum else expression_text(expr)


def expression_text(expr: AffineExpr) -> str:
    if not isinstance(expr, AffineBinaryOpExpr):
        return str(expr)
    left, right = expr.lhs, expr.rhs
    if expr.kind is not AffineBinaryOpKind.Add:
        if _negative_factor(expr) == (left, 1):
            return f"-{_operand(left)}"
        return f"{_operand(left)} {expr.kind.get_token()} {_operand(right)}"
    if isinstance(right, AffineConstantExpr) and right.value < 0:
        return f"{expression_text(left)} - {-right.value}"
    if (negated := _negative_factor(right)) is None:
        return f"{expression_text(left)} + {_term(right)}"
    term, factor = negated
    if factor > 1:
        return f"{expression_text(left)} - {_operand(term)} * {factor}"
    return f"{expression_text(left)} - {_term(term)}"
