"""Lets xDSL's own `canonicalize` run the folds and rewrites of generated ops."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from xdsl.traits import HasCanonicalizationPatternsTrait, HasFolder, OpTrait

if TYPE_CHECKING:
    from odsgen.generator.runtime.definition import Definition


class _ConstantValue(HasFolder):
    @classmethod
    def fold(cls, op: Any) -> Any:
        return (op.properties[op._definition.constant_attribute],)


class _Simplifies(HasCanonicalizationPatternsTrait):
    @classmethod
    def get_canonicalization_patterns(cls) -> tuple[Any, ...]:
        return (_pattern(),)


def bridge_traits(definition: Definition) -> list[OpTrait]:
    return [_ConstantValue() if definition.constant_attribute else _Simplifies()]


@cache
def _pattern() -> Any:
    # Imported late: only users of xDSL's passes should pay for these.
    from xdsl.dialects.arith import ConstantOp
    from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

    from odsgen.generator.runtime.folding import simplify
    from odsgen.generator.runtime.rewriter import Rewriter

    class Simplify(RewritePattern):
        def match_and_rewrite(self, op: Any, rewriter: PatternRewriter, /) -> None:
            dialect = op._definition.dialect
            attempt = Rewriter(op, ConstantOp)
            if found := simplify(op, dialect.rules("rewrite", op.name), attempt):
                for created in attempt.created:
                    assert created.parent is not None
                    created.parent.detach_op(created)
                rewriter.replace(op, attempt.created, found[1])

    return Simplify()
