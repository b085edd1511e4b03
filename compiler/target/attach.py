"""Writes a target onto a module, as attributes that stock MLIR reads."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, i64
from xdsl.ir import Attribute, Operation

from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.target import module_attributes as names
from odsgen.compiler.target.layouts import ENDIANNESS, Layout
from odsgen.compiler.target.machine_description import fact
from odsgen.compiler.target.target import Target
from odsgen.dialects import dlti
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.canonical import (
    Node,
    canonical,
    plain,
    spelled_out,
)
from odsgen.generator.runtime.targets.triples import back_end_of

# These have attributes of their own.
_NOT_IN_MAP = frozenset(
    ["triple", "cpu", "features", "data_layout", "endianness", "pointer_bits"]
)


def attach_target(module: Operation, env: PassEnvironment) -> None:
    if module.parent is not None:
        return
    layout = _own_layout(module, env.target)
    # With `--device`, the system that the module described is no longer the target.
    module.attributes.pop(names.name_of(names.SYSTEM, module), None)
    module.attributes |= target_attributes(env.target, layout)


def attach_machine(module: Operation, target: Target) -> None:
    """What stock tools need to compile lowered code as we do."""
    if (machine := target._machine) is None:
        return
    layout = _own_layout(module, target)
    # An inner module would inherit it, and MLIR 22 crashes where both have one.
    if module.parent is None and not names.inner_modules(module):
        module.attributes[names.LAYOUT] = _layout(target, layout)
    elif layout is not None:
        module.attributes[names.LAYOUT] = layout
    module.attributes |= _machine(target)
    # `mlir-translate` drops `llvm.target`, so each function must say it too.
    implicit = back_end_of(machine.triple).implicit_cpus
    features = features_attribute(machine)
    names_cpu = not any(fnmatchcase(machine.cpu, glob) for glob in implicit)
    for function in _functions(module):
        # A function's own CPU or features take the place of the target's, as in LLVM.
        passed = str(function.passthrough)
        if names_cpu and "target-cpu" not in passed:
            function.target_cpu = function.target_cpu or machine.cpu
        if machine.features and "target-features" not in passed:
            function.target_features = function.target_features or features
    if abi := fact(target, "target_abi"):
        _state_abi(module, abi)


def detach_machine(module: Operation) -> None:
    """A function that only repeats its module's CPU and features follows later sources too."""
    target: Any = module.attributes.get(names.LLVM_TARGET)
    for function in _functions(module) if target else ():
        if function.target_cpu == target.chip:
            function.target_cpu = None
        if function.target_features == target.features:
            function.target_features = None


def _functions(module: Operation) -> list[llvm.FuncOp]:
    ops = walk(module)
    return [op for op in ops if isinstance(op, llvm.FuncOp) and op.body.first_block]


def features_attribute(machine: Machine) -> llvm.TargetFeaturesAttr:
    return llvm.TargetFeaturesAttr(tuple(filter(None, machine.features.split(","))))


def _state_abi(module: Operation, abi: str) -> None:
    block, key = module.regions[0].block, "target-abi"
    stated = [op.flags for op in block.ops if isinstance(op, llvm.ModuleFlagsOp)]
    if all(flag.key != key for flags in stated for flag in flags):
        flag = llvm.MlirModuleFlagAttr(llvm.FlagMerge.error, key, StringAttr(abi))
        block.add_op(op := llvm.ModuleFlagsOp([flag]))
        op.location = module.location


def _own_layout(module: Operation, target: Target) -> Any:
    """Takes it off the module. None where the target has set it aside."""
    holds = layout_holds(module, target)
    layout = module.attributes.pop(names.name_of(names.LAYOUT, module), None)
    return layout if holds else None


def layout_holds(module: Operation, target: Target) -> bool:
    """False where a later source changed the triple. Raises where LLVM's layout differs."""
    if (machine := target._machine) is None:
        return True
    attributes: dict[str, Any] = module.attributes
    stated = [getattr(attributes.get(names.LLVM_TARGET), "triple", "")]
    stated.append(getattr(attributes.get(names.LLVM_TRIPLE), "data", ""))
    architectures = {Machine(triple).architecture for triple in stated if triple}
    if len(architectures) > 1:
        message = f"`{names.LLVM_TARGET}` names {stated[0]}, but this is {stated[1]}"
        raise error(message, names.place_within(module, names.LLVM_TRIPLE))
    if architectures and machine.triple not in stated:
        return False
    layouts = {}
    if spec := attributes.get(name := names.name_of(names.LAYOUT, module)):
        layouts[name] = Layout.of_spec(spec)
    if text := getattr(attributes.get(names.LLVM_LAYOUT), "data", ""):
        layouts[names.LLVM_LAYOUT] = Layout.of_string(text)
    real = Layout.of_string(target.get("data_layout"))
    for name, layout in layouts.items():
        if name != names.LLVM_LAYOUT and layout.is_default:
            continue
        for subject, what, own, other in layout.differences(real):
            message = f"`{name}` gives {what} as {own}, but LLVM compiles for {machine.triple} with {other}"
            texts = [name] if name == names.LLVM_LAYOUT else [name, subject]
            raise error(message, names.place_within(module, *texts))
    return True


def as_module(target: Target) -> str:
    return print_module(builtin.ModuleOp([], target_attributes(target)))


def target_attributes(target: Target, layout: Any = None) -> dict[str, Attribute]:
    root = canonical(target)
    hidden = {"index_bits", *(_NOT_IN_MAP if target._machine else {"endianness"})}
    # What follows from the features is left to follow from them again.
    hidden.update(s.key for s in target._llvm_settings if target._stack(s.key)[-1] is s)
    shown = {key: value for key, value in root.values.items() if key not in hidden}
    root = root._replace(values=shown)
    with room_to_recurse():
        attributes: dict[str, Attribute] = {
            names.LAYOUT: _layout(target, layout),
            names.MAP: dlti.MapAttr.of(_properties(root)),
        }
        if devices := _devices(root):
            attributes[names.SYSTEM] = dlti.TargetSystemSpecAttr.of(devices)
    return attributes | _machine(target)


def _machine(target: Target) -> dict[str, Attribute]:
    if (machine := target._machine) is None:
        return {}
    features = features_attribute(machine)
    return {
        names.LLVM_LAYOUT: StringAttr(target.get("data_layout")),
        names.LLVM_TARGET: llvm.TargetAttr(machine.triple, machine.cpu, features),
        names.LLVM_TRIPLE: StringAttr(machine.triple),
    }


def _layout(target: Target, own: Any) -> Attribute:
    """Entries of the module's `own` layout stay, unless the target has the same key."""
    index = IntegerAttr(target.get("index_bits"), i64)
    entries: dict[Attribute, Attribute] = {builtin.IndexType(): index}
    if "endianness" in target:
        entries[ENDIANNESS] = StringAttr(target.get("endianness"))
    if target._machine is not None:
        entries.update(Layout.of_string(target.get("data_layout")).entries())
    for entry in own.entries if own else ():
        entries.setdefault(entry.key, entry.value)
    return dlti.DlSpecAttr.of(entries.items())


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
