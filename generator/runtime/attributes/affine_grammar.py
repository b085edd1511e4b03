"""Reads affine expressions, semi-affine ones too.

An expression keeps its shape, but for the first steps of MLIR's own simplification,
so MLIR makes the same of what we print as of what we read.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
)
from xdsl.ir.affine import AffineBinaryOpKind as Operator

from odsgen.generator.runtime.ir.xdsl_internals import peek

if TYPE_CHECKING:
    from xdsl.parser import Parser

# Reads a dimension or a symbol, if one comes next.
_Input = Callable[[], AffineExpr | None]
_PRODUCTS = {
    "*": Operator.Mul,
    "floordiv": Operator.FloorDiv,
    "ceildiv": Operator.CeilDiv,
    "mod": Operator.Mod,
}
_LARGEST = 2**63 - 1
_MINUS_ONE = AffineConstantExpr(-1)


def parse_sum(parser: Parser, input: _Input) -> AffineExpr:
    total = _parse_product(parser, input)
    while (sign := peek(parser)) in ("+", "-"):
        parser.parse_characters(sign)
        term = _parse_product(parser, input)
        total = combined(Operator.Add, total, negated(term) if sign == "-" else term)
    return total


def _parse_product(parser: Parser, input: _Input) -> AffineExpr:
    left = _parse_factor(parser, input)
    while (word := peek(parser)) in _PRODUCTS:
        start = parser.pos
        parser.parse_characters(word)
        right = _parse_factor(parser, input)
        if _has_dimension(right) and (word != "*" or _has_dimension(left)):
            which = "one" if word == "*" else "the right"
            message = f"{which} operand of '{word}' must be constant or symbolic"
            parser.raise_error(
                f"non-affine expression: {message}", start, start + len(word)
            )
        left = combined(_PRODUCTS[word], left, right)
    return left


def _parse_factor(parser: Parser, input: _Input) -> AffineExpr:
    start, word = parser.pos, peek(parser)
    if parser.parse_optional_characters("-"):
        return negated(_parse_factor(parser, input))
    if word == "(":
        with parser.in_parens():
            return parse_sum(parser, input)
    if not word[:1].isdigit():
        return input() or parser.raise_error("expected affine expression")
    if len(word) > 40 or (value := parser.parse_integer()) > _LARGEST:
        parser.raise_error("constant too large for index", start, start + len(word))
    return AffineConstantExpr(value)


def _has_dimension(expression: AffineExpr) -> bool:
    return any(isinstance(part, AffineDimExpr) for part in expression.dfs())


def negated(expression: AffineExpr) -> AffineExpr:
    return combined(Operator.Mul, expression, _MINUS_ONE)


def combined(operator: Operator, left: AffineExpr, right: AffineExpr) -> AffineExpr:
    if operator not in (Operator.Add, Operator.Mul):
        return AffineBinaryOpExpr(operator, left, right)
    is_sum = operator is Operator.Add
    match left, right:
        case AffineConstantExpr(value=first), AffineConstantExpr(value=second):
            value = first + second if is_sum else first * second
            if abs(value) <= _LARGEST:
                return AffineConstantExpr(value)
        case AffineConstantExpr(), _:
            return combined(operator, right, left)
        case _, AffineConstantExpr(value=value) if value == (0 if is_sum else 1):
            return left
        case AffineBinaryOpExpr(rhs=AffineConstantExpr()), AffineConstantExpr() if (
            left.kind is operator
        ):
            if isinstance(both := combined(operator, left.rhs, right), type(right)):
                return combined(operator, left.lhs, both)
    return AffineBinaryOpExpr(operator, left, right)
