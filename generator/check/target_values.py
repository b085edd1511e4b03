"""What can be told of a target's values from the definitions alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from odsgen.generator.check import reach
from odsgen.generator.check.checker import Checker
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Group, Setting
from odsgen.generator.runtime import targets
from odsgen.generator.runtime.diagnostics import Span, did_you_mean, error
from odsgen.generator.runtime.requirements import feature_word
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.triples import NATIVE, architecture_name

Key = tuple[str, ...]

# Their values are LLVM's in the end, whatever a definition gives them.
_MACHINE = [("triple",), ("cpu",), ("features",)]
_KINDS = {
    **dict.fromkeys(("int", "float"), "a number"),
    **{"bool": "true or false", "string": "a string", "list": "a list", "map": "a map"},
}


class _Leaf(NamedTuple):
    """A value that is not written as a map."""

    value: Expr
    setting: Setting


def check_values(
    checker: Checker,
    layers: Sequence[Sequence[Setting | Group]],
    entries: Sequence[Setting | Group],
) -> None:
    own = [entry for entry in entries if isinstance(entry, Setting)]
    settings = [*(e for layer in layers for e in layer if isinstance(e, Setting)), *own]
    leaves = _leaves(settings)
    needs = {key: _needs(checker, leaves, key) for key in leaves}
    with checker:
        order = _in_order(needs, leaves, own)
        # Externs and LLVM are not asked, so only what needs neither has a value here.
        known: set[Key] = set()
        for key in order:
            is_given = key in leaves and not any(
                "extern" in reach.inputs(checker, leaf.value) for leaf in leaves[key]
            )
            if is_given and all(need in known for need in needs[key]):
                known.add(key)
        known -= _depending(needs, order, [key for key in _MACHINE if key != ("cpu",)])
        description = targets.Description("", [_runnable(checker, s) for s in settings])
        for key, found in leaves.items():
            if any(found[-1].setting is setting for setting in own):
                with checker:
                    _check_leaf(checker, leaves, key, found[-1])
                    if key in known:
                        description._value(key)
        _check_machine(checker, description, known, own)


def _depending(
    needs: Mapping[Key, set[Key]], order: Sequence[Key], roots: Sequence[Key]
) -> set[Key]:
    found: set[Key] = set()
    for key in order:
        if any(need in found or need in roots for need in needs.get(key, ())):
            found.add(key)
    return found


def _leaves(settings: Sequence[Setting]) -> dict[Key, list[_Leaf]]:
    """Each key's last value, after those that it appends to."""
    leaves: dict[Key, list[_Leaf]] = {}
    for setting in settings:
        for key, value in _flat((setting.key,), setting.value):
            earlier = leaves.get(key, []) if setting.appends else []
            leaves[key] = [*earlier, _Leaf(value, setting)]
    return leaves


def _flat(key: Key, value: Expr) -> Iterator[tuple[Key, Expr]]:
    if value.form != "map" or not value.arguments:
        yield key, value
        return
    for name, inner in value.named.items():
        yield from _flat((*key, name), inner)


def _references(checker: Checker, value: Expr) -> Iterator[tuple[Key, Span | None]]:
    for part in reach.reached(checker, value):
        if (part.form, part.value) == ("builtin", "target_value"):
            yield tuple(step.value for step in part.arguments), part.span
        elif (part.form, part.value) == ("builtin", "is_met"):
            yield ("features",), None


def _overlapping(leaves: Mapping[Key, Any], key: Key) -> list[Key]:
    return [other for other in leaves if other[: len(key)] == key[: len(other)]]


def _needs(checker: Checker, leaves: Mapping[Key, list[_Leaf]], key: Key) -> set[Key]:
    return {
        need
        for leaf in leaves[key]
        for named, _ in _references(checker, leaf.value)
        for need in _overlapping(leaves, named) or [named]
    }


def _in_order(
    needs: Mapping[Key, set[Key]],
    leaves: Mapping[Key, list[_Leaf]],
    own: Sequence[Setting],
) -> list[Key]:
    try:
        return list(
            TopologicalSorter({k: sorted(v) for k, v in needs.items()}).static_order()
        )
    except CycleError as fault:
        cycle: list[Key] = fault.args[1][::-1]
        settings = [leaves[key][-1].setting for key in cycle]
        culprit = next(
            (s for s in own if any(s is each for each in settings)), settings[0]
        )
        shown = " -> ".join(".".join(key) for key in cycle)
        raise error(
            f"these formulas depend on each other: {shown}", culprit.span
        ) from None


def _runnable(checker: Checker, setting: Setting) -> targets.Setting:
    def value(expr: Expr) -> Any:
        if expr.form == "map":
            return {name: value(inner) for name, inner in expr.named.items()}
        if expr.form == "constant":
            return expr.value
        evaluator = checker.evaluator
        return lambda scope: evaluator.run(evaluator.python.formula(expr))(scope)

    return targets.Setting(
        setting.key, value(setting.value), setting.span, setting.appends
    )


def _check_leaf(
    checker: Checker, leaves: Mapping[Key, Any], key: Key, leaf: _Leaf
) -> None:
    for depth in range(1, len(key) + 1):
        kind = _KINDS.get(leaf.value.sort.name) if depth == len(key) else "a map"
        if (rule := keys.RULES.get(key[:depth])) and kind not in (None, rule.kind):
            message = (
                f"`{'.'.join(key[:depth])}` must be {rule.wanted}, but it is {kind}"
            )
            raise error(message, leaf.setting.span)
    for named, span in _references(checker, leaf.value):
        # `target.a.b` may name what only a later source adds.
        if (
            span
            and not span.text.startswith("target")
            and not _overlapping(leaves, named)
        ):
            near = [".".join(other) for other in leaves if other[0] == named[0]]
            text = ".".join(named)
            raise error(f"the target has no `{text}`{did_you_mean(text, near)}", span)


def _check_machine(
    checker: Checker,
    description: targets.Description,
    known: set[Key],
    own: Sequence[Setting],
) -> None:
    if ("triple",) not in known or description.get("triple") == NATIVE:
        return
    architecture = architecture_name(
        description.get("triple"), description.place_of("triple")
    )
    for setting in own:
        if setting.key not in ("cpu", "features") or (setting.key,) not in known:
            continue
        given = (
            targets.Description("", [_runnable(checker, setting)])
            if setting.appends
            else description
        )
        if setting.appends and reach.inputs(checker, setting.value):
            continue
        names = _names(
            checker, architecture, "cpus" if setting.key == "cpu" else "features"
        )
        value = given.get(setting.key)
        noun, texts = (
            ("CPU", [value])
            if setting.key == "cpu"
            else ("feature", [t.lstrip("+-") for t in value])
        )
        spellings = {NATIVE} if setting.key == "cpu" else set(map(feature_word, names))
        for text in texts:
            if text not in names and text not in spellings:
                checker.report(
                    f"{architecture} has no {noun} `{text}`{did_you_mean(text, names)}",
                    setting.span,
                )


def _names(checker: Checker, architecture: str, kind: str) -> list[str]:
    namespace = checker.sources.builtin(f"{architecture}_{kind}")
    assert namespace is not None
    return [name for name, _ in checker.head(namespace.items[0]).rows]
