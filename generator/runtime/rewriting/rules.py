"""Folds, rewrites, conversions and the other ways in which an op is replaced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.externs import blame_on
from odsgen.generator.runtime.expressions.scope import Scope, scope_of
from odsgen.generator.runtime.fields.declarations import Formula
from odsgen.generator.runtime.ops.definition import Replacement
from odsgen.generator.runtime.rewriting.patterns import Bindings, Match
from odsgen.generator.runtime.rewriting.rewriter import REWRITER, Rewriter
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name


class Rule(NamedTuple):
    stage: str
    """`fold`, `lower`, `rewrite`, `select` or `convert`."""
    replacement: Formula
    guard: Formula | None = None
    pattern: Match | None = None
    """None for a clause, which sees its op's own names."""
    name: str = ""
    place: str | None = None

    def evaluate(self, op: Operation) -> Any:
        """The right side, or None where the rule does not apply. May raise Unknown."""
        scope: Scope | None
        if self.pattern is None:
            scope = scope_of(op)
        else:
            bindings: Bindings = {}
            if (scope := self.pattern.match(op, bindings)) is None:
                return None
            vars(scope).update(bindings)
        if self.guard is not None and not self.guard(scope):
            return None
        return self.replacement(scope)


class Retype(NamedTuple):
    """An `intrinsic` or a `wraps` clause: the same operands and attributes on another op."""

    find_class: Callable[[], Any]
    guard: Formula | None = None
    stage: str = "retype"
    name: str = ""
    place: str | None = None

    def evaluate(self, op: Any) -> Any:
        scope = scope_of(op)
        if self.guard is not None and not self.guard(scope):
            return None
        rewriter = REWRITER.get()
        assert rewriter is not None
        op_class = self.find_class()
        own, other = op._definition.spec, op_class._definition.spec
        parts = op._definition.parts(op)
        fields: dict[str, Any] = {
            field_name(attr.name): getattr(scope, field_name(attr.name))
            for attr in own.attributes
        }
        for mine, theirs in zip(own.operands, other.operands, strict=False):
            fields[field_name(theirs.name)] = parts.values[mine.name]
        for mine, theirs in zip(own.results, other.results, strict=False):
            fields[field_name(theirs.name)] = parts.types[mine.name]
        built = rewriter.build(op_class, **fields)
        built.attributes |= op.attributes
        return built


def attempt(
    rule: Replacement,
    rewriter: Rewriter,
    evaluate: Callable[[Operation], Any] | None = None,
) -> Sequence[SSAValue] | None:
    """Build the rule's replacement for the root. Where it declines, nothing is left."""
    token = REWRITER.set(rewriter)
    rewriter.stage = rule.stage
    try:
        replacement = (evaluate or rule.evaluate)(rewriter.root)
        if replacement is not None:
            return rewriter.results(replacement)
    except (VerifyException, Unknown, *UNDEFINED) as fault:
        rewriter.refusal = str(fault)
    except Error as fault:
        raise blame_on(rewriter.root, fault, "rewriting") from fault.__cause__
    finally:
        REWRITER.reset(token)
    rewriter.abandon()
    return None
