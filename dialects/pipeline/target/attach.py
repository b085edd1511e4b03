"""Writes a target onto a module, as attributes that stock MLIR reads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, IntegerType, StringAttr, i64
from xdsl.ir import Attribute, Operation

from odsgen.dialects import dlti
from odsgen.dialects.pipeline.ir.printer import print_module
from odsgen.dialects.pipeline.setup import Setup
from odsgen.dialects.pipeline.target import module_attributes as names
from odsgen.dialects.pipeline.target.target import Target
from odsgen.generated import llvm
from odsgen.generator.runtime.limits import room_to_recurse
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.canonical import (
    Node,
    canonical,
    plain,
    spelled_out,
)

# These have attributes of their own.
_NOT_IN_MAP = frozenset(
    ["triple", "cpu", "features", "data_layout", "endianness", "pointer_bits"]
)
_FLOATS = {16: builtin.f16, 32: builtin.f32, 64: builtin.f64, 80: builtin.f80, 128: builtin.f128}  # fmt: skip


def attach_target(module: Operation, setup: Setup) -> None:
    layout = module.attributes.get(names.LAYOUT)
    # With `--device`, the system that the module described is no longer the target.
    module.attributes.pop(names.SYSTEM, None)
    module.attributes |= target_attributes(setup.target, layout)


def as_module(target: Target) -> str:
    return print_module(builtin.ModuleOp([], target_attributes(target)))


def target_attributes(target: Target, layout: Any = None) -> dict[str, Attribute]:
    """Entries of the module's own `layout` stay, unless the target has the same key."""
    root = canonical(target)
    hidden = {"index_bits", *(_NOT_IN_MAP if target._machine else {"endianness"})}
    # What follows from the features is left to follow from them again.
    hidden.update(s.key for s in target._llvm_settings if target._stack(s.key)[-1] is s)
    root = root._replace(
        values={k: v for k, v in root.values.items() if k not in hidden}
    )
    entries = {str(key): (key, value) for key, value in _layout(target)}
    for entry in layout.entries if layout else ():
        if str(entry.key) not in ("index", '"dlti.endianness"'):
            entries[str(entry.key)] = entry.key, entry.value
    with room_to_recurse():
        attributes: dict[str, Attribute] = {
            names.LAYOUT: dlti.DlSpecAttr.of(entries.values()),
            names.MAP: dlti.MapAttr.of(_properties(root)),
        }
        if devices := _devices(root):
            attributes[names.SYSTEM] = dlti.TargetSystemSpecAttr.of(devices)
    return attributes | _machine(target)


def _machine(target: Target) -> dict[str, Attribute]:
    if (machine := target._machine) is None:
        return {}
    switches = tuple(filter(None, machine.features.split(",")))
    return {
        "llvm.data_layout": StringAttr(target.get("data_layout")),
        names.LLVM_TARGET: llvm.TargetAttr(
            machine.triple, machine.cpu, llvm.TargetFeaturesAttr(switches)
        ),
        names.LLVM_TRIPLE: StringAttr(machine.triple),
    }


def _layout(target: Target) -> Iterator[tuple[Attribute, Attribute]]:
    yield builtin.IndexType(), IntegerAttr(target.get("index_bits"), i64)
    if "endianness" in target:
        yield StringAttr("dlti.endianness"), StringAttr(target.get("endianness"))
    if target._machine is None:
        return
    for part in target.get("data_layout").split("-"):
        if not (found := re.fullmatch(r"([pif])(\d*)((?::\d+)+)", part)):
            continue
        number, sizes = int(found[2] or 0), list(map(int, found[3][1:].split(":")))
        if found[1] == "p":
            size, abi, *rest = sizes
            pointer = llvm.DIALECT.literal(
                f"!llvm.ptr<{number}>" if number else "!llvm.ptr"
            )
            yield pointer, _dense([size, abi, *rest, *[abi, size][len(rest) :]])
        else:
            type = IntegerType(number) if found[1] == "i" else _FLOATS[number]
            yield type, _dense([sizes[0], sizes[-1]])


def _dense(numbers: list[int]) -> Attribute:
    type = builtin.VectorType(i64, [len(numbers)])
    return builtin.DenseIntOrFPElementsAttr.from_list(type, numbers)


def _properties(node: Node) -> list[tuple[str, Attribute]]:
    values = plain(dict(sorted(node.values.items())))
    if costs := {name: found for name, found in plain(node.costs).items() if found}:
        values[keys.COSTS] = costs
    return [(key, _attribute(value)) for key, value in values.items()]


def _devices(node: Node) -> list[tuple[str, Attribute]]:
    return [(id, _device(child)) for id, child in spelled_out(node)]


def _device(node: Node) -> Attribute:
    entries, devices = _properties(node), _devices(node)
    # MLIR refuses an empty device, and a child that is named like a property.
    if dict(entries).keys() & dict(devices).keys() or not (entries or devices):
        devices = [(keys.DEVICES, dlti.MapAttr.of(devices))]
    return dlti.TargetDeviceSpecAttr.of([*entries, *devices])


def _attribute(value: Any) -> Attribute:
    if isinstance(value, bool):
        return IntegerAttr.from_bool(value)
    if isinstance(value, int):
        return IntegerAttr(value, 64 * (value.bit_length() // 64 + 1))
    if isinstance(value, float):
        return builtin.FloatAttr(value, builtin.f64)
    if isinstance(value, Mapping):
        return dlti.MapAttr.of((key, _attribute(item)) for key, item in value.items())
    if isinstance(value, list):
        return ArrayAttr(map(_attribute, value))
    return StringAttr(value)
