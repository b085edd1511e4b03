"""`interface`, and `implements` in an op, a type, an attribute or an `extend`."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.arguments import match_arguments, plain
from odsgen.generator.check.expressions.callables import check_body, check_signature
from odsgen.generator.check.expressions.literals import instances
from odsgen.generator.check.expressions.members import parameters_of
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.clauses import Body
from odsgen.generator.check.ops.signatures import fields_of
from odsgen.generator.check.sources import Declared
from odsgen.generator.check.types.kinds import check_kind, subject_of
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Answer, Implementation, Kind, Op
from odsgen.generator.model.expressions import UNKNOWN, Field
from odsgen.generator.model.library import Extension, Interface
from odsgen.generator.model.sorts import Ref, Sort, SortName
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.syntax import tree

_SIGILS: dict[str, SortName] = {"!": "type", "#": "attribute"}


def _asked(item: tree.Item) -> list[tree.Item]:
    params = (*item.signature.params, *item.signature.attributes)
    properties = [
        tree.Item("property", p.name, p.doc, results=(p,), value=p.default)
        for p in params[subject_of(item) != "op" :]
    ]
    return [*properties, *(m._replace(keyword="method") for m in item.methods)]


def check_questions(checker: Checker, declared: Declared) -> Interface:
    """Without the default answers, so that those can ask the other questions."""
    item, ref = declared.item, checker.ref(declared)
    env = Env(checker, declared.file, has_op=subject_of(item) == "op")
    names, questions = Distinct(checker, field_name), []
    for asked in _asked(item):
        with checker:
            if asked.name.text == "self" and asked.keyword == "property":
                message = "`self` comes first, and is a `Type` or an `Attribute`"
                raise error(message, asked.name.span)
            names.add(asked.name)
            questions.append(check_signature(env, asked, ref))
    return Interface(ref, item.doc, item.name.span, tuple(questions), subject_of(item))


def check_interface(checker: Checker, declared: Declared) -> Interface:
    head: Interface = checker.head(declared)
    env = Env(checker, declared.file, has_op=True)
    if head.subject != "op":
        env = with_instance(env, Sort(head.subject))
    questions = []
    for question, asked in zip(head.questions, _asked(declared.item), strict=True):
        body = asked.value and UNKNOWN
        with checker:
            body = asked.value and check_body(env, question, asked.value)
        questions.append(evolve(question, body=body))
    return evolve(head, questions=tuple(questions))


def with_instance(env: Env, sort: Sort) -> Env:
    """For the answers of a type or an attribute, which see it and its parameters."""
    named = {name: a.kind.sort for name, a in parameters_of(env.checker, sort).items()}
    fields = {k: Field(k, sort=v) for k, v in {"self": sort, **named}.items()}
    return Env(env.checker, env.file, fields)


def _named(expr: tree.Expr) -> tree.Expr:
    return expr.callee if isinstance(expr, tree.Call) else expr


def check_implementation(env: Env, expr: tree.Expr, subject: str) -> Implementation:
    name = _named(expr)
    interface: Interface = env.checker.whole(env.need(name, "interface"), name.span)
    if interface.subject != subject:
        message = f"{interface.ref.name} is an interface of {interface.subject}s"
        raise error(f"{message}, not of {subject}s", name.span)
    questions = {question.name: question for question in interface.questions}
    given = match_arguments(
        interface.ref.name,
        expr.arguments if isinstance(expr, tree.Call) else (),
        list(questions),
        [key for key, question in questions.items() if question.body is None],
        expr.span,
    )
    answers = []
    for key, question in questions.items():
        with env.checker:
            written = plain(given[key]) if key in given else None
            value = check_body(env, question, written) if written else question.body
            assert value is not None
            names = tuple(parameter.name for parameter in question.parameters)
            text = written.span.text if written else "the default"
            answers.append(Answer(key, names, value, text))
    return Implementation(interface.ref, tuple(answers))


def implementations(
    env: Env, body: Body, own: Sequence[tree.Clause], subject: str = "op"
) -> tuple[Implementation, ...]:
    """Its own answers replace those of its family and its traits."""
    found: dict[Ref, Implementation] = {}
    listed: set[tuple[Ref, bool]] = set()
    for clause, file in body["implements"]:
        is_own = clause in own
        for value in clause.values:
            with env.checker:
                each = check_implementation(env.at(file), value, subject)
                if is_own and (each.interface, is_own) in listed:
                    raise error(f"{each.interface.name} is here twice", value.span)
                listed.add((each.interface, is_own))
                found[each.interface] = each
    return tuple(found.values())


def check_extension(checker: Checker, declared: Declared) -> tuple[Extension, ...]:
    """Each interface says whether the name is that of an op, a type or an attribute."""
    env, item = Env(checker, declared.file, has_op=True), declared.item
    found = []
    for clause in item.body:
        keyword = clause.keyword
        if keyword.text not in ("implements", "means"):
            checker.report("`extend` takes only `implements` and `means`", keyword.span)
        for value in clause.values if keyword.text == "implements" else ():
            for name in (item.name, *item.others):
                with checker:
                    found.append(_extend(env, name, value))
    for name in () if item.body else (item.name, *item.others):
        env.op_name(*name)
    return tuple(found)


def _require_no_circle(
    checker: Checker, given: Declared, source: Declared | None, span: Span
) -> None:
    """Asking whether a type has `given` asks whether it has `source`, so that must end."""
    if given is source:
        raise error("an interface cannot extend itself", span)
    if source is None:
        return
    sources = checker.once(_require_no_circle, dict[Declared, set[Declared]])
    pending, seen = [source], set()
    while pending:
        seen.add(each := pending.pop())
        if given in sources.get(each, ()):
            names = f"`{given.name}` and `{source.name}`"
            raise error(f"{names} extend each other in a circle", span)
        pending += sources.get(each, set()) - seen
    sources.setdefault(given, set()).add(source)


def _extend(env: Env, name: tree.Name, value: tree.Expr) -> Extension:
    interface = env.need(_named(value), "interface")
    subject = _SIGILS.get(name.text[:1]) or subject_of(interface.item)
    if subject == "op":
        return _extend_op(env, name, value)
    among = _extended(env, name, subject)
    _require_no_circle(env.checker, interface, env.find(name.text), value.span)
    about = None if among.form == "enum" else among.sort.about
    inner = with_instance(env, Sort(subject, about=about))
    return Extension(
        name.text, check_implementation(inner, value, subject), among=among
    )


def _extend_op(env: Env, name: tree.Name, value: tree.Expr) -> Extension:
    full_name = env.op_name(*name)
    ours = env.find(name.text, "op") or env.checker.sources.op(full_name)
    op: Op | None = env.checker.head(ours, name.span) if ours else None
    env = env.binding(fields_of(op) if op else {})._replace(op=ours)
    return Extension(full_name, check_implementation(env, value, "op"), op)


def _extended(env: Env, name: tree.Name, subject: str) -> Kind:
    """What holds the types or the attributes that the name stands for."""
    text, span = name
    if subject == "attribute":
        kind = check_kind(env, tree.Mlir(*name) if text[:1] == "#" else name)
        if kind.form == "type":
            raise error(
                f"`extend` cannot give `{text}` an interface of attributes", span
            )
        return kind
    if declared := env.find(text.removeprefix("!"), "type"):
        among = instances(env, declared)
    else:
        written = tree.Mlir(*name) if text[:1] == "!" or "<" in text else name
        among = env.constant(written, sorts.SET, "this must be a fixed set of types")
    return Kind("type", Sort("type", about=among.sort.about), text, among)
