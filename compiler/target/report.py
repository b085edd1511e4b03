"""A target as text for people, with the source of each value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from odsgen.compiler.target.machine_description import MachineDescription, defaults
from odsgen.generator.runtime.support.diagnostics import Diagnostic
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.runtime.targets import Costs, Description, Provider, keys
from odsgen.generator.runtime.targets.canonical import BASE, Node, canonical, is_opaque
from odsgen.generator.runtime.targets.costs import cost_model
from odsgen.generator.runtime.targets.devices import spell

_SOURCE_COLUMN = 44


def as_text(target: Description) -> str:
    with room_to_recurse():
        return "\n".join([f"target {target.name}", *_lines(canonical(target), "  ")])


def _lines(node: Node, indent: str) -> Iterator[str]:
    target = node.description
    for name in sorted(node.values):
        for key, value in keys.leaves((name,), target._value((name,))):
            yield _line(indent, ".".join(key), value, _sources(target, key))
    for name, entries in node.costs.items():
        model = cost_model(target, name)
        yield f"{indent}cost {name}{f': {model.base}' if model.base else ''}"
        for op, value in entries.items():
            if op != BASE:
                yield _line(indent + "  ", op, value, model.entries[op][0].place)
    for ids, child in node.children:
        yield f"{indent}device {spell(ids)}"
        yield from _lines(child, indent + "  ")


def _sources(target: Description, key: tuple[str, ...]) -> str:
    """Each setting that has a share in the value, earliest first."""
    settings = target._settings(key)
    if (
        key == ("features",)
        and isinstance(target, MachineDescription)
        and target.architecture
    ):
        places = [setting.place for setting in target._feature_settings]
        return "; ".join(map(str, [f"LLVM, for {target.get('cpu')}", *places]))
    first = max((n for n, s in enumerate(settings) if not s.appends), default=0)
    return "; ".join(str(setting.place) for setting in settings[first:])


def _line(indent: str, name: str, value: Any, source: object) -> str:
    text = str(value) if isinstance(value, Provider) else keys.shown(value)
    text = "<formula of the op>" if callable(value) else text
    return f"{f'{indent}{name} = {text}':<{_SOURCE_COLUMN}} // {source}"


def left_out(target: Description) -> list[Diagnostic]:
    """A warning for each of the user's costs that a file of values cannot hold."""
    built_in = {
        id(entry)
        for layer in defaults("any_target")
        for costs in layer
        if isinstance(costs, Costs)
        for entry in costs.entries
    }
    warnings, pending = [], [canonical(target)]
    while pending:
        node = pending.pop()
        pending += (child for _, child in node.children)
        for name, entries in node.costs.items():
            for op in (op for op, value in entries.items() if is_opaque(value)):
                entry = cost_model(node.description, name).entries[op][0]
                if id(entry) not in built_in:
                    message = f"the `{name}` cost of {op} depends on the op, so it is left out"
                    warnings.append(Diagnostic(message, entry.place, (), "warning"))
    return warnings
