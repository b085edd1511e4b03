"""Affine maps and integer sets, semi-affine ones too.

An expression keeps its shape, but for the first steps of MLIR's own simplification,
so MLIR makes the same of what we print as of what we read.
"""

from __future__ import annotations

from collections.abc import Mapping

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineConstantExpr,
    AffineConstraintExpr,
    AffineConstraintKind,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)
from xdsl.ir.affine import AffineBinaryOpKind as Operator
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.parsing.token_parser import TokenParser

_Names = Mapping[str, AffineExpr]
_PRODUCTS = {
    "*": Operator.Mul,
    "floordiv": Operator.FloorDiv,
    "ceildiv": Operator.CeilDiv,
    "mod": Operator.Mod,
}
_LARGEST = 2**63 - 1
_ZERO, _MINUS_ONE = AffineConstantExpr(0), AffineConstantExpr(-1)


class AffineParser(TokenParser):
    def parse_affine_map(self) -> AffineMap:
        names, dimensions = self._parse_affine_names()
        self.parse_characters("->", " in affine map")
        results = self.parse_list(self.Delimiter.PAREN, lambda: self._parse_sum(names))
        return AffineMap(dimensions, len(names) - dimensions, tuple(results))

    def parse_affine_set(self) -> AffineSet:
        names, dimensions = self._parse_affine_names()
        self.parse_characters(":", " in integer set")
        constraints = self.parse_list(
            self.Delimiter.PAREN, lambda: self._parse_constraint(names)
        ) or [_constraint(AffineConstraintKind.eq, _ZERO, _ZERO)]
        return AffineSet(dimensions, len(names) - dimensions, tuple(constraints))

    def _parse_affine_names(self) -> tuple[_Names, int]:
        """The dimensions and then the symbols, and how many the dimensions are."""
        names: dict[str, AffineExpr] = {}

        def define(expression: AffineExpr) -> None:
            name = self.parse_token(Kind.BARE_IDENT, "expected bare identifier")
            if name.text in names:
                self.raise_error(f"redefinition of identifier '{name.text}'", name.span)
            names[name.text] = expression

        self.parse_list(self.Delimiter.PAREN, lambda: define(AffineDimExpr(len(names))))
        dimensions = len(names)
        self.parse_optional_comma_separated_list(
            self.Delimiter.SQUARE,
            lambda: define(AffineSymExpr(len(names) - dimensions)),
        )
        return names, dimensions

    def _parse_constraint(self, names: _Names) -> AffineConstraintExpr:
        left, relation = self._parse_sum(names), self.token.text
        if relation not in ("<", ">", "="):
            self.raise_error("expected '==', '>=' or '<=' in an affine constraint")
        self.consume()
        self.parse_characters("=", " in an affine constraint")
        right = self._parse_sum(names)
        if relation == "=":
            return _constraint(AffineConstraintKind.eq, left, right)
        greater, less = (left, right) if relation == ">" else (right, left)
        return _constraint(AffineConstraintKind.ge, greater, less)

    def _parse_sum(self, names: _Names) -> AffineExpr:
        total = self._parse_product(names)
        while (sign := self.token.text) in ("+", "-"):
            self.consume()
            term = self._parse_product(names)
            total = _combined(
                Operator.Add, total, _negated(term) if sign == "-" else term
            )
        return total

    def _parse_product(self, names: _Names) -> AffineExpr:
        left = self._parse_factor(names)
        while (token := self.token).text in _PRODUCTS:
            self.consume()
            operator, right = _PRODUCTS[token.text], self._parse_factor(names)
            if _has_dimension(right) and (token.text != "*" or _has_dimension(left)):
                which = "one" if token.text == "*" else "the right"
                message = (
                    f"{which} operand of '{token.text}' must be constant or symbolic"
                )
                self.raise_error(f"non-affine expression: {message}", token.span)
            left = _combined(operator, left, right)
        return left

    def _parse_factor(self, names: _Names) -> AffineExpr:
        token = self.token
        if self.parse_optional_characters("-"):
            return _negated(self._parse_factor(names))
        if token.text == "(":
            with self.in_parens():
                return self._parse_sum(names)
        if token.kind is Kind.INTEGER_LIT:
            if len(token.text) > 40 or (value := self.parse_integer()) > _LARGEST:
                self.raise_error("constant too large for index", token.span)
            return AffineConstantExpr(value)
        if token.kind is not Kind.BARE_IDENT:
            self.raise_error("expected affine expression")
        if token.text not in names:
            self.raise_error(f"use of undeclared identifier '{token.text}'")
        return names[self.consume().text]


def _constraint(
    kind: AffineConstraintKind, left: AffineExpr, right: AffineExpr
) -> AffineConstraintExpr:
    difference = _combined(Operator.Add, left, _negated(right))
    return AffineConstraintExpr(kind, difference, _ZERO, canonicalize=False)


def _has_dimension(expression: AffineExpr) -> bool:
    return any(isinstance(part, AffineDimExpr) for part in expression.dfs())


def _negated(expression: AffineExpr) -> AffineExpr:
    return _combined(Operator.Mul, expression, _MINUS_ONE)


def _combined(operator: Operator, left: AffineExpr, right: AffineExpr) -> AffineExpr:
    if operator not in (Operator.Add, Operator.Mul):
        return AffineBinaryOpExpr(operator, left, right)
    is_sum = operator is Operator.Add
    match left, right:
        case AffineConstantExpr(value=first), AffineConstantExpr(value=second):
            value = first + second if is_sum else first * second
            if abs(value) <= _LARGEST:
                return AffineConstantExpr(value)
        case AffineConstantExpr(), _:
            return _combined(operator, right, left)
        case _, AffineConstantExpr(value=value) if value == (0 if is_sum else 1):
            return left
        case AffineBinaryOpExpr(rhs=AffineConstantExpr()), AffineConstantExpr() if (
            left.kind is operator
        ):
            if isinstance(both := _combined(operator, left.rhs, right), type(right)):
                return _combined(operator, left.lhs, both)
    return AffineBinaryOpExpr(operator, left, right)
