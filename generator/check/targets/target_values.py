"""What can be told of a target's values from the definitions alone."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.targets.features import llvm_names
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Group, Setting
from odsgen.generator.runtime import targets
from odsgen.generator.runtime.ops.requirements import feature_word
from odsgen.generator.runtime.support.diagnostics import Span, did_you_mean, error
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.triples import NATIVE, architecture_name

Key = tuple[str, ...]
_Needs = Mapping[Key, set[Key]]

# Their values are LLVM's in the end, whatever a definition gives them.
_OF_LLVM = (("triple",), ("features",))
_KINDS = {
    **dict.fromkeys(("int", "float"), "a number"),
    **{"bool": "true or false", "string": "a string", "list": "a list", "map": "a map"},
}


class _Leaf(NamedTuple):
    """A value that is not written as a map."""

    value: Expr
    setting: Setting


class _Leaves:
    """The values of a device by their keys. It reads only the properties asked for."""

    def __init__(self, settings: Iterable[Setting]) -> None:
        self.stacks: dict[str, list[Setting]] = {}
        for setting in settings:
            self.stacks.setdefault(setting.key, []).append(setting)
        self.found: dict[Key, list[_Leaf]] = {}
        """Each key's last value, after those that it appends to."""
        self._beneath: dict[Key, dict[Key, None]] = {}

    def overlapping(self, key: Key) -> list[Key]:
        """The keys that it lies within, and those within it."""
        if key[:1] not in self._beneath:
            for setting in self.stacks.get(key[0], ()):
                self._add(setting)
        around = (key[:depth] for depth in range(1, len(key)))
        return [*(k for k in around if k in self.found), *self._beneath.get(key, ())]

    def _add(self, setting: Setting) -> None:
        for key, value in _flat((setting.key,), setting.value):
            earlier = self.found.get(key, []) if setting.appends else []
            self.found[key] = [*earlier, _Leaf(value, setting)]
            for depth in range(len(key)):
                self._beneath.setdefault(key[: depth + 1], {})[key] = None


def check_values(
    checker: Checker,
    layers: Sequence[Sequence[Setting | Group]],
    entries: Sequence[Setting | Group],
) -> None:
    """Of the settings among `entries`, and of what they name in the layers beneath."""
    own = [entry for entry in entries if isinstance(entry, Setting)]
    beneath = (e for layer in layers for e in layer if isinstance(e, Setting))
    leaves = _Leaves([*beneath, *own])
    needs = _needs(checker, leaves, ["triple", *(setting.key for setting in own)])
    with checker:
        order = _in_order(needs, leaves, own)
        known = _known(checker, leaves.found, needs, order)
        named = {key[0]: leaves.stacks[key[0]] for key in known}
        settings = [_runnable(checker, s) for stack in named.values() for s in stack]
        description = targets.Description("", settings)
        written, failed = set(map(id, own)), set[Key]()
        # The longest chain goes first, so that it is not shortened by what is known.
        for key in [*heapq.nlargest(1, known, key=known.__getitem__), *order]:
            before = checker.failures
            if key in leaves.found and id(leaves.found[key][-1].setting) in written:
                with checker:
                    _check_leaf(checker, leaves, key)
                    if key in known and failed.isdisjoint(needs[key]):
                        description._value(key)
            if checker.failures > before or not failed.isdisjoint(needs.get(key, ())):
                failed.add(key)
        _check_machine(checker, description, known, own)


def _known(
    checker: Checker, leaves: Mapping[Key, list[_Leaf]], needs: _Needs, order: list[Key]
) -> dict[Key, int]:
    """The keys that need no extern and no LLVM, each with its longest chain of formulas."""
    known: dict[Key, int] = {}
    for key in order:
        if key in leaves and all(n in known and n not in _OF_LLVM for n in needs[key]):
            inputs = (checker.inputs(leaf.value) for leaf in leaves[key])
            if not any("extern" in each for each in inputs):
                known[key] = 1 + max((known[need] for need in needs[key]), default=0)
    return known


def _flat(key: Key, value: Expr) -> Iterator[tuple[Key, Expr]]:
    if not isinstance(value, ex.Map) or not value.entries:
        yield key, value
        return
    for name, inner in value.entries.items():
        yield from _flat((*key, name), inner)


def _references(checker: Checker, value: Expr) -> Iterator[tuple[Key, Span | None]]:
    for part in checker.reached(value):
        if isinstance(part, ex.TargetValue):
            yield part.key, part.span
        elif isinstance(part, ex.Builtin) and part.name == "is_met":
            yield ("features",), None


def _needs(checker: Checker, leaves: _Leaves, names: Sequence[str]) -> _Needs:
    """For each key within those properties, and each that they come to name."""
    needs: dict[Key, set[Key]] = {}
    pending = [k for name in dict.fromkeys(names) for k in leaves.overlapping((name,))]
    for key in pending:
        if key in leaves.found and key not in needs:
            needs[key] = {
                need
                for leaf in leaves.found[key]
                for named, _ in _references(checker, leaf.value)
                for need in leaves.overlapping(named) or [named]
            }
            pending += sorted(needs[key])
    return needs


def _in_order(needs: _Needs, leaves: _Leaves, own: Sequence[Setting]) -> list[Key]:
    graph = {key: sorted(needed) for key, needed in needs.items()}
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as fault:
        cycle: list[Key] = fault.args[1][::-1]
        settings = [leaves.found[key][-1].setting for key in cycle]
        in_cycle = set(map(id, settings))
        culprit = next((s for s in own if id(s) in in_cycle), settings[0])
        shown = " -> ".join(".".join(key) for key in cycle)
        message = f"these formulas depend on each other: {shown}"
        raise error(message, culprit.span) from None


def _runnable(checker: Checker, setting: Setting) -> targets.Setting:
    def value(expr: Expr) -> Any:
        if isinstance(expr, ex.Map):
            return {name: value(inner) for name, inner in expr.entries.items()}
        if isinstance(expr, ex.Constant):
            return expr.value
        evaluator = checker.evaluator
        return lambda scope: evaluator.run(evaluator.python.formula(expr))(scope)

    found = value(setting.value)
    return targets.Setting(setting.key, found, setting.span, setting.appends)


def _check_leaf(checker: Checker, leaves: _Leaves, key: Key) -> None:
    leaf = leaves.found[key][-1]
    for depth in range(1, len(key) + 1):
        kind = _KINDS.get(leaf.value.sort.name) if depth == len(key) else "a map"
        if (rule := keys.RULES.get(key[:depth])) and kind not in (None, rule.kind):
            message = (
                f"`{'.'.join(key[:depth])}` must be {rule.wanted}, but it is {kind}"
            )
            raise error(message, leaf.setting.span)
    for named, span in _references(checker, leaf.value):
        # `target.a.b` may name what only a later source adds.
        is_bare = span and not span.text.startswith("target")
        if is_bare and not leaves.overlapping(named):
            near = [".".join(other) for other in leaves.overlapping(named[:1])]
            text = ".".join(named)
            raise error(f"the target has no `{text}`{did_you_mean(text, near)}", span)


def _check_machine(
    checker: Checker,
    description: targets.Description,
    known: Collection[Key],
    own: Sequence[Setting],
) -> None:
    if ("triple",) not in known or description.get("triple") == NATIVE:
        return
    triple = description.get("triple")
    architecture = architecture_name(triple, description._place_of("triple"))
    for setting in own:
        if setting.key not in ("cpu", "features") or (setting.key,) not in known:
            continue
        given = description
        if setting.appends:
            if checker.inputs(setting.value):
                continue
            given = targets.Description("", [_runnable(checker, setting)])
        if setting.key == "cpu":
            names, spellings = llvm_names(checker, architecture, "cpus"), {NATIVE}
            noun, texts = "CPU", [given.get("cpu")]
        else:
            names = llvm_names(checker, architecture, "features")
            spellings = set(map(feature_word, names))
            noun, texts = "feature", [t.lstrip("+-") for t in given.get("features")]
        for text in texts:
            if text not in names and text not in spellings:
                message = f"{architecture} has no {noun} `{text}`"
                checker.report(message + did_you_mean(text, names), setting.span)
