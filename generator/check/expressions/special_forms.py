"""What is written as a call, but takes its arguments in a way that no signature can say."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from attrs import evolve

from odsgen.generator.check.expressions.arguments import match_arguments, plain
from odsgen.generator.check.expressions.functions import call_function, presence_test
from odsgen.generator.check.expressions.lambdas import check_inline
from odsgen.generator.check.expressions.literals import (
    instances,
    interpolate,
    op_names,
    parametric_named,
)
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.sources import Declared
from odsgen.generator.check.types.kinds import check_kind, subject_of
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin, constant
from odsgen.generator.model.library import Interface
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.syntax import tree

_Check = Callable[[Env, tree.Call], Expr]


class SpecialForm(NamedTuple):
    check: _Check
    usage: str
    doc: str
    example: str


SPECIAL_FORMS: dict[str, SpecialForm] = {}


def _form(usage: str, doc: str, example: str = "") -> Callable[[_Check], _Check]:
    def declare(check: _Check) -> _Check:
        SPECIAL_FORMS[usage.partition("(")[0]] = SpecialForm(check, usage, doc, example)
        return check

    return declare


def _exactly(call: tree.Call, *names: str) -> list[tree.Expr]:
    title = call.callee.span.text
    given = match_arguments(title, call.arguments, names, names, call.span)
    return list(map(plain, given.values()))


@_form(
    "max(numbers...)", "The greatest of some numbers, or of a list.", "max(1, 2) == 2"
)
@_form("min(numbers...)", "The least of some numbers, or of a list.")
def _extreme(env: Env, call: tree.Call) -> Expr:
    values = [env.infer(plain(argument)) for argument in call.arguments]
    if not values:
        raise error("this needs some numbers, or a list of them", call.span)
    wanted = sorts.FLOAT if len(values) > 1 else sorts.list_of(sorts.FLOAT)
    sort = values[0].sort.element
    for value, argument in zip(values, call.arguments, strict=True):
        coerce(value, wanted, argument.value.span)
        sort = sorts.common(sort, value.sort.element) or sorts.ANY
    name = "least" if call.callee.span.text == "min" else "most"
    return builtin(name, sort, *values)


@_form(
    "text(value)",
    "The value as a string, or a string with its braces filled in.",
    'text("{1 + 1}x") == "2x"',
)
def _text(env: Env, call: tree.Call) -> Expr:
    (value,) = _exactly(call, "value")
    if isinstance(value, tree.Text):
        return interpolate(env, value)
    return builtin("text", sorts.STRING, env.infer(value))


@_form("list(items)", "A range or an optional part as a list.")
def _list(env: Env, call: tree.Call) -> Expr:
    items = env.infer(_exactly(call, "items")[0])
    if items.sort.name == "list":
        return items
    is_several = items.sort.name in ("choices", "any")
    item = (items.sort.item or sorts.ANY) if is_several else items.sort
    return builtin("as_list", sorts.list_of(item), items)


@_form(
    "filter(for x in items: condition)",
    "The items that meet the condition.",
    "filter(for n in 1..5: n < 3) == [1, 2]",
)
def _filter(env: Env, call: tree.Call) -> Expr:
    (each,) = _exactly(call, "items")
    if not isinstance(each, tree.Each):
        raise error("write `filter(for x in items: condition)`", each.span)
    found = env.check(each, sorts.list_of(sorts.BOOL))
    assert isinstance(found, ex.For)
    item = ex.Local(found.name, sort=found.items.sort.item or sorts.ANY)
    return evolve(found, body=item, condition=found.body, sort=sorts.list_of(item.sort))


@_form(
    "where(for T in set: condition)",
    "The members of a set that meet the condition.",
    "isa(i16, where(for T in Int: T.bits > 8))",
)
def _where(env: Env, call: tree.Call) -> Expr:
    (each,) = _exactly(call, "types")
    if not isinstance(each, tree.Each):
        raise error("write `where(for T in set: condition)`", each.span)
    name, among = each.name.text, env.check(each.items, sorts.SET)
    inner = env.local(each.name, Sort("type", about=among.sort.about))
    test = inner.check(each.value, sorts.BOOL, "a condition")
    text = " ".join(call.span.text.split()).replace("( ", "(").replace(" )", ")")
    return ex.Where(name, among, test, text, sort=Sort("set", about=among.sort.about))


@_form("instances(!dialect.type)", "The set of all instances of a dialect's type.")
def _instances(env: Env, call: tree.Call) -> Expr:
    (name,) = _exactly(call, "type")
    if not isinstance(name, tree.Mlir) or name.text[0] != "!" or "<" in name.text:
        raise error("expected the name of a type, such as `!llvm.ptr`", name.span)
    return instances(env, parametric_named(env, "!", name.text[1:], name.span))


@_form(
    "lookup(symbol, ops...)",
    "The op that a symbol names, as in `lookup(callee).function_type`.",
)
def _lookup(env: Env, call: tree.Call) -> Expr:
    if not env.has_op or not call.arguments:
        raise error("`lookup(symbol)` needs an op to start from", call.span)
    symbol, names = plain(call.arguments[0]), op_names(env, call.arguments[1:])
    return ex.Lookup(env.check(symbol, sorts.STRING), names, sort=sorts.OP)


def _interface_class(env: Env, declared: Declared) -> Expr:
    return ex.InterfaceRef(env.checker.ref(declared), sort=sorts.ANY)


def _prelude_class(env: Env, name: str) -> Expr:
    prelude = env.checker.sources.builtin("prelude")
    assert prelude is not None
    return _interface_class(env, prelude.tables["name"][name])


@_form("behind(value)", "The value behind any `SeeThrough` ops.")
def _behind(env: Env, call: tree.Call) -> Expr:
    value = env.check(_exactly(call, "value")[0], sorts.VALUE)
    return builtin("behind", sorts.VALUE, value, _prelude_class(env, "SeeThrough"))


@_form("lower_bound(value)", "The least value of a constant or a `Bounded` result.")
@_form("upper_bound(value)", "The greatest value of a constant or a `Bounded` result.")
def _bound(env: Env, call: tree.Call) -> Expr:
    which = constant("min" if call.callee.span.text == "lower_bound" else "max")
    bounded = _prelude_class(env, "Bounded")
    return builtin("bound", sorts.INT, _behind(env, call), bounded, which)


@_form("is_kind(attribute, KIND)", "Whether the attribute is there, and of that kind.")
@_form("as_kind(attribute, KIND)", "The attribute's value, read as that kind.")
def _by_kind(env: Env, call: tree.Call) -> Expr:
    attribute, written = _exactly(call, "attribute", "kind")
    name, kind = call.callee.span.text, check_kind(env._replace(names={}), written)
    given = env.check(attribute, sorts.ATTRIBUTE), ex.KindValue(kind, sort=sorts.ANY)
    return builtin(name, sorts.BOOL if name == "is_kind" else kind.sort, *given)


def _subject(env: Env, expr: tree.Expr, interface: Declared) -> Expr:
    wanted = Sort(subject_of(interface.item))
    return env.check(expr, wanted, f"what has {interface.name}")


@_form(
    "implements(op, Interface)", "Whether the op, type or attribute has the interface."
)
def _implements(env: Env, call: tree.Call) -> Expr:
    op, name = _exactly(call, "op", "interface")
    declared = env.need(name, "interface")
    found, asked = _interface_class(env, declared), _subject(env, op, declared)
    test = builtin("is_instance", sorts.BOOL, asked, found)
    is_there = presence_test(asked)
    return ex.Binary("and", is_there, test, sort=sorts.BOOL) if is_there else test


@_form(
    "ask(op, Interface.question, arguments...)",
    "Queries an interface on an op, a type or an attribute, as in `ask(x.op, Costed.cycles)`.",
)
def _ask(env: Env, call: tree.Call) -> Expr:
    head = call._replace(arguments=call.arguments[:2])
    op, name = _exactly(head, "op", "question")
    if not isinstance(name, tree.Member):
        raise error("write `ask(op, Interface.question)`", call.span)
    declared = env.need(name.owner, "interface")
    interface: Interface = env.checker.head(declared, name.span)
    questions = {question.name: question for question in interface.questions}
    if not (question := questions.get(name.name.text)):
        hint = env.checker.hint(name.name.text, questions)
        raise error(f"{interface.ref.name} has no `{name.name.text}`{hint}", name.span)
    values = call_function(env, question, call._replace(arguments=call.arguments[2:]))
    owner = _interface_class(env, declared)
    asked = _subject(env, op, declared), owner, constant(field_name(question.name))
    return builtin("ask", question.result, *asked, *values.arguments)


_form(
    "inline(region, values...)",
    "In a replacement, puts the ops of a region or a `do` here, and gives what it yields.",
)(check_inline)
