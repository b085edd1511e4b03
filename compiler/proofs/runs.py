"""Applies a claim's rule to one case, as the pass that it belongs to would."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.context import Context
from odsgen.compiler.lowering.legality import conversion_to_llvm
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.rule_passes.converter import PassConverter
from odsgen.compiler.passes.rule_passes.rewriter import (
    PassRewriter,
    on_converted_operands,
)
from odsgen.compiler.proofs.cases import Node
from odsgen.compiler.proofs.claims import Claim
from odsgen.compiler.proofs.paths import PATH, Abandoned, Path
from odsgen.compiler.proofs.refinement import Comparison
from odsgen.compiler.proofs.stand_ins import in_rule
from odsgen.compiler.proofs.subjects import Subject
from odsgen.compiler.target import Target
from odsgen.generator.runtime.fields.declarations import Formula
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rules import Rule, attempt
from odsgen.generator.runtime.support.environment import INDEX_BITS, UNDEFINED, using
from odsgen.generator.runtime.targets.description import TARGET


def environment(context: Context, index_bits: int) -> PassEnvironment:
    """With a target that has a type for every vector."""
    settings = {"index_bits": index_bits}
    return PassEnvironment(
        Target("aarch64", features="+sve", settings=settings), context
    )


def _watched(formula: Formula, scope: Any) -> Any:
    with in_rule(True):
        try:
            return formula(scope)
        except (TypeError, AttributeError) as fault:
            # A rule would take this for declining, but a real number might not raise it.
            if any(name in str(fault) for name in ("Integer'", "Real'", "Flags'")):
                PATH.get().miss("it uses a constant in a way that has no symbolic form")
            raise


def _watching(rule: Rule) -> Rule:
    return rule._replace(
        replacement=partial(_watched, rule.replacement),
        guard=rule.guard and partial(_watched, rule.guard),
    )


class Runner:
    def __init__(self, claim: Claim, env: PassEnvironment) -> None:
        self.index_bits: int = env.target.get("index_bits")
        self._context = context = env.context
        self._env = env
        self._rule = _watching(claim.rule)
        self._earlier = list(map(_watching, claim.earlier))
        constant = context.default_constant
        self._rewriter: Callable[[Operation], Rewriter]
        self._in_force: Callable[[], AbstractContextManager[None]]
        if claim.within:
            converter = PassConverter(env.target, claim.within.type_rules())
            lowers = claim.within.lowers
            self._in_force = converter.in_force
            self._rewriter = lambda op: Rewriter(op, constant)
            if claim.rule.stage == "convert":
                self._rewriter = lambda op: PassRewriter(
                    op, constant, converter, lowers
                )
                if converter.rules:
                    self._rule = on_converted_operands(self._rule)
        elif claim.rule.stage in ("lower", "convert"):
            conversion = conversion_to_llvm(env.converter, context)
            self._in_force = env.converter.in_force
            self._rewriter = lambda op: ConversionRewriter(op, conversion)
        else:
            # A fold is tried at both widths, but a rewrite sees 64 bits on any target.
            seen = self.index_bits if claim.rule.stage == "fold" else 64
            self._in_force = lambda: using(INDEX_BITS, seen)
            self._rewriter = lambda op: Rewriter(op, constant)

    def run(self, case: Node, path: Path) -> Comparison | None:
        """None where the rule does not fire. Raises NoMeaning."""
        with using(PATH, path), using(TARGET, self._env.target):
            try:
                with self._in_force():
                    try:
                        subject = Subject(case, path)
                    except (VerifyException, *UNDEFINED):
                        return None
                    rewriter = self._rewriter(subject.root)
                    if any(
                        attempt(each, rewriter) is not None for each in self._earlier
                    ):
                        return None
                    if (values := attempt(self._rule, rewriter)) is None:
                        return None
                with using(INDEX_BITS, self.index_bits):
                    return Comparison(
                        subject, rewriter.created, values, self._context.dialects
                    )
            except Abandoned:
                return None
