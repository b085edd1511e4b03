"""`fold`, `lower`, `means`, `rewrite` and `convert`."""

from __future__ import annotations

from collections.abc import Collection
from typing import cast

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions import source_text
from odsgen.generator.check.expressions.callables import bare_call
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.signatures import fields_of, part_names
from odsgen.generator.check.rules.converted import Converted, for_externs
from odsgen.generator.check.rules.erased_values import own_value_in
from odsgen.generator.check.rules.overlap import covers, demands, rewrites_to_itself
from odsgen.generator.check.rules.overloaded_rules import require_an_overload
from odsgen.generator.check.rules.patterns import Patterns
from odsgen.generator.check.rules.type_flow import Possible, Typing
from odsgen.generator.check.rules.type_rules import (
    check_guard,
    check_type_rule,
    is_type_rule,
    root_interface,
)
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Op, Rule, Stage
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import InterfaceRule, PatternRule, TypeRule
from odsgen.generator.runtime.support.diagnostics import Note, Span, error, plural
from odsgen.generator.syntax import tree

_REPLACES = ("value", "op", "int", "float", "bool", "attribute", "any")


def _words(first: Span, last: tree.Expr) -> str:
    return source_text.written(first.to(last.span))


def check_clause(
    env: Env, op: Op, clause: tree.Clause, is_sound: bool
) -> tuple[Rule, bool]:
    """The rule, and whether it always fires."""
    stage = cast(Stage, clause.keyword.text)
    written = clause.values[0]
    env = env._replace(builds=stage != "fold")
    guard = None
    with env.checker:
        guard = check_guard(env, clause.guard)
    own = [slot.name for slot in op.results]
    replacement = _replacement(env, op, written, own)
    if stage == "fold" and env.checker.built_ops(replacement):
        raise error("a fold cannot make ops; use a `rewrite`", written.span)
    names = [slot.name for slot in op.operands] + [attr.name for attr in op.attributes]
    itself = pat.Match(op, {name: pat.Bind(name) for name in names})
    if rewrites_to_itself(itself, replacement, is_guarded=bool(clause.guard)):
        verb = "defines the op as" if stage == "means" else "lowers the op to"
        raise error(f"this {verb} itself, which never ends", written.span)
    typing = Typing(env.checker, lowers=False)
    if is_sound:
        typing.replace(typing.own(op), replacement, written.span, stage)
    text = _words(clause.keyword.span, clause.guard or written)
    name = (
        f"the meaning of {op.name}" if stage == "means" else f"a {stage} of {op.name}"
    )
    rule = Rule(stage, name, replacement, guard, text, clause.keyword.span)
    # A family's clause may be meant for only some of its ops.
    declared = env.checker.declared[op.ref]
    if is_sound and clause in declared.item.body:
        require_an_overload(env.checker, itself, rule)
    return rule, is_sound and typing.is_certain and not clause.guard


def _replacement(
    env: Env,
    op: Op,
    written: tree.Expr,
    own: Collection[str],
    converted: Converted | None = None,
) -> Expr:
    """`own` names the results that are replaced."""
    found = bare_call(env, written) or env.infer(written, sorts.VALUE)
    _require_replacing(found, written.span)
    _require_count(op, _count(env.checker, found, converted), converted, written.span)
    if used := own_value_in(found, own):
        message = f"`{used}` is what is being replaced; only its type can be used"
        raise error(message, written.span)
    return found


def _require_count(
    op: Op, count: int | None, converted: Converted | None, span: Span
) -> None:
    counts = _result_counts(op, converted)
    fixed = sum(filter(None, counts))
    if count is not None and (count < fixed or (count > fixed and None not in counts)):
        where = " in this pass" * (fixed > len(counts) or 0 in counts)
        has = plural(fixed, "result") + where
        raise error(f"{op.name} has {has}, but its replacement has {count}", span)


def _result_counts(op: Op, converted: Converted | None) -> list[int | None]:
    """How many values each result stands for, where that is known."""
    return [
        (
            None
            if slot.arity
            else converted.count(converted.of_slot(op, slot)) if converted else 1
        )
        for slot in op.results
    ]


def _count(
    checker: Checker, replacement: Expr, converted: Converted | None
) -> int | None:
    if isinstance(replacement, ex.Build | ex.List):
        if isinstance(replacement, ex.Build):
            counts = _result_counts(checker.built[replacement.ref], converted)
        else:
            counts = [_count(checker, item, converted) for item in replacement.items]
        return None if None in counts else sum(filter(None, counts))
    # What a function gives may be split yet.
    is_open = converted and isinstance(replacement, ex.Call | ex.If | ex.Let)
    return None if is_open or replacement.sort.name in ("list", "op", "any") else 1


def _require_replacing(found: Expr, span: Span) -> None:
    if isinstance(found, ex.List | ex.If):
        for part in found.items if isinstance(found, ex.List) else found.children[1:]:
            _require_replacing(part, span)
    elif found.sort.element.name not in _REPLACES:
        raise error(f"a replacement is values or constants, not {found.sort}", span)


def _result_names(pattern: pat.Match, bound: Collection[str]) -> set[str]:
    """What a rule calls the results of its root."""
    names = {slot.name for slot in pattern.op.results}
    given = (part for name, part in pattern.parts.items() if name in names)
    return names.difference(bound).union(*map(pat.bound_names, given))


def check_rule(checker: Checker, declared: Declared) -> PatternRule | TypeRule:
    item, env = declared.item, Env(checker, declared.file)
    if root_interface(env, item):
        raise error("only a `pass` can have a rule for all such ops", item.name.span)
    check = check_type_rule if is_type_rule(env, item) else check_pattern_rule
    return check(env, item)


def check_pattern_rule(
    env: Env, item: tree.Item, in_pass: Converted | None = None
) -> PatternRule:
    assert item.pattern is not None
    assert item.value is not None
    checker, subject = env.checker, item.pattern.value
    if item.pattern.test:
        raise error("test the type of a result by its name", item.pattern.test.span)
    is_convert = item.keyword == "convert"
    converted = in_pass if is_convert and in_pass and in_pass.changes_types else None
    patterns = Patterns(env)
    pattern = patterns.op(subject)
    op = pattern.op
    typing = Typing(checker, lowers=is_convert and not in_pass)
    results: list[Possible] = typing.match(pattern)
    replaced = _result_names(pattern, patterns.bindings)
    visible = {part.name for part in op.generics} | {s.name for s in op.results}
    root = {k: v for k, v in fields_of(op).items() if v.name in visible}
    names = {**root, **patterns.bindings}
    operands = {
        name: (bound.sort, typing.values.get(name, Possible()))
        for name, bound in patterns.bindings.items()
        if converted and bound.sort.element.name == "value" and name not in replaced
    }
    if converted:
        names |= {k: ex.Field(k, sort=converted.sort(*v)) for k, v in operands.items()}
        typing.convert(converted.types)
        results = list(map(converted.types, results))
    env = env.binding(names)._replace(has_op=True, builds=True)
    env = env._replace(op=checker.declared[op.ref], parts=part_names(op))
    guard = None
    with checker:
        guard = check_guard(env, item.guard)
    replacement = _replacement(env, op, item.value, replaced, converted)
    # What it makes has other types, which its tests may not pass.
    is_tested = item.guard or any(isinstance(p, pat.Typed) for p in pat.walk(pattern))
    # An earlier rule may be the case that ends a recursion.
    is_guarded = bool(item.guard or (in_pass and op.name in in_pass.roots))
    if not (converted and is_tested):
        if rewrites_to_itself(pattern, replacement, is_guarded):
            message = "this rule matches its own replacement, so it never ends"
            raise error(message, item.value.span)
    if converted:
        converted.require_right_use([replacement, guard], operands, item.value.span)
        if isinstance(replacement, ex.Field) and replacement.name in operands:
            sort, was = operands[replacement.name]
            count = None if sort.name == "list" else converted.count(was)
            _require_count(op, count, converted, item.value.span)
    typing.replace(results, replacement, item.value.span)
    if is_convert and not in_pass:
        replacement = for_externs(checker, replacement)
        guard = for_externs(checker, guard)
    selects = not in_pass and any(op.requires for op in checker.built_ops(replacement))
    stage: Stage = "convert" if is_convert else "select" if selects else "rewrite"
    name = _name(item, op.name)
    text = _words(subject.span, item.guard or item.value)
    rule = PatternRule(stage, name, replacement, guard, text, item.name.span, pattern)
    if not converted:
        require_an_overload(checker, pattern, rule)
    _require_reachable(checker, in_pass or env.file.namespace, rule, typing.is_certain)
    return rule


def check_interface_rule(
    env: Env, item: tree.Item, interface: Declared
) -> InterfaceRule:
    assert item.pattern is not None
    assert item.value is not None
    subject = item.pattern.value
    if not isinstance(subject, tree.Call) or subject.arguments or item.pattern.test:
        message = f"write `{interface.name}()`, and reach the op's parts through `self`"
        raise error(message, subject.span)
    env = env._replace(has_op=True, builds=True)
    guard = check_guard(env, item.guard)
    replacement = bare_call(env, item.value) or env.infer(item.value, sorts.VALUE)
    _require_replacing(replacement, item.value.span)
    stage: Stage = "convert" if item.keyword == "convert" else "rewrite"
    name = _name(item, interface.name)
    text = _words(subject.span, item.guard or item.value)
    ref = env.checker.ref(interface)
    is_in_runtime = (
        interface.keyword == "trait" and env.checker.whole(interface).is_in_runtime
    )
    return InterfaceRule(
        stage, name, replacement, guard, text, item.name.span, ref, is_in_runtime
    )


def _name(item: tree.Item, root: str) -> str:
    is_convert = item.keyword == "convert"
    return f"the conversion of {root}" if is_convert else f"`{item.name.text}`"


def _require_reachable(
    checker: Checker, owner: object, rule: PatternRule, is_certain: bool
) -> None:
    key = owner, rule.stage, rule.pattern.op.name
    # A rule can hide only those that demand all that it does. So it is filed under one
    # of its demands, the rarest, and thousands of rules are not compared pair by pair.
    earlier = checker.once(key, dict[object, list[tuple[PatternRule, bool]]])
    demanded = [*demands(rule.pattern), None]
    for other, always_fires in (e for d in demanded for e in earlier.get(d, ())):
        if always_fires or other.text == rule.text:
            if covers(other.pattern, rule.pattern, {}):
                note = Note("this one always fires first", other.span)
                raise error("this rule can never fire", rule.span, note)
    if rule.guard is None:
        rarest = min(demanded[:-1] or demanded, key=lambda d: len(earlier.get(d, ())))
        earlier.setdefault(rarest, []).append((rule, is_certain))
