"""`fold`, `lower`, `rewrite` and `convert`."""

from __future__ import annotations

from collections.abc import Collection

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions import source_text
from odsgen.generator.check.expressions.callables import bare_call
from odsgen.generator.check.expressions.calls import FUNCTION_NAMES
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.signatures import fields_of, part_names
from odsgen.generator.check.rules.erased_values import own_value_in
from odsgen.generator.check.rules.overlap import covers, demands, rewrites_to_itself
from odsgen.generator.check.rules.overloaded_rules import require_an_overload
from odsgen.generator.check.rules.patterns import Patterns
from odsgen.generator.check.rules.type_flow import Possible, Typing
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Op, Rule, Stage
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import PatternRule, TypeRule
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import Note, Span, error, plural
from odsgen.generator.syntax import tree

_REPLACES = ("value", "op", "int", "float", "bool", "attribute", "any")


def _words(first: Span, last: tree.Expr) -> str:
    return source_text.written(first.to(last.span))


def check_clause(
    env: Env, op: Op, clause: tree.Clause, is_sound: bool
) -> tuple[Rule, bool]:
    """The rule, and whether it always fires."""
    stage: Stage = "fold" if clause.keyword.text == "fold" else "lower"
    written = clause.values[0]
    env = env._replace(builds=stage == "lower")
    guard = None
    with env.checker:
        guard = _guard(env, clause.guard)
    replacement = _replacement(env, op, written, [slot.name for slot in op.results])
    if stage == "fold" and env.checker.built_ops(replacement):
        raise error("a fold cannot make ops; use a `rewrite`", written.span)
    names = [slot.name for slot in op.operands] + [attr.name for attr in op.attributes]
    itself = pat.Match(op, {name: pat.Bind(name) for name in names})
    if rewrites_to_itself(itself, replacement, is_guarded=bool(clause.guard)):
        raise error("this lowers the op to itself, which never ends", written.span)
    typing = Typing(env.checker, lowers=False)
    if is_sound:
        typing.replace(typing.own(op), replacement, written.span, stage)
    text = _words(clause.keyword.span, clause.guard or written)
    name = f"a {stage} of {op.name}"
    rule = Rule(stage, name, replacement, guard, text, clause.keyword.span)
    # A family's clause may be meant for only some of its ops.
    declared = env.checker.declared[op.ref]
    if is_sound and clause in declared.item.body:
        require_an_overload(env.checker, itself, rule)
    return rule, is_sound and typing.is_certain and not clause.guard


def _guard(env: Env, written: tree.Expr | None) -> Expr | None:
    guard = env.guard(written)
    if guard and written and env.checker.is_closed(guard):
        if not env.checker.evaluator.value(guard, written.span):
            raise error("this can never fire: its condition is false", written.span)
    return guard


def _replacement(env: Env, op: Op, written: tree.Expr, own: Collection[str]) -> Expr:
    """`own` names the results that are replaced."""
    found = bare_call(env, written) or env.infer(written, sorts.VALUE)
    _require_replacing(found, written.span)
    count = _count(env.checker, found)
    fixed = sum(not slot.arity for slot in op.results)
    if count is not None and (count < fixed or (count > fixed == len(op.results))):
        message = (
            f"{op.name} has {plural(fixed, 'result')}, but its replacement has {count}"
        )
        raise error(message, written.span)
    if used := own_value_in(found, own):
        message = f"`{used}` is what is being replaced; only its type can be used"
        raise error(message, written.span)
    return found


def _count(checker: Checker, replacement: Expr) -> int | None:
    if isinstance(replacement, ex.Build):
        results = checker.built[replacement.ref].results
        return None if any(slot.arity for slot in results) else len(results)
    if isinstance(replacement, ex.List):
        counts = [_count(checker, item) for item in replacement.items]
        return None if None in counts else sum(filter(None, counts))
    return None if replacement.sort.name in ("list", "op", "any") else 1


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
    assert item.pattern is not None
    assert item.value is not None
    subject = item.pattern.value
    is_convert = item.keyword == "convert"
    if is_convert and not _names_op(env, subject):
        return _type_rule(env, item, item.pattern, item.value)
    if item.pattern.test:
        raise error("test the type of a result by its name", item.pattern.test.span)
    patterns = Patterns(env)
    pattern = patterns.op(subject)
    op = pattern.op
    visible = {part.name for part in op.generics} | {s.name for s in op.results}
    root = {k: v for k, v in fields_of(op).items() if v.name in visible}
    env = env.binding(root | patterns.bindings)._replace(has_op=True, builds=True)
    env = env._replace(op=checker.declared[op.ref], parts=part_names(op))
    guard = None
    with checker:
        guard = _guard(env, item.guard)
    replaced = _result_names(pattern, patterns.bindings)
    replacement = _replacement(env, op, item.value, replaced)
    if rewrites_to_itself(pattern, replacement, is_guarded=bool(item.guard)):
        message = "this rule matches its own replacement, so it never ends"
        raise error(message, item.value.span)
    typing = Typing(checker, lowers=is_convert)
    results: list[Possible] = typing.match(pattern)
    typing.replace(results, replacement, item.value.span)
    selects = any(new.requires for new in checker.built_ops(replacement))
    stage: Stage = "convert" if is_convert else "select" if selects else "rewrite"
    name = f"the conversion of {op.name}" if is_convert else f"`{declared.name}`"
    text = _words(subject.span, item.guard or item.value)
    rule = PatternRule(stage, name, replacement, guard, text, item.name.span, pattern)
    require_an_overload(checker, pattern, rule)
    _require_reachable(checker, declared, rule, typing.is_certain)
    return rule


def _names_op(env: Env, subject: tree.Expr) -> bool:
    """Anything called is meant as an op, unless it is a function that gives types."""
    if not isinstance(subject, tree.Call) or not (name := tree.dotted(subject.callee)):
        return False
    return bool(env.find(name, "op")) or not (env.find(name) or name in FUNCTION_NAMES)


def _require_reachable(
    checker: Checker, declared: Declared, rule: PatternRule, is_certain: bool
) -> None:
    key = declared.file.namespace, rule.stage, rule.pattern.op.name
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


def _type_rule(
    env: Env, item: tree.Item, pattern: tree.Argument, value: tree.Expr
) -> TypeRule:
    name, written = "_", pattern.value
    if pattern.test:
        if not isinstance(written, tree.Name):
            raise error("expected a name for the type", written.span)
        name, written = written.text, pattern.test
    fault = "this must be a fixed set of types; use `if` for the rest"
    source = env.constant(written, sorts.SET, fault, "what is converted")
    sort = Sort("type", about=source.sort.about)
    env = env.binding({name: ex.Field(name, sort=sort)})
    replacement = env.check(value, sorts.TYPE, "what a type converts to")
    text = _words(pattern.value.span, item.guard or value)
    return TypeRule(source, name, replacement, _guard(env, item.guard), text)
