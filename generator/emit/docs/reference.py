"""The facts about an op in words: what `explain` prints, and the reference pages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from attrs import frozen

from odsgen.generator.check.expressions.evaluation import Evaluator
from odsgen.generator.emit.examples.ops import ExampleOps
from odsgen.generator.emit.examples.search import example_of
from odsgen.generator.emit.quoting import (
    attr_type,
    called,
    grouped,
    guarded,
    signature,
    slot_type,
    slots_text,
    source,
    summary,
)
from odsgen.generator.model import definitions as model
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Function, Library, PatternRule
from odsgen.generator.runtime.expressions import functions
from odsgen.generator.runtime.ops import requirements
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.support.environment import Unknown

_WITHOUT_EFFECTS = ("Pure", "NoMemoryEffect")


@frozen
class Part:
    name: str
    role: str
    type: str
    doc: str


@frozen
class OpFacts:
    """Its fields are the keys of `explain --json`."""

    name: str
    summary: str
    doc: str
    defined_at: str
    signature: str
    where: list[str]
    """What the aliases and the enums of the signature stand for."""
    parts: list[Part]
    overloads: list[str]
    requires: str
    features: list[list[str]]
    immediates: list[str]
    traits: list[str]
    effects: list[str]
    interfaces: list[str]
    checks: list[str]
    format: str | None
    intrinsics: list[str]
    raw_ops: list[str]
    selects: list[str]
    meaning: list[str]
    """Its `means` clauses, and then the functions that they call."""
    lowering: list[str]
    rules: list[str]
    unproven: bool
    example: str


class Reference:
    def __init__(self, library: Library, runs_externs: bool = False) -> None:
        self._library = library
        self._evaluator = Evaluator(library, runs_externs)
        self._runs_externs = runs_externs
        self._rules: dict[str, list[PatternRule]] = {}
        self._in_passes: dict[str, list[str]] = {}
        self._extensions: dict[str, list[model.Implementation]] = {}
        self._extended_meanings: dict[str, list[model.Rule]] = {}
        for module in library.modules:
            for meaning in module.meanings:
                self._extended_meanings.setdefault(meaning.op.name, []).append(
                    meaning.rule
                )
            for extension in module.extensions:
                found = self._extensions.setdefault(extension.op, [])
                found.append(extension.implementation)
            for each in module.passes:
                for rule in each.rules:
                    text = f"pass {each.name}: {rule_text(rule)}"
                    self._in_passes.setdefault(rule.pattern.op.name, []).append(text)
            for rule in module.rules:
                built = (
                    e.name for e in rule.replacement.walk() if isinstance(e, ex.Build)
                )
                for named in dict.fromkeys([rule.pattern.op.name, *built]):
                    self._rules.setdefault(named, []).append(rule)

    @cached_property
    def _ops(self) -> ExampleOps:
        return ExampleOps(self._library, self._runs_externs)

    def facts(
        self,
        op: model.Op,
        raw: model.Intrinsic | None = None,
        with_example: bool = True,
    ) -> OpFacts:
        """Of the op, or of the raw op of one of its `intrinsic` clauses."""
        with self._evaluator.meter.definition(op.span):
            return self._facts(op, raw, with_example)

    def _facts(
        self, op: model.Op, raw: model.Intrinsic | None, with_example: bool
    ) -> OpFacts:
        rules = [] if raw else self._rules.get(op.name, [])
        intrinsics = [raw] if raw else op.intrinsics
        name = raw.raw_name if raw and raw.raw_name else op.name
        doc = f"The raw op of `{op.name}`, on LLVM's types. {op.doc}" if raw else op.doc
        implements = (*op.implements, *self._extensions.get(op.name, ()))
        return OpFacts(
            name=name,
            summary=summary(doc),
            doc=doc.strip(),
            defined_at=str(op.span),
            signature=name + signature(op),
            where=list(dict.fromkeys(self._legend(op))),
            parts=list(_parts(op)),
            overloads=self._overloads(op, (raw and op.llvm_table) or op.table),
            requires=op.requires_text,
            features=[list(choice) for choice in op.needs],
            immediates=[f"{a.name}: {attr_type(a)}" for a in _immediates(op)],
            traits=[called(t.name, t.arguments) for t in op.traits],
            effects=_effects(op),
            interfaces=list(map(_implementation, implements)),
            checks=[check.text for check in (*op.checks, *op.target_checks)],
            format=op.format.text,
            intrinsics=[i.name for i in intrinsics],
            raw_ops=[i.raw_name for i in intrinsics if i.raw_name],
            selects=[
                guarded(str(each.text.value), each.guard)
                for each in op.selects
                if isinstance(each.text, ex.Constant)
            ],
            meaning=[] if raw else self._formula(op),
            lowering=(
                [f"calls {raw.name}"]
                if raw
                else [*_lowering(op, rules), *self._in_passes.get(op.name, ())]
            ),
            rules=[] if raw else list(_rules(op, rules)),
            unproven=op.has("Unproven"),
            example=example_of(self._ops, op, raw) if with_example else "",
        )

    def _formula(self, op: model.Op) -> list[str]:
        rules = (*op.meanings, *self._extended_meanings.get(op.name, ()))
        lines = [rule.text.removeprefix("means ") for rule in rules]
        bodies, seen = [rule.replacement for rule in rules], set()
        for body in bodies:
            for call in body.walk():
                found = isinstance(call, ex.Call) and self._library.evaluable(call.ref)
                if isinstance(found, Function) and found.body and found.ref not in seen:
                    seen.add(found.ref)
                    bodies.append(found.body)
                    names = [parameter.name for parameter in found.parameters]
                    lines.append(f"where {called(found.name, names)} = {found.text}")
        return lines

    def _legend(self, op: model.Op) -> Iterator[str]:
        sets = [(g.text, g.bound) for g in op.generics if not g.is_finite]
        sets += [(source(s.type_span), s.type) for s in (*op.operands, *op.results)]
        for text, expr in sets:
            if text.isidentifier() and expr.children and not expr.fields:
                with suppress(Error, Unknown):
                    if (meaning := str(self._evaluator.value(expr, None))) != text:
                        yield f"{text} is {meaning}"
        for attr in op.attributes:
            about = (attr.kind.item or attr.kind).sort.about
            if about and isinstance(enum := self._library.evaluable(about), model.Enum):
                names = ", ".join(case.name for case in enum.cases)
                yield f"{about.name} is {'any' if enum.is_flags else 'one'} of {names}"

    def _overloads(self, op: model.Op, table: model.Table | None) -> list[str]:
        if table is None:
            return []
        lines = []
        for cells in table.rows:
            row = dict(zip(table.columns, cells, strict=True))
            operands, results = (
                [str(row.get(s.name, source(s.type_span))) + s.arity for s in slots]
                for slots in (op.operands, op.results)
            )
            line = f"({', '.join(operands)}) -> {grouped(results)}"
            lines.append("; ".join([line, *self._by_overload(op, row)]))
        return list(dict.fromkeys(lines))

    def _by_overload(self, op: model.Op, row: dict[str, Any]) -> Iterator[str]:
        """The ranges and the features that differ from row to row."""

        def value(expr: Expr | None) -> Any:
            if expr and expr.fields and expr.fields <= {g.name for g in op.generics}:
                with suppress(Error, Unknown, KeyError):
                    cells = {name: row[name] for name in expr.fields}
                    spelled = {k: v for k, v in cells.items() if isinstance(v, str)}
                    cells |= {k: self._evaluator.literal(v) for k, v in spelled.items()}
                    return self._evaluator.value(expr, None, cells)
            return None

        for attr in op.attributes:
            if (allowed := value(attr.allowed)) is not None:
                yield f"{attr.name} in {functions.text(allowed)}"
        if (needs := value(op.requires)) is not None:
            needs = requirements.as_needs(needs)
            yield (
                f"requires {requirements.describe(needs) or 'nothing'}"
                if needs
                else "no target has it"
            )


def _parts(op: model.Op) -> Iterator[Part]:
    yield from (Part(s.name, "operand", slot_type(s), s.doc) for s in op.operands)
    yield from (Part(a.name, "attribute", attr_type(a), a.doc) for a in op.attributes)
    yield from (Part(s.name, "result", slot_type(s), s.doc) for s in op.results)
    for region in op.regions:
        words = [region.arity]
        if region.arguments is not None:
            words.append(f"({', '.join(slots_text(region.arguments))})")
        words.append(f"ends {region.ends}" if region.ends else "")
        yield Part(region.name, "region", " ".join(filter(None, words)), "")
    for block in op.successors:
        passed = called("", block.operands or ())
        yield Part(block.name, "successor", block.arity + passed, "")


def _immediates(op: model.Op) -> list[model.Attr]:
    names: set[str] = set()
    for intrinsic in op.intrinsics:
        if intrinsic.arguments is None:
            return list(op.attributes)
        for part in intrinsic.arguments.walk():
            match part:
                case ex.Builtin("immediate", (_, ex.Constant(str(name)), *_)):
                    names.add(name)
    return [attr for attr in op.attributes if attr.name in names]


def _effects(op: model.Op) -> list[str]:
    found = [guarded(f"{e.verb} {e.on or 'memory'}", e.guard) for e in op.effects]
    found += ["those of its regions"] * op.has("RecursiveMemoryEffects")
    return found or ["none" if any(map(op.has, _WITHOUT_EFFECTS)) else "unknown"]


def _implementation(found: model.Implementation) -> str:
    answers = [f"{a.name} = {' '.join(a.text.split())}" for a in found.answers]
    return called(found.interface.name, answers)


def _lowering(op: model.Op, rules: Sequence[PatternRule]) -> Iterator[str]:
    for rule in rules:
        if rule.stage == "convert" and rule.pattern.op.name == op.name:
            yield rule_text(rule)
    for intrinsic in op.intrinsics:
        through = f" through {intrinsic.raw_name}" if intrinsic.raw_name else ""
        yield guarded(f"calls {intrinsic.name}{through}", intrinsic.guard)
    raw_names = {op.name, *(intrinsic.raw_name for intrinsic in op.intrinsics)}
    for way in op.lowerings:
        if isinstance(way, model.Rule):
            yield way.text
        elif way.name not in raw_names:
            yield f"wraps {way.name}"
    for instruction in op.instructions:
        yield guarded(f"llvm {source(instruction.span)}", instruction.guard)


def _rules(op: model.Op, rules: Sequence[PatternRule]) -> Iterator[str]:
    yield from (fold.text for fold in op.folds)
    yield from (rule_text(rule) for rule in rules if rule.stage != "convert")


def rule_text(rule: model.Rule) -> str:
    if rule.stage == "convert":
        return f"convert {rule.text}"
    return f"rewrite {rule.name.strip('`')}: {rule.text}"
