"""Affine maps and integer sets."""

from __future__ import annotations

from collections.abc import Mapping

from xdsl.ir.affine import AffineBinaryOpKind as Operator
from xdsl.ir.affine import (
    AffineConstantExpr,
    AffineConstraintExpr,
    AffineConstraintKind,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.parsing.token_parser import TokenParser
from odsgen.generator.runtime.attributes.affine_grammar import (
    combined,
    negated,
    parse_sum,
)

_Names = Mapping[str, AffineExpr]
_ZERO = AffineConstantExpr(0)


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
        def named() -> AffineExpr | None:
            if self.token.kind is not Kind.BARE_IDENT:
                return None
            if self.token.text not in names:
                self.raise_error(f"use of undeclared identifier '{self.token.text}'")
            return names[self.consume().text]

        return parse_sum(self, named)


def _constraint(
    kind: AffineConstraintKind, left: AffineExpr, right: AffineExpr
) -> AffineConstraintExpr:
    difference = combined(Operator.Add, left, negated(right))
    return AffineConstraintExpr(kind, difference, _ZERO, canonicalize=False)
