"""`implements`, in an op or in an `extend`."""

from __future__ import annotations

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.arguments import match_arguments, plain
from odsgen.generator.check.expressions.callables import check_body, check_interface
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.signatures import fields_of
from odsgen.generator.check.sources import Declared
from odsgen.generator.model.definitions import Answer, Implementation, Op
from odsgen.generator.model.library import Extension, Interface
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.syntax import tree

check_questions = check_interface


def check_implementation(env: Env, expr: tree.Expr) -> Implementation:
    name = expr.callee if isinstance(expr, tree.Call) else expr
    interface: Interface = env.checker.head(env.need(name, "interface"), name.span)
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


def check_extension(checker: Checker, declared: Declared) -> tuple[Extension, ...]:
    item = declared.item
    env = Env(checker, declared.file, has_op=True)
    name = env.op_name(item.name.text, item.name.span)
    ours = env.find(item.name.text, "op") or checker.sources.op(name)
    op: Op | None = checker.head(ours, item.name.span) if ours else None
    env = env.binding(fields_of(op) if op else {})._replace(op=ours)
    found = []
    for clause in item.body:
        with checker:
            if clause.keyword.text != "implements":
                raise error("`extend` takes only `implements`", clause.keyword.span)
            for value in clause.values:
                found.append(Extension(name, check_implementation(env, value), op))
    return tuple(found)
