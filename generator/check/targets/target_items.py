"""`target`: its properties, devices and cost models."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.ops.signatures import fields_of
from odsgen.generator.check.sources import Declared
from odsgen.generator.check.targets.target_values import check_values
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import OPERATION, Expr, builtin, constant
from odsgen.generator.model.library import Group, Setting, Target
from odsgen.generator.runtime import targets
from odsgen.generator.runtime.support.diagnostics import Note, Span, did_you_mean, error
from odsgen.generator.runtime.targets import Device, keys
from odsgen.generator.runtime.targets.costs import DEFAULT
from odsgen.generator.runtime.targets.devices import duplicate_ids, is_id
from odsgen.generator.runtime.targets.misspellings import near_misses
from odsgen.generator.syntax import tree

Entries = Sequence[Setting | Group]
_Layers = list[Entries]

# What LLVM or the defaults supply, so that no definition needs to.
_ALWAYS = frozenset(path[0] for path in keys.RULES)
_DATA = ("any", "bool", "int", "float", "string", "list", "map")
DEEPEST_DEVICE = 32
_RESULTS = builtin("results", sorts.VALUES, OPERATION)
_FIRST_RESULT = ex.Index(_RESULTS, constant(0), sort=sorts.VALUE)


def check_target(checker: Checker, declared: Declared) -> Target:
    item, env = declared.item, Env(checker, declared.file, properties=_ALWAYS)
    _require_shallow(item.entries)
    base, home = _base(env, item.base), declared.file.namespace.home
    beneath = [] if home.name == "target_defaults" else _defaults(checker)
    entries = _block(env, [*beneath, *_layers(base)], [], item.entries)
    known = [_outline(layer) for layer in (*beneath, *_layers(base))]
    for warning in near_misses(_outline(entries), known):
        checker.warn(warning.message, warning.place)
    return Target(declared.name, home, item.doc, item.name.span, entries, base)


def _outline(entries: Entries) -> targets.Layer:
    """Its keys, with enough of each value to tell its kind."""

    def value(expr: Expr) -> object:
        if isinstance(expr, ex.Map):
            return {name: value(inner) for name, inner in expr.entries.items()}
        return expr.value if isinstance(expr, ex.Constant) else None

    found: list[Any] = []
    for entry in entries:
        if isinstance(entry, Setting):
            found.append(targets.Setting(entry.key, value(entry.value), entry.span))
        else:
            kind: Any = Device if entry.keyword == "device" else targets.Costs
            found.append(kind(entry.key, _outline(entry.entries), entry.span))
    return found


def _require_shallow(entries: Sequence[tree.Entry]) -> None:
    for _ in range(DEEPEST_DEVICE):
        entries = [inner for entry in entries for inner in entry.entries]
    for entry in entries:
        if entry.operator == "device":
            message = f"devices may nest {DEEPEST_DEVICE} deep, no more"
            raise error(message, entry.key.span)


def _defaults(checker: Checker) -> _Layers:
    namespace = checker.sources.builtin("target_defaults")
    assert namespace is not None
    return list(_layers(checker.head(namespace.tables["target"]["any_target"])))


def _base(env: Env, name: tree.Name | None) -> Target | None:
    base: Target | None = name and env.checker.head(env.need(name, "target"), name.span)
    return base


def _layers(target: Target | str | None) -> Iterator[Entries]:
    if isinstance(target, Target):
        yield from _layers(target.base)
        yield target.entries


def _block(
    env: Env, around: _Layers, earlier: _Layers, written: Sequence[tree.Entry]
) -> tuple[Setting | Group, ...]:
    """`around` is what its parents say, and `earlier` what other blocks say of it."""
    layers = [*around, *earlier]
    names = {e.key for layer in layers for e in layer if isinstance(e, Setting)}
    names.update(entry.key.text for entry in written if entry.value)
    env = env._replace(properties=env.properties | names)
    checker = env.checker
    _refuse_duplicates(checker, written)
    found: list[Setting | Group] = []
    for entry in written:
        with checker:
            if entry.value:
                found.append(_setting(env, entry, entry.value))
            elif entry.operator == "cost":
                found.append(_costs(env, entry, layers, written))
    settings = sum(isinstance(entry, Setting) for entry in found)
    if settings == sum(bool(entry.value) for entry in written):
        check_values(checker, layers, found)
    own, layers = earlier or around, [*layers, tuple(found)]
    for entry in written:
        with checker:
            if entry.operator == "device":
                found.append(_device(env, entry, layers, own))
    return tuple(found)


def _refuse_duplicates(checker: Checker, written: Sequence[tree.Entry]) -> None:
    ids = (e.key for e in written if e.operator == "device" and is_id(e.key.text))
    for first, second in duplicate_ids(Device(id, (), span) for id, span in ids):
        note = Note(f"`{first.id}` is here", first.place)
        checker.report(f"duplicate device id `{second.id}`", second.place, note)
    seen: dict[tuple[bool, str], Span] = {}
    for (text, span), operator, *_ in written:
        if operator == "device":
            continue
        earlier = seen.setdefault((operator == "cost", text), span)
        if earlier is not span and operator != "+=":
            note = Note("it is first here", earlier)
            checker.report(f"`{text}` is defined twice", span, note)


def _setting(env: Env, entry: tree.Entry, value: tree.Expr) -> Setting:
    key, span = entry.key
    if key in (keys.DEVICES, keys.COSTS) or not key:
        raise error(f"a property cannot be called `{key}`", span)
    found = env.infer(value)
    if found.sort == sorts.NEEDS:
        found = coerce(found, sorts.BOOL, value.span)
    _require_data(found, value.span)
    return Setting(key, found.at(value.span), entry.operator == "+=", span)


def _require_data(value: Expr, span: Span) -> None:
    sort = value.sort
    while sort.name == "list" and sort.item:
        sort = sort.item
    if sort.name not in _DATA:
        kinds = "a number, a string, true or false, a list or a map"
        raise error(f"a property is {kinds}, and cannot hold {sort}", span)
    if isinstance(value, ex.List | ex.Map | ex.If):
        for inner in value.children:
            _require_data(inner, span)


def _device(env: Env, entry: tree.Entry, around: _Layers, own: _Layers) -> Group:
    id, span = entry.key
    if not is_id(id):
        raise error(f"`{id}` names no device", span)
    if entry.copies is not None and entry.copies < 1:
        hint = f'for one of them, write `device "{id}[{entry.copies}]"`'
        raise error(f"the brackets say how many devices there are; {hint}", span)
    base = _base(env, entry.base)
    groups = (e for layer in own for e in layer if isinstance(e, Group))
    same = [g for g in groups if g.keyword == "device" and g.key == id]
    earlier = [layer for g in same for layer in (*_layers(g.base), g.entries)]
    entries = _block(env, around, [(), *earlier, *_layers(base)], entry.entries)
    return Group("device", id, entries, span, entry.copies, base)


def _costs(
    env: Env, model: tree.Entry, layers: _Layers, siblings: Sequence[tree.Entry]
) -> Group:
    name, span = model.key
    if model.copies is not None:
        raise error("only a device has copies", span)
    groups = (e for layer in layers for e in layer if isinstance(e, Group))
    models = {group.key for group in groups if group.keyword == "cost"}
    costs = [entry for entry in siblings if entry.operator == "cost"]
    models.update(entry.key.text for entry in costs)
    if model.base and model.base.text not in models - {name}:
        hint = did_you_mean(model.base.text, models)
        message = f"there is no other cost model `{model.base.text}`{hint}"
        raise error(message, model.base.span)
    bases = {entry.key.text: entry.base.text for entry in costs if entry.base}
    ancestor = name
    while ancestor in bases:
        if (ancestor := bases.pop(ancestor)) == name:
            raise error(f"the cost model `{name}` inherits from itself", span)
    _refuse_duplicates(env.checker, model.entries)
    entries = []
    for entry in model.entries:
        with env.checker:
            entries.append(_cost(env, entry))
    base = model.base and model.base.text
    return Group("cost", name, tuple(entries), span, base=base)


def _cost(env: Env, entry: tree.Entry) -> Setting:
    name, span = entry.key
    if entry.value is None or entry.operator != "=":
        raise error("a cost model holds only `op = cost`", span)
    fields: Mapping[str, Expr] = {"result": _FIRST_RESULT}
    if name != DEFAULT and set(name).isdisjoint("*?["):
        name = env.op_name(name, span)
        if declared := env.checker.sources.op(name):
            fields = fields_of(env.checker.head(declared, span))
    inner = env._replace(names=fields, has_op=True)
    cost = inner.check(entry.value, sorts.FLOAT, "a cost")
    match cost:
        case ex.Constant(int() | float() as number) if number < 0:
            raise error("a cost is zero or more", entry.value.span)
    return Setting(name, cost.at(entry.value.span), False, span)
