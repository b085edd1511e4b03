"""One device of a system, and the queries that it answers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.support.diagnostics import (
    Error,
    Place,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown, need, using
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.devices import Children, Id, device_path, spell
from odsgen.generator.runtime.targets.entries import Device, Layer, Provider, Setting

Key = tuple[str, ...]

_MOST_LISTED = 8
_LONGEST_CHAIN = 100

# The formulas that are being evaluated: the device, the key and the formula.
_OPEN: ContextVar[tuple[tuple[int, Key, int], ...]] = ContextVar("open", default=())

TARGET: ContextVar[Description | None] = ContextVar("target", default=None)


class Description:
    """An immutable value. Formulas are evaluated when asked for, after every override.

    A device's layers are its parent's, then its own. So it sees its parent's
    properties, and an inherited formula reads the device's values.
    """

    name: str
    path: tuple[Id, ...]
    _parent: Self | None
    _layers: tuple[Layer, ...]
    _own: tuple[Layer, ...]
    _known: dict[Any, Any]

    def __init__(self, name: str, *layers: Layer) -> None:
        self._become(name, (), None, layers)

    def _become(
        self, name: str, path: tuple[Id, ...], parent: Self | None, own: Sequence[Layer]
    ) -> None:
        layers = (*(parent._inherited if parent else ()), *own)
        vars(self).update(name=name, path=path, _parent=parent, _layers=layers)
        vars(self).update(_own=tuple(own), _known={})

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a target is immutable, so `{name}` cannot be set")

    def __repr__(self) -> str:
        return f"<target {self.name}>"

    def has(self, feature: str) -> bool:
        """Whether it has "x86.avx2", or is an "x86". Without a machine, nothing is lacking."""
        return True

    def keys(self) -> list[str]:
        return sorted(key for key in self._stacks if self._stack(key))

    def __contains__(self, key: str) -> bool:
        return bool(self._stack(key))

    def _values(self) -> dict[str, Any]:
        return {key: self._value((key,)) for key in self.keys()}

    def get(self, *steps: Id) -> Any:
        """The value at a path of device ids and then keys. Raises KeyError."""
        node, rest = self._descend(steps)
        if not rest:
            return node
        if not node._stack(str(rest[0])):
            raise KeyError(node._no_such("key or device", rest[0], node.keys()))
        key: Key = (str(rest[0]),)
        while len(key) < len(rest) and isinstance(node._last(key), Mapping):
            if not node._settings(inner := (*key, str(rest[len(key)]))):
                hint = did_you_mean(inner[-1], node._inner_keys(key))
                message = f"`{'.'.join(key)}` has no `{inner[-1]}` in {node.name}"
                raise KeyError(message + hint)
            key = inner
        return node._within(key, rest[len(key) :])

    def device(self, *steps: Id) -> Self:
        """The device at a path, as a target of its own. Raises KeyError."""
        node = self
        for id in device_path(*steps):
            if (child := node._child(id)) is None:
                raise KeyError(node._no_such("device", id, []))
            node = child
        return node

    def devices(self) -> Iterator[tuple[str | range, Self]]:
        """Each child, with its name; or a run of numbers, with the first of them."""
        for ids in self._children.groups():
            child = self._child(ids if isinstance(ids, str) else ids.start)
            assert child is not None
            yield ids, child

    def _place_of(self, *key: str) -> Place:
        """Where the value of a key, or of a key within that map, was last set."""
        return self._settings(key)[-1].place

    @cached_property
    def _inherited(self) -> list[Layer]:
        """Without the devices, lest each of thousands go through all its siblings."""
        return [
            [e for e in layer if not isinstance(e, Device)] for layer in self._layers
        ]

    @cached_property
    def _children(self) -> Children:
        return Children(self._own)

    def _child(self, id: Id) -> Self | None:
        if (found := self._known.get((None, id))) is None:
            if not (layers := self._children.layers(id)):
                return None
            found = object.__new__(type(self))
            found._become(f"{self.name}/{id}", (*self.path, id), self, layers)
            self._known[None, id] = found
        child: Self = found
        return child

    def _descend(self, steps: Sequence[Id]) -> tuple[Self, Sequence[Id]]:
        """Goes down while the steps name devices. A last step is rather a key."""
        node, rest = self, list(steps)
        while rest and not (len(rest) == 1 and node._stack(str(rest[0]))):
            first, *more = device_path(rest[0])
            if (child := node._child(first)) is not None:
                node, rest = child, [*more, *rest[1:]]
            elif more and node._stack(str(first)):
                return node, [first, *more, *rest[1:]]
            else:
                break
        if rest and isinstance(rest[0], str) and not node._stack(rest[0]):
            head, *inner = rest[0].split(".")
            if node._stack(head):
                return node, [head, *inner, *rest[1:]]
        return node, rest

    def _no_such(self, what: str, id: Id, keys: Sequence[str]) -> str:
        children = list(map(spell, self._children.groups()))
        hint = "" if isinstance(id, int) else did_you_mean(id, [*keys, *children])
        if not hint and children and len(children) <= _MOST_LISTED:
            hint = f"; its devices are {', '.join(children)}"
        return f"the target {self.name} has no {what} `{id}`{hint}"

    def _within(self, key: Key, steps: Sequence[Id]) -> Any:
        value = self._value(key)
        if isinstance(value, Provider):
            return value.answer(self, *steps)
        for step in steps:
            if isinstance(value, Mapping) and str(step) in value:
                value = value[str(step)]
                continue
            index = device_path(step)[0]
            if not isinstance(value, tuple) or index not in range(len(value)):
                raise KeyError(f"`{'.'.join(key)}` has no `{step}` in {self.name}")
            value = value[int(index)]
        return value

    @cached_property
    def _stacks(self) -> dict[str, list[tuple[int, Setting]]]:
        """Each key's settings, earliest first, with the number of the layer."""
        stacks: dict[str, list[tuple[int, Setting]]] = {}
        for number, layer in enumerate(self._layers):
            own = [entry for entry in layer if isinstance(entry, Setting)]
            # Where a layer has upstream's key and ours, ours wins.
            for entry in (*(_as_ours(e) for e in own if e.key in keys.UPSTREAM), *own):
                stacks.setdefault(entry.key, []).append((number, entry))
        return stacks

    def _stack(self, key: str) -> list[Setting]:
        """The settings that count for a key."""
        return [setting for _, setting in self._stacks.get(key, ())]

    def _settings(self, key: Key) -> list[Setting]:
        if len(key) == 1:
            return self._stack(key[0])
        return [
            Setting(key[-1], entries[key[-1]], place)
            for entries, place in self._maps(key[:-1])
            if key[-1] in entries
        ]

    def _maps(self, key: Key) -> list[tuple[Mapping[str, Any], Place]]:
        """The maps that merge at a key, earliest first."""
        maps = []
        for setting in reversed(self._settings(key)):
            if not isinstance(value := self._evaluate(key, setting), Mapping):
                break
            maps.append((value, setting.place))
        return maps[::-1]

    def _inner_keys(self, key: Key) -> list[str]:
        return sorted({inner for entries, _ in self._maps(key) for inner in entries})

    def _last(self, key: Key) -> Any:
        return self._evaluate(key, self._settings(key)[-1])

    def _value(self, key: Key) -> Any:
        if key not in self._known:
            self._known[key] = self._combine(key, self._settings(key))
        return self._known[key]

    def _combine(self, key: Key, settings: Sequence[Setting]) -> Any:
        """The last setting, over as many earlier ones as it appends to or merges with."""
        *earlier, last = settings
        value = self._evaluate(key, last)
        if isinstance(value, Mapping):
            inner = {name: self._value((*key, name)) for name in self._inner_keys(key)}
            value = MappingProxyType(inner)
        elif earlier and last.appends:
            under = self._combine(key, earlier)
            kinds = keys.kind_of(under), keys.kind_of(value)
            if kinds[0] != kinds[1] or isinstance(value, bool | Provider):
                message = f"`{key[-1]}` is {kinds[0]}, so `+=` cannot add {kinds[1]}"
                raise error(message, last.place)
            value = under + value
        if complaint := keys.complaint(key, value):
            raise error(complaint, last.place)
        return value

    def _evaluate(self, key: Key, setting: Setting) -> Any:
        """One setting's own value. What a map holds is left as it is."""
        value = setting.value
        if isinstance(value, tuple | list):
            return tuple(self._item(key, setting._replace(value=v)) for v in value)
        if not callable(value):
            return value
        formula = (id(self), key, id(value))
        if formula not in self._known:
            chain = (*_OPEN.get(), formula)
            if formula in chain[:-1] or len(chain) > _LONGEST_CHAIN:
                raise _endless(chain, setting.place)
            try:
                with using(TARGET, self), using(_OPEN, chain):
                    result = value(Scope())
            except (Unknown, *UNDEFINED) as fault:
                cause = fault.args[0] if fault.args else type(fault).__name__
                message = f"`{'.'.join(key)}` has no value: {cause}"
                raise error(message, setting.place) from None
            self._known[formula] = self._evaluate(key, setting._replace(value=result))
        return self._known[formula]

    def _item(self, key: Key, setting: Setting) -> Any:
        """An item of a list, with all that it holds evaluated."""
        if not isinstance(value := self._evaluate(key, setting), Mapping):
            return value
        inner = {k: self._item(key, setting._replace(value=value[k])) for k in value}
        return MappingProxyType(dict(sorted(inner.items())))

    def _restated(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """What a file must say, to give this device its values under its parent's."""
        if (parent := self._parent) is None:
            return values
        inherited = set(parent.keys())
        changed = {
            key
            for key, value in values.items()
            if key not in inherited
            or keys.shown(value) != keys.shown(parent._value((key,)))
        }
        changed |= {keys.UPSTREAM[key][0] for key in changed & keys.UPSTREAM.keys()}
        return {key: value for key, value in values.items() if key in changed}

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _as_ours(upstream: Setting) -> Setting:
    key, *inner = keys.UPSTREAM[upstream.key]
    value = upstream.value
    # Upstream's own tests also give these as strings.
    if isinstance(value, str) and re.fullmatch("[0-9]{1,18}", value):
        value = int(value)
    return upstream._replace(key=key, value={inner[0]: value} if inner else value)


def _endless(chain: Sequence[tuple[int, Key, int]], place: Place) -> Error:
    if chain[-1] not in chain[:-1]:
        return error(f"formulas nest more than {_LONGEST_CHAIN} deep here", place)
    cycle = " -> ".join(".".join(key) for _, key, _ in chain[chain.index(chain[-1]) :])
    return error(f"these formulas depend on each other: {cycle}", place)


def target_value(key: str, *inner: Id) -> Any:
    """`target.key` in an expression. A device also sees the devices around it."""
    node = target = need(TARGET)
    while node._parent and not node._stack(key) and not node._child(key):
        node = node._parent
    try:
        return (node if node._child(key) else target).get(key, *inner)
    except KeyError as fault:
        raise Unknown(fault.args[0]) from None
