"""`target`: its properties, devices and cost models."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names import Env
from odsgen.generator.check.signatures import fields_of
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import OPERATION, Expr, builtin, constant
from odsgen.generator.model.library import Group, Setting, Target
from odsgen.generator.runtime.diagnostics import Note, error
from odsgen.generator.syntax import tree

# What LLVM supplies for every target, so that no definition needs to.
_ALWAYS = frozenset(["triple", "cpu", "features", "index_bits"])
_RESULTS = builtin("results", sorts.VALUES, OPERATION)
_FIRST_RESULT = Expr("index", sorts.VALUE, None, (_RESULTS, constant(0)))


def check_target(checker: Checker, declared: Declared) -> Target:
    item, env = declared.item, Env(checker, declared.file)
    base = item.base and checker.head(env.need(item.base, "target"), item.base.span)
    inherited = list(_inherited(base))
    env = env._replace(properties=_ALWAYS | {setting.key for setting in inherited})
    entries = _entries(env, item.entries)
    _refuse_cycles(inherited, entries)
    home, span = declared.file.namespace.home, item.name.span
    return Target(declared.name, home, item.doc, span, entries, base)


def _inherited(target: Target | None) -> Iterable[Setting]:
    if target:
        yield from _inherited(target.base)
        yield from (entry for entry in target.entries if isinstance(entry, Setting))


def _entries(env: Env, written: Sequence[tree.Entry]) -> tuple[Setting | Group, ...]:
    keys = {entry.key.text for entry in written if entry.value}
    env = env._replace(properties=env.properties | keys)
    found: list[Setting | Group] = []
    seen: dict[object, tree.Name] = {}
    for entry in written:
        with env.checker:
            if entry.operator != "+=":
                _require_new(seen, entry)
            found.append(_entry(env, entry))
    return tuple(found)


def _require_new(seen: dict[object, tree.Name], entry: tree.Entry) -> None:
    text = entry.key.text
    is_number = text[:1].isdigit() and entry.key.span.text == text
    identity = int(text, 16 if "x" in text.lower() else 10) if is_number else text
    if (
        first := seen.setdefault((entry.operator, identity), entry.key)
    ) is not entry.key:
        note = Note("it is first here", first.span)
        raise error(f"`{text}` is defined twice", entry.key.span, note)


def _entry(env: Env, entry: tree.Entry) -> Setting | Group:
    key, span = entry.key
    if entry.value:
        return Setting(key, env.infer(entry.value), entry.operator == "+=", span)
    if entry.operator == "device":
        entries = _entries(env, entry.entries)
    else:
        entries = _costs(env, entry.entries)
    base = entry.base and entry.base.text
    return Group(entry.operator, key, entries, span, entry.copies, base)


def _costs(env: Env, written: Sequence[tree.Entry]) -> tuple[Setting, ...]:
    found = []
    seen: dict[object, tree.Name] = {}
    for entry in written:
        with env.checker:
            _require_new(seen, entry)
            name, span = entry.key
            if entry.value is None or entry.operator != "=":
                raise error("a cost model holds only `op = cost`", span)
            fields = {"result": _FIRST_RESULT}
            if name != "default":
                name = env.op_name(name, span)
                dialect, _, rest = name.partition(".")
                module = env.checker.sources.named(dialect)
                if declared := module and module.tables["op"].get(rest):
                    fields = fields_of(env.checker.head(declared, span))
            inner = env._replace(names=fields, has_op=True)
            found.append(
                Setting(
                    name, inner.check(entry.value, sorts.FLOAT, "a cost"), False, span
                )
            )
    return tuple(found)


def _refuse_cycles(
    inherited: list[Setting], entries: Sequence[Setting | Group]
) -> None:
    own = [entry for entry in entries if isinstance(entry, Setting)]
    needs: dict[str, set[str]] = {}
    for setting in (*inherited, *own):
        named = {
            part.arguments[0].value
            for part in setting.value.walk()
            if (part.form, part.value) == ("builtin", "target_value")
        }
        needs[setting.key] = named | (
            needs.get(setting.key, set()) if setting.appends else set()
        )
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as fault:
        cycle = fault.args[1][::-1]
        span = next(
            setting.span for setting in (*own, *inherited) if setting.key in cycle
        )
        raise error(
            f"these formulas depend on each other: {' -> '.join(cycle)}", span
        ) from None
    for entry in entries:
        if isinstance(entry, Group) and entry.keyword == "device":
            _refuse_cycles([*inherited, *own], entry.entries)
