"""Finds the clauses that ask about a type what its LLVM form no longer says.

A raw op has the clauses of its native op, but to it `si8` and `ui8` are both `i8`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from attrs import evolve
from xdsl.ir import TypeAttribute

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.ops.raw_ops import converters
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import SCOPE, Expr, builtin
from odsgen.generator.runtime.expressions.scope import Typed
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Error, Note, Span, error
from odsgen.generator.runtime.support.environment import INDEX_BITS, Unknown, using
from odsgen.generator.runtime.types.type_sets import as_set

_ANSWERS = ("int", "float", "bool", "string")
# An open set is tried on these, and on the types that the clause names.
_SCALARS = ["si32", "ui32", "index", "f8E5M2"]
_PROBES = [*_SCALARS, "memref<4xf32>", *(f"vector<4x{scalar}>" for scalar in _SCALARS)]
_CLAUSES = Note("write a clause for each type, with `if`, or use an attribute")
_FINITE = Note("give the generic a finite set of types")
_NO_DUAL = Note("a `Dual` op is its own raw op")

_Types = Mapping[str, Any]


class _Views(NamedTuple):
    """Generics and slots by name, as the native op sees them and as the raw op does."""

    native: _Types
    raw: _Types
    index_bits: int


def fit_for_raw_op(checker: Checker, op: Op) -> Op:
    """Refuses such a question where the raw op needs the answer; elsewhere it gets none."""
    if op.name.startswith("llvm."):
        return op

    def require(asked: Expr | None, span: Span, advice: Note) -> None:
        if asked and (found := _question(checker, op, asked)):
            message = f"the raw op has only LLVM's types, so it cannot {found[1]}"
            raise error(message, found[0].span or asked.span or span, advice)

    for slot in op.slots:
        if _parameter_asked(op, slot.type):
            require(slot.type, slot.type_span, _FINITE)
    for intrinsic in op.intrinsics:
        require(intrinsic.arguments, intrinsic.span, _CLAUSES)
        require(None if intrinsic.raw else intrinsic.guard, intrinsic.span, _NO_DUAL)
    return op if op.has("Dual") else _without_questions(checker, op)


def _without_questions(checker: Checker, op: Op) -> Op:
    """With no value, a check passes, an effect is taken to happen, and nothing is required."""

    def kept(owner: Any, part: str) -> Any:
        asked = getattr(owner, part)
        if not asked or not _question(checker, op, asked):
            return owner
        first = builtin("native_only", sorts.ANY, SCOPE)
        whole = ex.Let("native", first, asked, sort=asked.sort, span=asked.span)
        return evolve(owner, **{part: whole})

    fitted: Op = evolve(
        kept(op, "requires"),
        checks=tuple(kept(check, "condition") for check in op.checks),
        target_checks=tuple(kept(check, "condition") for check in op.target_checks),
        attributes=tuple(kept(attr, "allowed") for attr in op.attributes),
        effects=tuple(kept(effect, "guard") for effect in op.effects),
        implements=tuple(
            evolve(found, answers=tuple(kept(a, "value") for a in found.answers))
            for found in op.implements
        ),
    )
    return fitted


def _question(checker: Checker, op: Op, asked: Expr) -> tuple[Expr, str] | None:
    """The part that the raw op cannot answer, and what it cannot do, in words."""
    if part := _parameter_asked(op, asked):
        return part, f"know `{part.name}`"
    names = {generic.name for generic in op.generics}
    derived = (part for part in asked.walk() if not isinstance(part, ex.Field))
    asks_type = any(part.sort.name == "type" and part.fields for part in derived)
    if not asks_type and names.isdisjoint(asked.fields):
        return None
    for views in (*_of_table(checker, op), *_of_open_sets(checker, op, asked)):
        if views.native != views.raw:
            with using(INDEX_BITS, views.index_bits):
                lost = _lost(checker, op, asked, views)
            if lost:
                name = min(n for n in lost.fields if views.native[n] != views.raw[n])
                return lost, f"tell {views.native[name]} from {views.raw[name]}"
    return None


def _parameter_asked(op: Op, asked: Expr) -> ex.Part | None:
    """Of a dialect's type, unless the overload table has the type."""
    unlisted = {g.name for g in op.generics if not g.is_finite}
    unlisted.update(slot.name for slot in op.slots)
    for part in asked.walk():
        if isinstance(part, ex.Part) and (owner := part.owner).sort.name == "type":
            about = owner.sort.about
            if about and about.home.name != "llvm" and owner.fields & unlisted:
                return part
    return None


def _lost(
    checker: Checker, op: Op, expr: Expr, views: _Views, is_passed: bool = False
) -> Expr | None:
    """A part that the two ops would answer differently. A `def` may ask a type anything."""
    is_answer = expr.sort.name in _ANSWERS or (is_passed and expr.sort.name == "type")
    if is_answer and expr.fields <= views.native.keys():
        if (wanted := _answer(checker, op, expr, views.native)) is not None:
            is_lost = _answer(checker, op, expr, views.raw) != wanted
            return expr if is_lost else None
    is_call = isinstance(expr, ex.Call | ex.Construct)
    parts = (_lost(checker, op, part, views, is_call) for part in expr.children)
    return next(filter(None, parts), None)


def _answer(checker: Checker, op: Op, expr: Expr, types: _Types) -> str | None:
    fields = dict(types)
    for slot in op.slots:
        if slot.name in types:
            value = Typed(types[slot.name])
            fields[slot.name] = (value,) if slot.arity == "..." else value
    try:
        return repr(checker.evaluator.value(expr, None, fields))
    except (Error, Unknown, NameError):
        # The last is a name that a `let` outside binds.
        return None


def _of_table(checker: Checker, op: Op) -> Iterator[_Views]:
    """Of the rows that have the same types, an op takes the first."""
    if op.table is None or op.llvm_table is None:
        return
    literal = checker.evaluator.literal
    slots = [s.name for s in op.slots if s.name in op.table.columns]
    typed = [a.generic for a in op.attributes if a.generic in op.table.columns]

    def key(row: _Types) -> tuple[Any, ...]:
        return tuple(row[name] for name in (*slots, *typed))

    natives: dict[tuple[Any, ...], _Types] = {}
    for cells in op.table.rows:
        values = (cell if isinstance(cell, int) else literal(cell) for cell in cells)
        whole = dict(zip(op.table.columns, values, strict=True))
        natives.setdefault(key(whole), whole)
    raws = dict(natives) if op.has("Dual") else {}
    for row in natives.values():
        for converter in converters(checker):
            raw = _converted(row, slots, converter)
            yield _Views(row, raws.setdefault(key(raw), raw), converter.index_bits)


def _of_open_sets(checker: Checker, op: Op, asked: Expr) -> Iterator[_Views]:
    evaluator, slots = checker.evaluator, op.slots
    parts = checker.reached(asked)
    named = [part.text for part in parts if isinstance(part, ex.Literal)]
    probes = [evaluator.literal(text) for text in (*_PROBES, *named)]
    bounds = {g.name: g.bound for g in op.generics if not g.is_finite}
    bounds |= {slot.name: slot.type for slot in slots}
    converter = converters(checker)[0]
    for name, bound in bounds.items():
        if bound.sort.name not in ("set", "type") or not checker.is_closed(bound):
            continue
        allowed = as_set(evaluator.value(bound, None))
        sharers = [name, *(slot.name for slot in slots if slot.generic == name)]
        for probe in allowed.members or probes:
            if isinstance(probe, TypeAttribute) and probe in allowed:
                native = dict.fromkeys(sharers, probe)
                raw = _converted(native, sharers, converter)
                yield _Views(native, raw, converter.index_bits)


def _converted(types: _Types, names: Sequence[str], converter: TypeConverter) -> _Types:
    return {**types, **{n: converter.convert(types[n]) or types[n] for n in names}}
