"""Calls: of the prelude's functions, of `def`s and externs, of types, and of ops."""

from __future__ import annotations

from collections.abc import Callable

from odsgen.generator.check.expressions.arguments import match_arguments, plain
from odsgen.generator.check.expressions.functions import BUILTINS, Builtin
from odsgen.generator.check.expressions.literals import (
    instances,
    interpolate,
    parametric_named,
)
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.rules.building import check_build
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Parametric
from odsgen.generator.model.expressions import (
    Expr,
    builtin,
    constant,
    negation,
)
from odsgen.generator.model.library import Function, Interface
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.syntax import tree


def check_call(env: Env, call: tree.Call, hint: Sort) -> Expr:
    callee = call.callee
    if isinstance(callee, tree.Mlir) and "<" not in callee.text:
        declared = parametric_named(env, callee.text[0], callee.text[1:], callee.span)
        return _construct(env, declared, call)
    text = tree.dotted(callee)
    if text is None:
        raise error("only a function, an op or a type can be called", callee.span)
    item, op = env.find(text), env.find(text, "op")
    is_function = text in BUILTINS or text in _SPECIAL
    if item and item.keyword in ("def", "extern"):
        if not (op and _takes_values(env, call)):
            return _call_function(env, env.checker.head(item, callee.span), call)
    if op and (not is_function or (env.builds and _takes_values(env, call))):
        return check_build(env, op, call)
    if text in _SPECIAL:
        return _SPECIAL[text](env, call)
    if text in BUILTINS:
        return _call_builtin(env, text, BUILTINS[text], call)
    if item and item.keyword == "attr":
        return _construct(env, item, call)
    if item:
        raise error(f"the {item.keyword} `{text}` cannot be called", callee.span)
    noun = "op or function" if env.builds else "function"
    keywords = ["def", "extern", *["op"] * env.builds]
    raise env.unknown(noun, text, callee.span, keywords, [*BUILTINS, *_SPECIAL])


def _takes_values(env: Env, call: tree.Call) -> bool:
    """Tells an op such as `max` from the function of its name."""
    if not call.arguments or call.arguments[0].spread:
        return True
    return env.infer(call.arguments[0].value).sort.name == "value"


def _call_builtin(env: Env, name: str, function: Builtin, call: tree.Call) -> Expr:
    names = list(function.parameters)
    required = names[: function.required]
    given = match_arguments(name, call.arguments, names, required, call.span)
    values: list[Expr] = []
    for key, argument in given.items():
        wanted = function.parameters[key]
        if wanted is sorts.ENUM and values:
            wanted = values[0].sort
        values.append(env.check(plain(argument), wanted, f"`{key}` of `{name}`"))
    in_order = list(given) == names[: len(given)] and not call.arguments[-1].name
    keywords = () if in_order else tuple(given)[function.required :]
    sort, first = function.result, values[0].sort
    if name == "present" and (there := _is_there(values[0])):
        return there
    if fault := _misuse(env, name, [value.sort for value in values]):
        raise error(fault, call.span)
    if name == "len" and first.name == "choices":
        values[0] = builtin("as_list", sorts.LIST, values[0])
    if name == "pow":
        sort = sorts.common(first, values[1].sort) or sorts.ANY
    elif isinstance(sort, str):
        sort = Sort(first.name, first.item) if sort == "same" else first.item or first
    elif name == "repeat":
        sort = sorts.list_of(first)
    if name == "const" and first.name in ("value", "type", "set"):
        raise error(f"a constant cannot be {first}", call.arguments[0].value.span)
    return ex.Builtin(function.python, tuple(values), keywords, sort=sort)


def _is_there(part: Expr) -> Expr | None:
    """Of the parts that are false, empty or without a value where they are absent."""
    if part.sort is sorts.UNIT:
        return part
    match part:
        case ex.Builtin("defining_op", (value,)):
            name = builtin("defining_name", sorts.STRING, value)
            return ex.Binary("!=", name, constant(""), sort=sorts.BOOL)
        case ex.Builtin("value_of", (value,)):
            return builtin("is_constant", sorts.BOOL, value)
    if part.sort.name == "region":
        return negation(builtin("is_empty", sorts.BOOL, part))
    if part.sort.item and part.sort.item.name in ("value", "region", "block"):
        length = builtin("length", sorts.INT, part)
        return ex.Binary(">", length, constant(0), sort=sorts.BOOL)
    return None


def _misuse(env: Env, name: str, given: list[Sort]) -> str | None:
    """What the sorts of its parameters are too coarse to say."""
    first = given[0]
    if name == "len" and first.name == "set":
        return "`len` takes a list, not a set of types"
    if name == "types" and (first.item or first).name not in ("value", "any"):
        return f"`types` takes values, not {first}"
    if (
        name == "has"
        and first.about
        and not env.checker.definition(first.about).is_flags
    ):
        return f"`has` is for flags; compare {first} with `==`"
    if name in ("contains", "count", "index_of"):
        item = {"set": sorts.TYPE, "string": first, "map": sorts.STRING}.get(first.name)
        if first.name not in ("list", "choices", "any") and not item:
            return f"`{name}` looks in a list or a range, not in {first}"
        if first.item and first.item.name in ("set", "choices"):
            return f"each item is {first.item}; join them with `|`, not in a list"
        if not sorts.common(item := item or first.item or sorts.ANY, given[1]):
            return f"{item} never equals {given[1]}"
    return None


def _call_function(env: Env, function: Function, call: tree.Call) -> ex.Call:
    names = [parameter.name for parameter in function.parameters]
    required = [p.name for p in function.parameters if p.default is None]
    given = match_arguments(function.name, call.arguments, names, required, call.span)
    values = []
    for parameter in function.parameters:
        if parameter.name in given:
            what = f"`{parameter.name}` of `{function.name}`"
            values.append(env.check(plain(given[parameter.name]), parameter.sort, what))
        elif parameter.default:
            values.append(parameter.default)
    return ex.Call(function.ref, tuple(values), sort=function.result, span=call.span)


def _construct(env: Env, declared: Declared, call: tree.Call) -> Expr:
    parametric: Parametric = env.checker.head(declared, call.callee.span)
    attrs = {attr.name: attr for attr in parametric.parameters}
    required = [name for name, attr in attrs.items() if attr.is_required]
    title = call.callee.span.text
    given = match_arguments(title, call.arguments, list(attrs), required, call.span)
    values = {
        name: env.check(plain(argument), attrs[name].kind.sort, f"`{name}`")
        for name, argument in given.items()
    }
    sort = Sort("type" if parametric.is_type else "attribute", about=parametric.ref)
    return ex.Construct(parametric.ref, values, sort=sort)


def _exactly(call: tree.Call, *names: str) -> list[tree.Expr]:
    title = call.callee.span.text
    given = match_arguments(title, call.arguments, names, names, call.span)
    return list(map(plain, given.values()))


def _extreme(env: Env, call: tree.Call) -> Expr:
    values = [env.infer(plain(argument)) for argument in call.arguments]
    if not values:
        raise error("this needs some numbers, or a list of them", call.span)
    wanted = sorts.FLOAT if len(values) > 1 else sorts.list_of(sorts.FLOAT)
    sort = values[0].sort.item or values[0].sort
    for value, argument in zip(values, call.arguments, strict=True):
        coerce(value, wanted, argument.value.span)
        sort = sorts.common(sort, value.sort.item or value.sort) or sorts.ANY
    name = "least" if call.callee.span.text == "min" else "most"
    return builtin(name, sort, *values)


def _text(env: Env, call: tree.Call) -> Expr:
    (value,) = _exactly(call, "value")
    if isinstance(value, tree.Text):
        return interpolate(env, value)
    return builtin("text", sorts.STRING, env.infer(value))


def _list(env: Env, call: tree.Call) -> Expr:
    items = env.infer(_exactly(call, "items")[0])
    if items.sort.name == "list":
        return items
    is_several = items.sort.name in ("choices", "any")
    item = (items.sort.item or sorts.ANY) if is_several else items.sort
    return builtin("as_list", sorts.list_of(item), items)


def _filter(env: Env, call: tree.Call) -> Expr:
    (each,) = _exactly(call, "items")
    if not isinstance(each, tree.Each):
        raise error("write `filter(for x in items: condition)`", each.span)
    found = env.check(each, sorts.list_of(sorts.BOOL))
    assert isinstance(found, ex.For)
    item = ex.Local(found.name, sort=found.items.sort.item or sorts.ANY)
    return ex.For(
        found.name, found.items, item, found.body, sort=sorts.list_of(item.sort)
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


def _instances(env: Env, call: tree.Call) -> Expr:
    (name,) = _exactly(call, "type")
    if not isinstance(name, tree.Mlir) or name.text[0] != "!" or "<" in name.text:
        raise error("expected the name of a type, such as `!llvm.ptr`", name.span)
    return instances(env, parametric_named(env, "!", name.text[1:], name.span))


def _lookup(env: Env, call: tree.Call) -> Expr:
    if not env.has_op or not call.arguments:
        raise error("`lookup(symbol)` needs an op to start from", call.span)
    symbol, *kinds = map(plain, call.arguments)
    names = tuple(env.op_name(kind.span.text, kind.span) for kind in kinds)
    return ex.Lookup(env.check(symbol, sorts.STRING), names, sort=sorts.OP)


def _prelude_class(env: Env, name: str) -> Expr:
    prelude = env.checker.sources.builtin("prelude")
    assert prelude is not None
    return ex.InterfaceRef(
        env.checker.ref(prelude.tables["name"][name]), sort=sorts.ANY
    )


def _behind(env: Env, call: tree.Call) -> Expr:
    value = env.check(_exactly(call, "value")[0], sorts.VALUE)
    return builtin("behind", sorts.VALUE, value, _prelude_class(env, "SeeThrough"))


def _bound(env: Env, call: tree.Call) -> Expr:
    which = constant("min" if call.callee.span.text == "lower_bound" else "max")
    bounded = _prelude_class(env, "Bounded")
    return builtin("bound", sorts.INT, _behind(env, call), bounded, which)


def _implements(env: Env, call: tree.Call) -> Expr:
    op, name = _exactly(call, "op", "interface")
    found = ex.InterfaceRef(
        env.checker.ref(env.need(name, "interface")), sort=sorts.ANY
    )
    asked = env.check(op, sorts.OP)
    test, is_there = builtin("is_instance", sorts.BOOL, asked, found), _is_there(asked)
    return ex.Binary("and", is_there, test, sort=sorts.BOOL) if is_there else test


def _ask(env: Env, call: tree.Call) -> Expr:
    """`ask(op, Costed.cycles)`, and then a method's arguments."""
    head = call._replace(arguments=call.arguments[:2])
    op, name = _exactly(head, "op", "question")
    if not isinstance(name, tree.Member):
        raise error("write `ask(op, Interface.question)`", call.span)
    interface: Interface = env.checker.head(
        env.need(name.owner, "interface"), name.span
    )
    questions = {question.name: question for question in interface.questions}
    if not (question := questions.get(name.name.text)):
        hint = env.checker.hint(name.name.text, questions)
        raise error(f"{interface.ref.name} has no `{name.name.text}`{hint}", name.span)
    values = _call_function(env, question, call._replace(arguments=call.arguments[2:]))
    owner = ex.InterfaceRef(interface.ref, sort=sorts.ANY)
    asked = env.check(op, sorts.OP), owner, constant(field_name(question.name))
    return builtin("ask", question.result, *asked, *values.arguments)


_SPECIAL: dict[str, Callable[[Env, tree.Call], Expr]] = {
    "min": _extreme,
    "max": _extreme,
    "text": _text,
    "list": _list,
    "filter": _filter,
    "where": _where,
    "instances": _instances,
    "lookup": _lookup,
    "behind": _behind,
    "lower_bound": _bound,
    "upper_bound": _bound,
    "implements": _implements,
    "ask": _ask,
}
FUNCTION_NAMES = (*BUILTINS, *_SPECIAL)
