"""Finds the new keys of a target that were probably meant to be known ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from odsgen.generator.runtime.support.diagnostics import Diagnostic
from odsgen.generator.runtime.support.spelling import SHORT, is_near
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.entries import Costs, Device, Layer

Key = tuple[str, ...]

_MOST_COMPARISONS = 50_000
_OWN: dict[Key, str] = {
    **{key: rule.kind for key, rule in keys.RULES.items()},
    **{(name,): "a number" for name in keys.UPSTREAM},
    (keys.DEVICES,): "a map",
    (keys.COSTS,): "a map",
}


def near_misses(layer: Layer, beneath: Iterable[Layer] = ()) -> list[Diagnostic]:
    """A key that odsgen reads, or that any device has in a layer beneath, is known."""
    if not layer:
        return []
    known = {key: kind for under in beneath for key, kind, _ in _keys(under)} | _OWN
    spelled = set(map(".".join, known))
    new = [
        (key, kind, place)
        for key, kind, place in _keys(layer)
        if key not in known and (len(key) == 1 or key[:-1] in known)
    ]
    candidates = known if len(new) * len(known) <= _MOST_COMPARISONS else _OWN
    warnings = []
    for key, kind, place in new:
        name = ".".join(key)
        if name in spelled:
            message = f"`{name}` is one new key here; write it as a map within a map"
        elif meant := _meant(key, kind, candidates):
            message = f"`{name}` is a new key; did you mean `{'.'.join(meant)}`?"
        else:
            continue
        warnings.append(Diagnostic(message, place, severity="warning"))
    return list(dict.fromkeys(warnings))


def _meant(key: Key, kind: str, known: Mapping[Key, str]) -> Key | None:
    for other, other_kind in known.items():
        if other[: len(key) - 1] != key[:-1] or len(other) < len(key):
            continue
        # A table of ops has many names that are alike.
        if "." in other[-1] and other not in _OWN:
            continue
        name = ".".join(other[len(key) - 1 :])
        # `cpus = 4` is no slip for `cpu`.
        is_alike = kind in (other_kind, "opaque") or len(name) > SHORT or key[:-1]
        if is_alike and is_near(key[-1], name):
            return other
    return None


def _keys(layer: Layer) -> Iterator[tuple[Key, str, Any]]:
    """Of every device, with the kind of each value and its place."""
    pending = list(layer)
    for entry in pending:
        if isinstance(entry, Device):
            pending += entry.entries
            for inherited in entry.base().layers() if entry.base else ():
                pending += inherited
        elif isinstance(entry, Costs):
            yield (keys.COSTS, entry.model), "a map", entry.place
            for cost in entry.entries:
                if "." not in cost.key:
                    yield (keys.COSTS, entry.model, cost.key), "a number", cost.place
        else:
            for key, value in keys.leaves((entry.key,), entry.value):
                yield from ((key[:n], "a map", entry.place) for n in range(1, len(key)))
                yield key, keys.kind_of(value), entry.place
