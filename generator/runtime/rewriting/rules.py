"""Folds, rewrites, conversions and the other ways in which an op is replaced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.externs import blame_on
from odsgen.generator.runtime.expressions.scope import Scope, scope_of
from odsgen.generator.runtime.fields.declarations import Formula
from odsgen.generator.runtime.ops.definition import Replacement
from odsgen.generator.runtime.rewriting import tracing
from odsgen.generator.runtime.rewriting.patterns import Match, Search
from odsgen.generator.runtime.rewriting.rewriter import REWRITER, Rewriter
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown, using
from odsgen.generator.runtime.support.python_names import field_name

_FAILURES = (VerifyException, Unknown, *UNDEFINED)
_FALSE_GUARD = "its guard is false"
_NO_VALUE = "an expression has no value"


class Rule(NamedTuple):
    stage: str
    """`fold`, `lower`, `rewrite`, `select` or `convert`."""
    replacement: Formula
    guard: Formula | None = None
    pattern: Match | None = None
    """None for a clause, which sees its op's own names."""
    name: str = ""
    place: str | None = None

    def evaluate(self, op: Operation, search: Search | None = None) -> Any:
        """The right side, or None where the rule does not apply. May raise Unknown."""
        search = search or Search()
        if (scope := self.admit(op, search)) is None:
            tracing.declined(self, op, search.mismatch or _FALSE_GUARD)
            return None
        if (replacement := self.replacement(scope)) is None:
            tracing.declined(self, op, "its replacement is nothing")
        return replacement

    def admit(self, op: Operation, search: Search) -> Scope | None:
        """The names that the right side sees, if the pattern matches and the guard holds."""
        scope = self.pattern.match(op, search) if self.pattern else scope_of(op)
        if scope is None:
            return None
        vars(scope).update(search.bindings)
        return scope if self.guard is None or self.guard(scope) else None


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
            tracing.declined(self, op, _FALSE_GUARD)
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
    if not isinstance(rule, Rule) or rule.pattern is None:
        return _build(rule, rewriter, evaluate or rule.evaluate)
    search = Search()
    while True:
        with search:
            values = _build(rule, rewriter, lambda op: rule.evaluate(op, search))
        if values and any(search.swaps) and _applies_again(rule, values[0], rewriter):
            why = "with operands swapped, it would apply to its own result"
            tracing.declined(rule, rewriter.root, why)
            rewriter.abandon()
        elif values is not None:
            return values
        if not search.backtrack():
            return None


def _build(
    rule: Replacement, rewriter: Rewriter, evaluate: Callable[[Operation], Any]
) -> Sequence[SSAValue] | None:
    token = REWRITER.set(rewriter)
    rewriter.stage = rule.stage
    try:
        replacement = evaluate(rewriter.root)
        if replacement is not None:
            return rewriter.results(replacement)
    except _FAILURES as fault:
        rewriter.refusal = str(fault) or rewriter.refusal
        is_invalid = isinstance(fault, VerifyException)
        why = "its replacement does not verify" if is_invalid else _NO_VALUE
        tracing.declined(rule, rewriter.root, f"{why}: {fault}")
    except Error as fault:
        raise blame_on(rewriter.root, fault, "rewriting") from fault.__cause__
    finally:
        REWRITER.reset(token)
    rewriter.abandon()
    return None


def _applies_again(rule: Rule, value: SSAValue, rewriter: Rewriter) -> bool:
    """Such a rule, as one that reassociates, is about the order, and would never end."""
    if not isinstance(value, OpResult) or value.op not in rewriter.created:
        return False
    search = Search()
    while True:
        with search, using(REWRITER, rewriter), suppress(*_FAILURES):
            if rule.admit(value.op, search) is not None:
                return True
        if not search.backtrack():
            return False
