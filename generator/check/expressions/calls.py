"""Calls. What the callee names decides whether this is of a function, a type or an op."""

from __future__ import annotations

from odsgen.generator.check.expressions.arguments import match_arguments, plain
from odsgen.generator.check.expressions.functions import call_builtin, call_function
from odsgen.generator.check.expressions.literals import parametric_named
from odsgen.generator.check.expressions.special_forms import SPECIAL_FORMS
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.rules.building import check_build
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Parametric
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.functions import FUNCTIONS
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.syntax import tree

FUNCTION_NAMES = (*FUNCTIONS, *SPECIAL_FORMS)


def check_call(env: Env, call: tree.Call, hint: Sort) -> Expr:
    callee = call.callee
    if isinstance(callee, tree.Mlir) and "<" not in callee.text:
        declared = parametric_named(env, callee.text[0], callee.text[1:], callee.span)
        return _construct(env, declared, call)
    text = tree.dotted(callee)
    if text is None:
        raise error("only a function, an op or a type can be called", callee.span)
    item, op = env.find(text), env.find(text, "op")
    is_function = text in FUNCTIONS or text in SPECIAL_FORMS
    if item and item.keyword in ("def", "extern"):
        if not (op and _takes_values(env, call)):
            return call_function(env, env.checker.head(item, callee.span), call)
    if op and (not is_function or (env.builds and _takes_values(env, call))):
        return check_build(env, op, call)
    if text in SPECIAL_FORMS:
        return SPECIAL_FORMS[text].check(env, call)
    if text in FUNCTIONS:
        return call_builtin(env, text, call)
    if item and item.keyword == "attr":
        return _construct(env, item, call)
    if item:
        raise error(f"the {item.keyword} `{text}` cannot be called", callee.span)
    noun = "op or function" if env.builds else "function"
    keywords = ["def", "extern", *["op"] * env.builds]
    raise env.unknown(noun, text, callee.span, keywords, FUNCTION_NAMES)


def _takes_values(env: Env, call: tree.Call) -> bool:
    """Tells an op such as `max` from the function of its name."""
    if not call.arguments or call.arguments[0].spread:
        return True
    return env.infer(call.arguments[0].value).sort.name == "value"


def _construct(env: Env, declared: Declared, call: tree.Call) -> Expr:
    parametric: Parametric = env.checker.head(declared, call.callee.span)
    attrs = {attr.name: attr for attr in parametric.parameters}
    required = [name for name, attr in attrs.items() if attr.is_required]
    title = call.callee.span.text
    given = match_arguments(title, call.arguments, list(attrs), required, call.span)
    values = {
        name: env.check(plain(argument), attrs[name].kind.given_as, f"`{name}`")
        for name, argument in given.items()
    }
    sort = Sort("type" if parametric.is_type else "attribute", about=parametric.ref)
    return ex.Construct(parametric.ref, values, sort=sort)
