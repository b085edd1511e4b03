"""Turns nested data, as JSON, DLTI and Python give it, into a layer of a target."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note, Place
from odsgen.generator.runtime.targets import (
    Costs,
    Device,
    Layer,
    Provider,
    Setting,
    keys,
)
from odsgen.generator.runtime.targets.canonical import BASE
from odsgen.generator.runtime.targets.devices import duplicate_ids, is_id


class Field(NamedTuple):
    """One member of an object. The value of an inner object is a `Fields`."""

    key: str
    value: Any
    place: Place


class Fields(list[Field]):
    """An object, in which a key may have been repeated."""


def fields_of(mapping: Mapping[Any, Any], place: Place) -> Fields:
    """From Python, where whatever can be called is a provider."""
    return Fields(
        Field(str(k), _of(value, place), place) for k, value in mapping.items()
    )


def _of(value: Any, place: Place) -> Any:
    if isinstance(value, Mapping):
        return fields_of(value, place)
    if isinstance(value, tuple | list):
        return tuple(_of(item, place) for item in value)
    return Provider(value) if callable(value) else value


def layer_of(fields: Fields) -> Layer:
    """Raises with every fault."""
    reader = _Reader()
    layer = reader.layer(fields)
    if reader.faults:
        raise Error(*reader.faults)
    return layer


def nested(path: tuple[str, ...], value: Any) -> Any:
    """The value that the first key of the path needs, to set only the last."""
    return reduce(lambda inner, key: {key: inner}, reversed(path[1:]), value)


def only_switches(key: str, value: Any) -> bool:
    """A list of features that all have a sign adds to the earlier ones."""
    is_list = key == "features" and isinstance(value, tuple) and bool(value)
    return is_list and all(str(item).startswith(("+", "-")) for item in value)


class _Reader:
    def __init__(self) -> None:
        self.faults: list[Diagnostic] = []

    def layer(self, fields: Fields) -> Layer:
        entries: list[Setting | Device | Costs] = []
        for field in self._unique(fields):
            if field.key == keys.DEVICES:
                entries += self._devices(field)
            elif field.key == keys.COSTS:
                entries += map(self._costs, self._unique(self._object(field)))
            else:
                entries += self._settings((field.key,), field)
        return entries

    def _fault(self, message: str, place: Place, *notes: Note) -> None:
        self.faults.append(Diagnostic(message, place, notes))

    def _unique(self, fields: Fields) -> list[Field]:
        first: dict[str, Field] = {}
        for field in fields:
            if not field.key:
                self._fault("a key cannot be empty", field.place)
            elif (other := first.setdefault(field.key, field)) is not field:
                note = Note("the first is here", other.place)
                self._fault(f"duplicate key `{field.key}`", field.place, note)
        return list(first.values())

    def _object(self, field: Field) -> Fields:
        if isinstance(field.value, Fields):
            return field.value
        found = keys.shown(self._plain(field.value, field))
        self._fault(f"`{field.key}` must be a map, not {found}", field.place)
        return Fields()

    def _plain(self, value: Any, field: Field) -> Any:
        if isinstance(value, Fields):
            return {f.key: self._plain(f.value, f) for f in self._unique(value)}
        if isinstance(value, tuple):
            return tuple(self._plain(item, field) for item in value)
        if not isinstance(value, str | int | float | Provider):
            kinds = "a number, a string, true or false, a list or a map"
            message = f"`{field.key}` must be {kinds}, not {keys.shown(value)}"
            self._fault(message, field.place)
        return value

    def _settings(self, path: tuple[str, ...], field: Field) -> Iterator[Setting]:
        """One for each value in a map, so that each keeps its own place."""
        known = len(self.faults)
        if path == ("cache",) and isinstance(field.value, Fields):
            field = field._replace(value=_cache_sizes(field.value))
        is_map = isinstance(field.value, Fields)
        value = {} if is_map else self._plain(field.value, field)
        # JSON has one kind of number, and some writers give every one a point.
        if path in keys.RULES and isinstance(value, float) and value.is_integer():
            value = int(value)
        is_checkable = len(self.faults) == known and not isinstance(value, Provider)
        if is_checkable and (complaint := keys.complaint(path, value)):
            self._fault(complaint, field.place)
        elif is_map and field.value:
            for inner in self._unique(field.value):
                yield from self._settings((*path, inner.key), inner)
        else:
            appends = only_switches(".".join(path), value)
            yield Setting(path[0], nested(path, value), field.place, appends)

    def _devices(self, field: Field) -> list[Device]:
        devices = []
        for inner in self._object(field):
            if not is_id(inner.key):
                self._fault(f"`{inner.key}` names no device", inner.place)
                continue
            layer = self.layer(self._object(inner))
            devices.append(Device(inner.key, layer, inner.place))
        for first, second in duplicate_ids(devices):
            note = Note(f"`{first.id}` is here", first.place)
            self._fault(f"duplicate device id `{second.id}`", second.place, note)
        return devices

    def _costs(self, model: Field) -> Costs:
        entries, base = [], None
        for key, value, place in self._unique(self._object(model)):
            if key == BASE and isinstance(value, str):
                base = value
            elif isinstance(value, Provider) or (keys.is_number(value) and value >= 0):
                entries.append(Setting(key, value, place))
            else:
                found = "a map" if isinstance(value, Fields) else keys.shown(value)
                message = f"the cost of `{key}` must be a number, zero or more"
                self._fault(f"{message}, not {found}", place)
        return Costs(model.key, entries, model.place, base)


def _cache_sizes(caches: Fields) -> Fields:
    """Upstream nests them: `L1 = {size_in_bytes = 1024}`, and perhaps `L1d` in its place."""
    sizes = {
        cache.key: inner._replace(key=cache.key)
        for cache in caches
        if isinstance(cache.value, Fields)
        for inner in cache.value
        if inner.key == "size_in_bytes"
    }
    found = Fields(
        sizes.get(cache.key, cache) if ("cache", cache.key) in keys.RULES else cache
        for cache in caches
    )
    if "L1d" in sizes and all(cache.key != "L1" for cache in caches):
        found.append(sizes["L1d"]._replace(key="L1"))
    return found
