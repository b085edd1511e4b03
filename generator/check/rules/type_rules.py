"""`convert` of a type or of an attribute."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Attribute

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions import source_text
from odsgen.generator.check.expressions.calls import FUNCTION_NAMES
from odsgen.generator.check.expressions.literals import instances, parametric_named
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin, constant
from odsgen.generator.model.library import TypeRule
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.expressions.functions import as_list
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.types.type_sets import as_set
from odsgen.generator.syntax import tree


def root_interface(env: Env, item: tree.Item) -> Declared | None:
    """The interface or the trait of a rule whose pattern is `Name()`."""
    match item.pattern:
        case tree.Argument(value=tree.Call(callee)) if name := tree.dotted(callee):
            found = None if env.find(name, "op") else env.find(name)
            return found if found and found.keyword in ("interface", "trait") else None
    return None


def is_type_rule(env: Env, item: tree.Item) -> bool:
    """Anything called is meant as an op, unless it is a function that gives types."""
    assert item.pattern is not None
    subject = item.pattern.value
    if item.keyword != "convert" or root_interface(env, item):
        return False
    if not isinstance(subject, tree.Call) or not (name := tree.dotted(subject.callee)):
        return True
    return not env.find(name, "op") and bool(env.find(name) or name in FUNCTION_NAMES)


def check_type_rule(env: Env, item: tree.Item, in_pass: bool = False) -> TypeRule:
    pattern, value = item.pattern, item.value
    assert pattern is not None
    assert value is not None
    name, written = "_", pattern.value
    if pattern.test:
        if not isinstance(written, tree.Name):
            raise error("expected a name for the type", written.span)
        name, written = written.text, pattern.test
    source, sort = _source(env, written)
    env = env.binding({name: ex.Field(name, sort=sort)})
    is_attribute = sort.name != "type"
    found = env.infer(value, sort if is_attribute else sorts.TYPE)
    if is_attribute:
        if found.sort.name not in ("attribute", "enum", "int", "any"):
            message = (
                f"an attribute converts to another or to a number, not {found.sort}"
            )
            raise error(message, value.span)
    elif found.sort.name == "list" and not in_pass:
        raise error("only a `pass` can convert a type to several", value.span)
    else:
        wanted = sorts.TYPES if found.sort.name == "list" else sorts.TYPE
        found = coerce(found, wanted, value.span, "what a type converts to")
    text = source_text.written(pattern.value.span.to((item.guard or value).span))
    return TypeRule(
        source, name, found, check_guard(env, item.guard), text, is_attribute
    )


def require_progress(
    checker: Checker, earlier: Sequence[TypeRule], rule: TypeRule, span: Span
) -> None:
    """That a pass's rule can fire, and that converting what it makes comes to an end."""
    value = checker.evaluator.value
    rules = [
        (as_set(value(r.source, None)), r)
        for r in (*earlier, rule)
        if not r.is_attribute
    ]

    def first_for(type: Attribute) -> TypeRule | None:
        """Where it is sure to fire, and to give fixed types."""
        found = next((r for types, r in rules if type in types), None)
        is_sure = found and not found.guard and checker.is_closed(found.replacement)
        return found if is_sure else None

    members = () if rule.is_attribute else rules[-1][0].members or ()
    if members and all(first_for(type) not in (None, rule) for type in members):
        raise error("this rule can never fire: an earlier one takes its types", span)
    for start in members:
        pending, seen = [start], set()
        while pending:
            found = first_for(type := pending.pop())
            made = as_list(value(found.replacement, span)) if found else (type,)
            if made != (type,) and type not in seen:
                if start in made:
                    raise error(
                        f"the conversion of {start} never ends: it makes that type again",
                        span,
                    )
                seen.add(type)
                pending += made


def _source(env: Env, written: tree.Expr) -> tuple[Expr, Sort]:
    """What is converted, and the sort of each of those."""
    if isinstance(written, tree.Mlir) and written.text[0] == "#":
        if "<" not in written.text:
            declared = parametric_named(env, "#", written.text[1:], written.span)
            found = instances(env, declared)
            return found, Sort("attribute", about=found.sort.about)
    elif (named := env.find(tree.dotted(written) or "")) and named.keyword == "enum":
        sort = Sort("enum", about=env.checker.ref(named))
        return (
            builtin("family", sorts.SET, constant(_storage(env, sort, written))),
            sort,
        )
    found = env.infer(written, sorts.SET)
    if found.sort.name == "enum":
        _storage(env, found.sort, written)
    is_attribute = found.sort.name in ("attribute", "enum")
    fault = "this must be a fixed set of types; use `if` for the rest"
    wanted = found.sort if is_attribute else sorts.SET
    found = env.constant(written, wanted, fault, "what is converted")
    return found, found.sort if is_attribute else Sort("type", about=found.sort.about)


def _storage(env: Env, enum: Sort, written: tree.Expr) -> str:
    assert enum.about is not None
    storage: str = env.checker.definition(enum.about).storage
    if not storage.startswith("#"):
        message = f"{enum.about.name} is stored as an {storage}, like any other number"
        raise error(f"this cannot be converted: {message}", written.span)
    return storage[1:]


def check_guard(env: Env, written: tree.Expr | None) -> Expr | None:
    guard = env.guard(written)
    if guard and written and env.checker.is_closed(guard):
        if not env.checker.evaluator.value(guard, written.span):
            raise error("this can never fire: its condition is false", written.span)
    return guard
