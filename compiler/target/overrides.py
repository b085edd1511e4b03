"""`--set`, and the check that a later source keeps each value's kind."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from odsgen.compiler.target.data import fields_of, layer_of, nested
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Place,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.targets import (
    Description,
    Device,
    Layer,
    Provider,
    Setting,
    keys,
)
from odsgen.generator.runtime.targets.costs import cost_model
from odsgen.generator.runtime.targets.devices import Id, device_path, ids_of


class Typed(NamedTuple):
    """A value from the command line. The value that it replaces tells how to read it."""

    text: str


class Override(NamedTuple):
    """One value, by a path such as `GPU/A100/3/cache.L1`."""

    path: str
    value: Any
    place: Place
    appends: bool = False


def parse_override(text: str) -> Override:
    """From what follows `--set`."""
    path, equals, value = text.partition("=")
    key = path.removesuffix("+").strip()
    if not equals or not key:
        raise error("expected KEY=VALUE", f"--set {text}")
    return Override(key, Typed(value.strip()), f"--set {text}", path.endswith("+"))


def split_features(features: str | Sequence[str]) -> tuple[str, ...]:
    texts = [features] if isinstance(features, str) else features
    return tuple(word for text in texts for word in re.split(r"[\s,]+", text) if word)


def at_device(path: Sequence[Id], layer: Layer) -> Layer:
    return [Device("/".join(map(str, path)), layer)] if path and layer else layer


def override_layer(
    under: Description, override: Override, device: Sequence[Id]
) -> Layer:
    """A key that is given without a path is the chosen device's."""
    above, slash, name = override.path.rpartition("/")
    path = device_path(*filter(None, above.split("/"))) if slash else tuple(device)
    place, value = override.place, override.value
    node = _device(under, path, place)
    key = _split_key(node, name)
    if isinstance(value, Typed):
        value = _read(value.text, key, _current(node, key))
        for leaf in keys.leaves(key, value):
            _check_exists(node, leaf[0], place)
    layer = layer_of(fields_of({key[0]: nested(key, value)}, place))
    if override.appends:
        if len(key) > 1 or isinstance(value, Mapping):
            raise error("`+=` adds to a property, not to a map or its keys", place)
        layer = [e._replace(appends=True) for e in layer if isinstance(e, Setting)]
    if faults := list(kind_faults(node, layer)):
        raise Error(*faults)
    return at_device(path, layer)


def _device(root: Description, path: Sequence[Id], place: Place) -> Description:
    """A run such as `0..3` must exist at both ends."""
    node = root
    try:
        for step in path:
            ids = ids_of(step)
            if isinstance(ids, str) or not ids:
                node = node.device(step)
            else:
                node.device(ids[-1])
                node = node.device(ids[0])
    except KeyError as fault:
        raise error(fault.args[0], place) from None
    return node


def _split_key(node: Description, name: str) -> tuple[str, ...]:
    """`.` leads into a map, unless it is part of a key that is there."""
    if name in keys.UPSTREAM:
        return (name,)
    parts = name.split(".")
    if parts[0] == keys.COSTS and len(parts) > 2:
        return (*parts[:2], ".".join(parts[2:]))
    key: tuple[str, ...] = ()
    while parts:
        joined = (".".join(parts[:n]) for n in range(len(parts), 0, -1))
        step = next((s for s in joined if node._settings((*key, s))), parts[0])
        key, parts = (*key, step), parts[step.count(".") + 1 :]
    return key


def _current(node: Description, key: tuple[str, ...]) -> Any:
    """None where there is none, or where the override is what mends it."""
    with suppress(Error):
        if node._settings(key):
            return node._last(key)
    return None


def _read(text: str, key: tuple[str, ...], current: Any) -> Any:
    rule = keys.RULES.get(key)
    kind = rule.kind if rule else keys.kind_of(current)
    if kind == "a string" and not text.startswith('"'):
        return text
    if kind == "a list" and not text.startswith("["):
        return [_scalar(item) for item in split_features(text)]
    return _scalar(text)


def _scalar(text: str) -> Any:
    for read in (json.loads, lambda text: int(text, 0), int, float):
        with suppress(ValueError, RecursionError):
            return read(text)
    return text


def _check_exists(node: Description, key: tuple[str, ...], place: Place) -> None:
    if ".".join(key) in keys.UPSTREAM:
        return
    if key[0] == keys.COSTS and len(key) > 1:
        try:
            cost_model(node, key[1])
        except Error as fault:
            raise error(fault.diagnostics[0].message, place) from None
        return
    for depth, step in enumerate(key):
        if not node._settings(key[: depth + 1]):
            known = node._inner_keys(key[:depth]) if depth else node.keys()
            owner = f"`{'.'.join(key[:depth])}`" if depth else f"the target {node.name}"
            advice = Note("new keys are added in .ods or with --config")
            message = f"{owner} has no key `{step}`{did_you_mean(step, known)}"
            raise error(message, place, advice)


def kind_faults(under: Description, layer: Layer) -> Iterator[Diagnostic]:
    """Where the layer would put a string in a number's place, or the like."""
    for entry in layer:
        if isinstance(entry, Device):
            with suppress(Error):
                inner = _device(under, device_path(entry.id), None)
                yield from kind_faults(inner, entry.entries)
        elif isinstance(entry, Setting):
            key: tuple[str, ...] = (entry.key,)
            value = entry.value
            while (current := _current(under, key)) is not None:
                was, kind = keys.kind_of(current), keys.kind_of(value)
                is_provided = isinstance(current, Provider) or isinstance(
                    value, Provider
                )
                if was != kind and not is_provided:
                    message = f"`{'.'.join(key)}` is {was}, so it cannot be {keys.shown(value)}"
                    note = Note("it is set here", under._place_of(*key))
                    yield Diagnostic(message, entry.place, (note,))
                if was != kind or not isinstance(value, Mapping) or not value:
                    break
                ((name, value),) = value.items()
                key = (*key, name)
