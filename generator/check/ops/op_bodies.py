"""The rest of an op: its format, its interfaces, and how it folds and lowers."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.literals import interpolate
from odsgen.generator.check.formats.op_formats import CheckedFormat, check_op_format
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops import raw_ops
from odsgen.generator.check.ops.clauses import Body, Written, blames_its_user
from odsgen.generator.check.ops.inference import unknown_slots
from odsgen.generator.check.ops.interfaces import implementations
from odsgen.generator.check.ops.lowered_types import fit_for_raw_op
from odsgen.generator.check.ops.meanings import check_meanings
from odsgen.generator.check.ops.signatures import fields_of, part_names
from odsgen.generator.check.rules.rule_items import check_clause
from odsgen.generator.check.sources import Declared
from odsgen.generator.model.definitions import Instruction, Intrinsic, Op, Retype, Rule
from odsgen.generator.model.expressions import constant
from odsgen.generator.runtime.support.diagnostics import Note, error


@blames_its_user
def check_op(checker: Checker, declared: Declared) -> Op:
    op: Op = checker.draft(declared, "head")
    body: Body = checker.memo.pop(declared)
    is_sound = checker.is_sound(declared)
    env = Env(checker, declared.file, fields_of(op), has_op=True, parts=part_names(op))
    env = env._replace(op=declared)
    format = CheckedFormat(op.format)
    with checker:
        format = check_op_format(env, op, body["format"], is_sound)
    _check_terminators(env, op, body)
    folds = _folds(env, op, body, is_sound)
    lowerings, intrinsics = _lowerings(env, op, body, is_sound)
    table = None
    has_raw_form = is_sound and (intrinsics or op.has("Dual"))
    if has_raw_form:
        with checker:
            span = intrinsics[0].span if intrinsics else op.span
            table = raw_ops.llvm_table(checker, op, span)
    if body["selects"] and not (body["intrinsic"] or body["llvm"]):
        message = "`selects` goes with an `intrinsic` or an `llvm` clause"
        checker.report(message, body["selects"][0].clause.keyword.span)
    op = evolve(
        op,
        format=format.format,
        uninferred=unknown_slots(op, [slot.name for slot in op.operands]),
        implements=implementations(env, body, declared.item.body),
        llvm_table=table,
        intrinsics=tuple(intrinsics),
        instructions=_instructions(env, body["llvm"]),
        selects=_instructions(env, body["selects"]),
        folds=tuple(folds),
        lowerings=tuple(lowerings),
        meanings=check_meanings(env, op, body["means"], is_sound),
    )
    for at, intrinsic in enumerate(intrinsics):
        if raw_ops.prints_generically(op, intrinsic, format.typed):
            intrinsics[at] = evolve(intrinsic, raw_is_generic=True)
            op = evolve(op, intrinsics=tuple(intrinsics))
    if has_raw_form:
        with checker:
            op = fit_for_raw_op(checker, op)
    return op


def _folds(env: Env, op: Op, body: Body, is_sound: bool) -> list[Rule]:
    folds, last = [], None
    for clause, file in body["fold"]:
        with env.checker:
            fold, always_fires = check_clause(env.at(file), op, clause, is_sound)
            if last:
                note = Note("this one always fires first", last.span)
                raise error("this fold can never fire", fold.span, note)
            folds.append(fold)
            last = fold if always_fires else None
    return folds


def _lowerings(
    env: Env, op: Op, body: Body, is_sound: bool
) -> tuple[list[Rule | Retype], list[Intrinsic]]:
    lowerings: list[Rule | Retype] = []
    intrinsics: list[Intrinsic] = []
    for clause, file in body.in_order:
        keyword = clause.keyword.text
        with env.checker:
            if keyword == "lower":
                lowerings.append(check_clause(env.at(file), op, clause, is_sound)[0])
            elif keyword == "wraps":
                lowerings.append(raw_ops.check_wraps(env.at(file), op, clause))
            elif keyword == "intrinsic":
                number = len(intrinsics) + 1
                found = raw_ops.check_intrinsic(env.at(file), op, clause, number)
                intrinsics.append(found)
                if not op.name.startswith("llvm."):
                    onto = found.raw or op.ref, found.raw_name or op.name
                    lowerings.append(Retype(*onto, found.guard))
    return lowerings, intrinsics


def _instructions(env: Env, clauses: Sequence[Written]) -> tuple[Instruction, ...]:
    found: list[Instruction] = []
    for clause, file in clauses:
        inner, written = env.at(file), clause.text
        assert written is not None
        with env.checker:
            if clause.keyword.text == "llvm":
                if found and found[-1].guard is None:
                    note = Note("this one always applies", found[-1].span)
                    message = "this clause can never apply"
                    raise error(message, clause.keyword.span, note)
                text = interpolate(inner, written)
                env.require_no_ops(text, written.span, "an instruction")
            elif written.value.strip():
                text = constant(written.value)
            else:
                raise error("this names no instruction", written.span)
            found.append(Instruction(text, inner.guard(clause.guard), written.span))
    return tuple(found)


def _check_terminators(env: Env, op: Op, body: Body) -> None:
    for clause, file in body["region"]:
        with env.checker:
            declared = clause.other and env.at(file).find(clause.other.text, "op")
            if not declared or not clause.other:
                continue
            last: Op = env.checker.head(declared)
            note = Note("it is defined here", last.span)
            if not last.has("Terminator"):
                message = f"{last.name} cannot end a region without `is Terminator`"
                raise error(message, clause.other.span, note)
            has_values = any(not slot.arity for slot in last.slots)
            has_attributes = any(attr.is_required for attr in last.attributes)
            if op.has("ImplicitTerminator") and (has_values or has_attributes):
                message = (
                    f"{last.name} cannot be left out, for it always carries something"
                )
                raise error(message, clause.other.span, note)
