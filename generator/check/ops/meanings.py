"""`means`, in an op or in an `extend`."""

from __future__ import annotations

from collections.abc import Iterable

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.clauses import Written
from odsgen.generator.check.ops.signatures import fields_of, part_names
from odsgen.generator.check.rules.rule_items import check_clause
from odsgen.generator.check.sources import Declared
from odsgen.generator.model.definitions import Op, Rule
from odsgen.generator.model.library import Extension, Meaning
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.syntax import tree


def check_meanings(
    env: Env, op: Op, clauses: Iterable[Written], is_sound: bool = True
) -> tuple[Rule, ...]:
    found: list[Rule] = []
    for clause, file in clauses:
        with env.checker:
            if found and found[-1].guard is None:
                note = Note("this one always applies", found[-1].span)
                raise error("this meaning can never apply", clause.keyword.span, note)
            found.append(check_clause(env.at(file), op, clause, is_sound)[0])
    return tuple(found)


def check_extended_meanings(
    checker: Checker, declared: Declared
) -> tuple[Extension | Meaning, ...]:
    """All that an `extend` gives: its interfaces, and then the meanings."""
    item, found = declared.item, list(checker.draft(declared, "head"))
    clauses = [
        Written(c, declared.file) for c in item.body if c.keyword.text == "means"
    ]
    for name in (item.name, *item.others) if clauses else ():
        said = len(checker.diagnostics)
        with checker:
            found += _meanings_for(Env(checker, declared.file), name, clauses)
        note = Note(f"for {name.text}", name.span)
        checker.diagnostics[said:] = [
            each._replace(notes=(*each.notes, note)) if item.others else each
            for each in checker.diagnostics[said:]
        ]
    return tuple(found)


def _meanings_for(env: Env, name: tree.Name, clauses: list[Written]) -> list[Meaning]:
    full_name = env.op_name(*name)
    ours = env.find(name.text, "op") or env.checker.sources.op(full_name)
    if ours is None:
        raise error(f"no `.ods` file defines {full_name}", name.span)
    op: Op = env.checker.head(ours, name.span)
    env = env.binding(fields_of(op))._replace(
        has_op=True, parts=part_names(op), op=ours
    )
    return [Meaning(op, rule) for rule in check_meanings(env, op, clauses)]
