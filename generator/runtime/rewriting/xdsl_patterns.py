"""Lets xDSL's own `canonicalize` run the folds and rewrites of generated ops."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from xdsl.ir import Operation
from xdsl.traits import (
    Commutative,
    HasCanonicalizationPatternsTrait,
    HasFolder,
    OpTrait,
)

if TYPE_CHECKING:
    from odsgen.generator.runtime.ops.definition import Definition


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

    from odsgen.generator.runtime.rewriting import folding, rule_history, tracing
    from odsgen.generator.runtime.rewriting.rewriter import Rewriter

    made_by: WeakKeyDictionary[Operation, rule_history.Origin] = WeakKeyDictionary()

    class Simplify(RewritePattern):
        def match_and_rewrite(self, op: Any, rewriter: PatternRewriter, /) -> None:
            if op.has_trait(Commutative) and folding.move_constants_right(op):
                rewriter.notify_op_modified(op)
            rules = op._definition.dialect.rewrites_for(op.name)
            attempt = Rewriter(op, ConstantOp)
            if not (found := folding.simplify(op, rules, attempt)):
                return
            origin = rule_history.after(made_by.get(op), found[0])
            if origin.depth > rule_history.LONGEST_CHAIN:
                attempt.abandon()
                raise rule_history.endless(op, origin)
            tracing.fired(found[0], op)
            for old, new in zip(op.results, found[1], strict=True):
                rewriter.replace_all_uses_with(old, new)
            attempt.commit()
            for created in attempt.created:
                made_by[created] = origin
                rewriter.handle_operation_insertion(created)
            rewriter.erase(op)

    return Simplify()
