"""Gathers the clauses of a body with those of its traits, and checks the common ones."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import NamedTuple

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions import source_text
from odsgen.generator.check.expressions.literals import interpolate, op_names
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.sources import BUILTIN_FOLDER, Declared, File
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Check, Op, Trait
from odsgen.generator.model.library import TraitDefinition
from odsgen.generator.model.sorts import Home
from odsgen.generator.runtime.ops import traits as runtime_traits
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Note, Span, error
from odsgen.generator.runtime.support.limits import MAX_CHAIN
from odsgen.generator.syntax import tree

PRELUDE = Home("prelude", True)
_Stage = Callable[[Checker, Declared], Op]
_REPLACING = ("format", "implements")


class Written(NamedTuple):
    """A clause, with the file in which its names are to be looked up."""

    clause: tree.Clause
    file: File


class Body:
    def __init__(self, checker: Checker, clauses: Sequence[Written]) -> None:
        self._checker = checker
        self._clauses: dict[str, list[Written]] = {}
        self.in_order: list[Written] = []
        self.traits: dict[Trait, Span] = {}
        self.attributes: list[tuple[tree.Param, File]] = []
        """Those that the traits declare."""
        self._regions = {_region_name(clause) for clause, _ in clauses} - {None}
        self._gather(clauses)

    def __getitem__(self, keyword: str) -> Sequence[Written]:
        return self._clauses.get(keyword, ())

    def allow_only(self, keywords: Collection[str], owner: str) -> None:
        for clause, _ in self.in_order:
            if clause.keyword.text not in keywords:
                message = f"{owner} cannot have `{clause.keyword.text}`"
                self._checker.report(message, clause.keyword.span)

    def _gather(self, clauses: Sequence[Written]) -> None:
        """Formats and answers come after those of the traits, which they replace."""
        in_order = sorted(clauses, key=lambda w: w.clause.keyword.text in _REPLACING)
        for written in in_order:
            keyword = written.clause.keyword.text
            if keyword != "is":
                self.in_order.append(written)
                self._clauses.setdefault(keyword, []).append(written)
                continue
            for value in written.clause.values:
                with self._checker:
                    self._add_trait(Env(self._checker, written.file), value)

    def _add_trait(self, env: Env, expr: tree.Expr) -> None:
        call = expr if isinstance(expr, tree.Call) else None
        declared = env.need(call.callee if call else expr, "trait")
        definition: TraitDefinition = self._checker.head(declared)
        is_ours = definition.ref.home == PRELUDE
        takes_ops = is_ours and declared.name == "HasParent"
        if takes_ops != bool(call and call.arguments):
            wanted = "the names of ops" if takes_ops else "no arguments"
            raise error(f"{declared.name} takes {wanted}", expr.span)
        trait = Trait(
            declared.name if is_ours else declared.full_name,
            None if definition.is_in_runtime else definition.ref,
            op_names(env, call.arguments if call else ()),
        )
        if trait not in self.traits:
            if len(self.traits) == MAX_CHAIN:
                first = next(iter(self.traits.values()))
                raise error(f"this comes to more than {MAX_CHAIN} traits", first)
            self.traits[trait] = expr.span
            item, file = declared.item, declared.file
            self.attributes += [(param, file) for param in item.signature.attributes]
            kept = (c for c in item.body if _region_name(c) not in self._regions)
            self._gather([Written(clause, file) for clause in kept])


def _region_name(clause: tree.Clause) -> str | None:
    return clause.name.text if clause.name and clause.keyword.text == "region" else None


def check_trait(checker: Checker, declared: Declared) -> TraitDefinition:
    ref, item = checker.ref(declared), declared.item
    for param in item.signature.params:
        message = "a trait declares only attributes, which follow a `;`"
        checker.report(message, param.name.span)
    is_in_runtime = ref.home == PRELUDE and hasattr(runtime_traits, declared.name)
    return TraitDefinition(ref, item.doc, item.name.span, is_in_runtime)


def check_whole_trait(checker: Checker, declared: Declared) -> TraitDefinition:
    """Its other clauses name the parts of an op, so they are checked with each op."""
    Body(checker, clauses_of(checker, declared))
    definition: TraitDefinition = checker.head(declared)
    return definition


def check_verify(env: Env, written: Written) -> Check:
    clause, env = written.clause, env.at(written.file)
    assert clause.text is not None
    message = None
    with env.checker:
        message = interpolate(env, clause.text)
    condition = env.check(clause.values[0], sorts.BOOL, "the condition of `verify`")
    env.require_no_ops(condition, clause.values[0].span, "`verify`")
    if message:
        env.require_no_ops(message, clause.text.span, "`verify`")
        if "target" in env.checker.inputs(message) - env.checker.inputs(condition):
            fault = "the message can name the target only if the condition does"
            raise error(fault, clause.text.span)
    text = source_text.written(clause.values[0].span)
    return Check(condition, message or condition, text)


def blames_its_user(check: _Stage) -> _Stage:
    """A fault in what a built-in trait brings is the fault of the op that has the trait."""

    @wraps(check)
    def run(checker: Checker, declared: Declared) -> Op:
        said = len(checker.diagnostics)
        op = check(checker, declared)
        if not declared.file.namespace.home.is_builtin:
            found = checker.diagnostics[said:]
            checker.diagnostics[said:] = [_moved(each, op.span) for each in found]
        return op

    return run


def _moved(found: Diagnostic, to: Span) -> Diagnostic:
    place = found.place
    if isinstance(place, Span) and place.source.name.startswith(str(BUILTIN_FOLDER)):
        note = Note("a trait of it says so here", place)
        return found._replace(place=to, notes=(*found.notes, note))
    return found


def clauses_of(checker: Checker, declared: Declared) -> list[Written]:
    body = declared.item.body
    for clause in [c for c in body if c.keyword.text == "format"][1:]:
        checker.report("there is a format already", clause.keyword.span)
    return [Written(clause, declared.file) for clause in body]
