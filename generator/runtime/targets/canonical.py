"""The one form that equal systems share, whatever order or layers they came from."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown, using
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.costs import cost_model, model_names
from odsgen.generator.runtime.targets.description import TARGET, Description
from odsgen.generator.runtime.targets.devices import spell
from odsgen.generator.runtime.targets.entries import Provider, Setting

# A run of equal devices is written one by one, unless that makes more than this many.
_MOST_SPELLED_OUT = 64

# Under a cost model's entries, the name of its base.
BASE = "base"


class CanonicalDescription(Description):
    """Compares, hashes and prints by its canonical form."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, CanonicalDescription)
            and self._identity == other._identity
        )

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return as_json(self)

    @cached_property
    def _identity(self) -> Any:
        return canonical(self).identity


class Node(NamedTuple):
    """A device: what it has that its parent has not, and its children."""

    description: Description
    values: Mapping[str, Any]
    costs: Mapping[str, Mapping[str, Any]]
    """Numbers, or the formulas and providers that need an op."""
    children: list[tuple[str | range, Node]]
    size: int
    identity: Any


def canonical(description: Description) -> Node:
    with room_to_recurse():
        values = description._values()
        return _node(description, {**values, **description._restated(values)}, {})


def _node(
    description: Description,
    values: Mapping[str, Any],
    inherited: Mapping[str, Mapping[str, Any]],
) -> Node:
    all_costs = _costs(description)
    costs = {
        model: own
        for model, entries in all_costs.items()
        if (own := _unlike(entries, inherited.get(model, {}))) or model not in inherited
    }
    children: list[tuple[str | range, Node]] = []
    for ids, child in description.devices():
        node = _node(child, child._restated(child._values()), all_costs)
        before, last = children[-1] if children else ("", node)
        if (
            isinstance(before, range)
            and isinstance(ids, range)
            and before.stop == ids.start
            and last.identity == node.identity
        ):
            children[-1] = range(before.start, ids.stop), last
        else:
            children.append((ids, node))
    size = 1 + sum(_count(ids) * node.size for ids, node in children)
    inner = tuple((spell(ids), node.identity) for ids, node in children)
    own_identity = (_identity(values), _identity(costs), inner)
    return Node(description, values, costs, children, size, own_identity)


def _count(ids: str | range) -> int:
    return 1 if isinstance(ids, str) else ids.stop - ids.start


def _unlike(entries: Mapping[str, Any], others: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in entries.items()
        if key not in others
        or (value is not others[key] and _identity(value) != _identity(others[key]))
    }


def _costs(description: Description) -> dict[str, dict[str, Any]]:
    costs = {}
    for name in model_names(description):
        model = cost_model(description, name)
        costs[name] = {BASE: model.base} if model.base else {}
        for key in sorted(model.entries):
            costs[name][key] = _constant(description, model.entries[key][0])
    return costs


def _constant(description: Description, entry: Setting) -> Any:
    """A cost that is the same for every op as a number; any other as it is."""
    if not callable(entry.value):
        return entry.value
    try:
        with using(TARGET, description):
            return entry.value(Scope())
    except (Unknown, *UNDEFINED):
        return entry.value


def _identity(value: Any, within: tuple[Any, ...] = ()) -> Any:
    """Something to hash, in which 1 is not true, and formulas count by what they say."""
    if isinstance(value, Mapping):
        return frozenset((key, _identity(item, within)) for key, item in value.items())
    if isinstance(value, tuple | list):
        return tuple(_identity(item, within) for item in value)
    if isinstance(value, FunctionType) and not value.__closure__:
        if value in within:
            return within.index(value)
        return _code(value.__code__, value.__globals__, (*within, value))
    if isinstance(value, Extern):
        return Extern, value._path
    if isinstance(value, Provider):
        return Provider, id(value.answer)
    return (type(value), value) if isinstance(value, str | int | float) else id(value)


def _code(code: CodeType, names: Mapping[str, Any], within: tuple[Any, ...]) -> Any:
    constants = tuple(
        _code(c, names, within) if isinstance(c, CodeType) else repr(c)
        for c in code.co_consts
    )
    called = [
        names[name]
        for name in code.co_names
        if isinstance(names.get(name), FunctionType | Extern)
    ]
    return code.co_code, code.co_names, constants, _identity(called, within)


def spelled_out(node: Node) -> list[tuple[str, Node]]:
    """The children as files name them: `3`, or `0..999` for a long run."""
    return [
        (id, child if isinstance(ids, str) else _with_group_values(child, node))
        for ids, child in node.children
        for id in (
            map(str, ids)
            if isinstance(ids, range) and _count(ids) * child.size <= _MOST_SPELLED_OUT
            else [spell(ids)]
        )
    ]


def _with_group_values(child: Node, group: Node) -> Node:
    """So that readers that know no inheritance find `memory_gib` under `A100/3` too."""
    has_triple = "triple" in child.values or "triple" in group.values
    if has_triple or not group.description.path:
        return child
    return child._replace(values={**group.values, **child.values})


def plain(value: Any) -> Any:
    """As JSON holds it. A map is written without the opaque values in it."""
    if isinstance(value, Mapping):
        return {k: plain(v) for k, v in value.items() if not is_opaque(v)}
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    return value if isinstance(value, str | int | float) else str(value)


def is_opaque(value: Any) -> bool:
    return callable(value) or isinstance(value, Provider)


def as_data(node: Node) -> dict[str, Any]:
    data: dict[str, Any] = plain(dict(sorted(node.values.items())))
    if node.costs:
        data[keys.COSTS] = plain(node.costs)
    if node.children:
        data[keys.DEVICES] = {id: as_data(child) for id, child in spelled_out(node)}
    return data


def as_json(description: Description) -> str:
    with room_to_recurse():
        return json.dumps(as_data(canonical(description)), indent=2, ensure_ascii=False)
