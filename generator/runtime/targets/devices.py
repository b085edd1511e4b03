"""Device ids, and which layers describe each child of a device."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from odsgen.generator.runtime.targets.entries import Device, Layer

Id = str | int

_NUMBER = r"0[xX][0-9a-fA-F][0-9a-fA-F_]{0,99}|0[bB][01][01_]{0,399}|0[oO][0-7][0-7_]{0,199}|[0-9][0-9_]{0,99}"
_number = re.compile(_NUMBER).fullmatch
_span = re.compile(rf"({_NUMBER})\.\.({_NUMBER})").fullmatch
_indexed = re.compile(r"([^\[\]]+)((?:\[[^\[\]]+\])+)").fullmatch


def device_id(text: Id) -> Id:
    """A number, however it is written; anything else is a name."""
    if not isinstance(text, str) or not _number(text):
        return text
    digits = text.replace("_", "")
    return int(digits, 10 if digits.isdigit() else 0)


def device_path(*steps: Id) -> tuple[Id, ...]:
    """`"IPU[0][1]"`, `"IPU/0/1"` and `"IPU", 0, 1` are the same path."""
    path: list[Id] = []
    for step in steps:
        for part in step.split("/") if isinstance(step, str) else [step]:
            if isinstance(part, str) and (match := _indexed(part)):
                path += map(device_id, [match[1], *match[2][1:-1].split("][")])
            else:
                path.append(device_id(part))
    return tuple(path)


def ids_of(id: Id) -> str | range:
    """A name, or the numbers that `3` or `0..7` stands for."""
    if isinstance(id, int):
        return range(id, id + 1)
    if match := _span(id):
        return range(int(device_id(match[1])), int(device_id(match[2])) + 1)
    return id


def is_id(text: str) -> bool:
    return all(ids_of(step) for step in device_path(text))


def spell(ids: str | range) -> str:
    if isinstance(ids, str):
        return ids
    return str(ids[0]) if ids[0] == ids[-1] else f"{ids[0]}..{ids[-1]}"


def duplicate_ids(devices: Iterable[Device]) -> Iterator[tuple[Device, Device]]:
    """Each device of one block that repeats an id, after the one that has it too."""
    named: dict[tuple[Id, ...], Device] = {}
    numbered: dict[tuple[Id, ...], list[tuple[int, int, int, Device]]] = {}
    for order, device in enumerate(devices):
        *above, last = path = device_path(device.id)
        if not isinstance(ids := ids_of(last), str):
            span = (ids.start, order, ids.stop, device)
            numbered.setdefault(tuple(above), []).append(span)
        elif named.setdefault(path, device) is not device:
            yield named[path], device
    for spans in numbered.values():
        furthest, *others = sorted(spans, key=lambda span: span[:2])
        for span in others:
            if span[0] < furthest[2]:
                first, second = sorted([furthest, span], key=lambda span: span[1])
                yield first[3], second[3]
            furthest = max(furthest, span, key=lambda span: span[2])


class _Copies(Device):
    """The numbered children that `device id[copies]` makes."""


class _Claim(NamedTuple):
    order: int
    layers: list[Layer]


class Children:
    """The devices directly under one device. A run of numbers is never spelled out."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        self._single: dict[Id, list[_Claim]] = {}
        self._runs: list[tuple[range, _Claim]] = []
        devices = (e for layer in layers for e in layer if isinstance(e, Device))
        copies = 0
        for order, device in enumerate(devices):
            first, *rest = device_path(device.id)
            if rest:
                inner = device._replace(id="/".join(map(str, rest)))
                claim = _Claim(order, [[inner]])
            else:
                claim = _Claim(order, _layers_of(device))
            ids = ids_of(first)
            if isinstance(device, _Copies) and isinstance(ids, range):
                self._drop(range(ids.stop, copies))
                copies = ids.stop
            if isinstance(ids, range) and isinstance(first, str):
                self._runs += [(ids, claim)] if ids else []
            else:
                self._single.setdefault(first, []).append(claim)

    def _drop(self, gone: range) -> None:
        """A later layer with fewer copies takes the others away."""
        if not gone:
            return
        self._single = {
            id: claims
            for id, claims in self._single.items()
            if isinstance(id, str) or id not in gone
        }
        self._runs = [
            (part, claim)
            for ids, claim in self._runs
            for part in (
                range(ids.start, min(ids.stop, gone.start)),
                range(max(ids.start, gone.stop), ids.stop),
            )
            if part
        ]

    @cached_property
    def _edges(self) -> list[int]:
        """The numbers at which other claims may begin to hold."""
        numbers = [id for id in self._single if isinstance(id, int)]
        edges = {edge for id in numbers for edge in (id, id + 1)}
        edges.update(edge for ids, _ in self._runs for edge in (ids.start, ids.stop))
        return sorted(edges)

    @cached_property
    def _runs_by_edges_passed(self) -> dict[int, list[_Claim]]:
        claims: dict[int, list[_Claim]] = {}
        for ids, claim in self._runs:
            ends = (bisect_right(self._edges, end) for end in (ids.start, ids.stop))
            for passed in range(*ends):
                claims.setdefault(passed, []).append(claim)
        return claims

    def layers(self, id: Id) -> list[Layer]:
        """Empty where there is no such child."""
        claims = list(self._single.get(id, ()))
        if isinstance(id, int):
            claims += self._runs_by_edges_passed.get(bisect_right(self._edges, id), ())
        claims.sort(key=lambda claim: claim.order)
        return [layer for claim in claims for layer in claim.layers]

    def groups(self) -> list[str | range]:
        """Each name, then each run of numbers that the same layers describe."""
        runs = [range(*pair) for pair in pairwise(self._edges)]
        names = sorted(id for id in self._single if isinstance(id, str))
        return [*names, *(ids for ids in runs if self.layers(ids.start))]


def _layers_of(device: Device) -> list[Layer]:
    layers = [*(device.base().layers() if device.base else ()), device.entries]
    if device.copies is None:
        return layers
    # The copies see what their group sets, so one override of the group reaches all.
    return [
        [
            *(entry for entry in layer if not isinstance(entry, Device)),
            _Copies(
                f"0..{device.copies - 1}",
                [entry for entry in layer if isinstance(entry, Device)],
                device.place,
            ),
        ]
        for layer in layers
    ]
