"""Reads what a module's DLTI and LLVM attributes say of its target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    DictionaryAttr,
    FloatAttr,
    IndexType,
    IntAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    UnitAttr,
    i1,
)
from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.target.data import Field, Fields, layer_of
from odsgen.compiler.target.machine_description import StatedTriple
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Place,
    Span,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.spelling import is_near
from odsgen.generator.runtime.targets import Layer, Setting, keys
from odsgen.generator.runtime.targets.triples import first_word, spellings
from odsgen.generator.runtime.types import type_sets

LAYOUT = "dlti.dl_spec"
SYSTEM = "dlti.target_system_spec"
DEVICE = "dlti.target_device_spec"
MAP = "dlti.map"
LLVM_TARGET = "llvm.target"
LLVM_TRIPLE = "llvm.target_triple"
LLVM_LAYOUT = "llvm.data_layout"
_NAMES = (LAYOUT, SYSTEM, MAP, LLVM_TARGET, LLVM_TRIPLE, LLVM_LAYOUT)
_MODULES = ("builtin.module", "gpu.module")


class _Places:
    """Attributes keep no locations, so their keys are looked for in the module's text."""

    def __init__(self, module: Place) -> None:
        self.module = module
        self._reached = module.start if isinstance(module, Span) else 0

    def within(self, attribute: str) -> _Places:
        found = _Places(self.module)
        found.next(f"#{attribute}<")
        return found

    def at(self, text: str) -> Place:
        return _Places(self.module).next(text)

    def next(self, text: str) -> Place:
        if not isinstance(self.module, Span):
            return self.module
        if (start := self.module.source.text.find(text, self._reached)) < 0:
            return self.module
        self._reached = start + len(text)
        return Span(self.module.source, start, self._reached)


class Stated(NamedTuple):
    """What a module says of the system, and what it says of data."""

    system: Layer = ()
    layout: Layer = ()
    warnings: tuple[Diagnostic, ...] = ()


def describes_target(op: Operation) -> bool:
    return op_name(op) in _MODULES and any(
        name.startswith("dlti.") or _meant(name) or value.name in (LAYOUT, SYSTEM)
        for name, value in op.attributes.items()
    )


def inner_modules(module: Operation) -> list[Operation]:
    """Those that say something of their target, outermost first."""
    return [op for op in walk(module)[1:] if op.regions and describes_target(op)]


def name_of(kind: str, module: Operation) -> str:
    """As in MLIR, a layout or a system counts under whatever name it is attached."""
    names = [name for name, value in module.attributes.items() if value.name == kind]
    if len(names) > 1:
        message = f"the module has two #{kind}: `{names[0]}` and `{names[1]}`"
        raise error(message, place_within(module, names[1]))
    return names[0] if names else kind


def place_within(module: Operation, *texts: str) -> Place:
    """Of the last text, each being looked for after the one before."""
    place = _Places(place_of(module))
    return [place.next(text) for text in texts][-1]


def read_module(module: Operation) -> Stated:
    if not describes_target(module):
        return Stated()
    attributes, place = module.attributes, _Places(place_of(module))
    _check_names(attributes, place)
    fields, layout = Fields(), Fields()
    if MAP in attributes:
        fields += _fields(attributes[MAP], place.within(MAP))
    if spec := attributes.get(name_of(SYSTEM, module)):
        fields += _fields(spec, place.within(SYSTEM))
    if spec := attributes.get(name_of(LAYOUT, module)):
        layout += _layout(spec, place.within(LAYOUT))
    machine = {field.key: field for field in _machine(attributes, place)}
    own = [field for field in fields if field.key not in machine]
    system = list(layer_of(Fields([*own, *machine.values()])))
    for at, entry in enumerate(system):
        if isinstance(entry, Setting) and entry.key in machine:
            kind = StatedTriple if entry.key == "triple" else Setting
            # As in MLIR, the list of features is all that differs from the chip.
            system[at] = kind(entry.key, entry.value, entry.place)
    if "triple" in machine and "features" not in machine:
        system += _abi_features(module)
    warnings = []
    for name, meant, where in _near_misses(attributes, layout, machine, place):
        message = f"`{name}` has no effect; did you mean `{meant}`?"
        warnings.append(Diagnostic(message, where, severity="warning"))
    return Stated(system, layer_of(layout), tuple(warnings))


def _abi_features(module: Operation) -> Iterator[Setting]:
    """A RISC-V ABI that passes floats in registers needs the feature that has them."""
    for op in module.regions[0].ops:
        for flag in getattr(op, "flags", ()) if op.name == "llvm.module_flags" else ():
            abi = getattr(flag.value, "data", "") if flag.key == "target-abi" else ""
            if abi in ("ilp32f", "ilp32d", "lp64f", "lp64d"):
                yield Setting("features", (f"+{abi[-1]}",), place_of(op), appends=True)


def _check_names(attributes: dict[str, Attribute], place: _Places) -> None:
    for name, value in attributes.items():
        if name.startswith("dlti.") and name not in _NAMES:
            message = f"DLTI has no attribute `{name}`{did_you_mean(name, _NAMES)}"
            raise error(message, place.at(name))
        if name in (LLVM_TRIPLE, LLVM_LAYOUT):
            if not isinstance(value, StringAttr):
                raise error(f"`{name}` must be a string", place.at(name))
        elif name in _NAMES and value.name != name:
            raise error(f"`{name}` must be a #{name} attribute", place.at(name))


def _meant(name: str) -> str | None:
    if name in _NAMES:
        return name
    near = (known for known in _NAMES if is_near(name, known))
    return LLVM_TRIPLE if name == "llvm.triple" else next(near, None)


def _near_misses(
    attributes: dict[str, Attribute],
    layout: Fields,
    machine: dict[str, Field],
    place: _Places,
) -> Iterator[tuple[str, str, Place]]:
    for name, value in attributes.items():
        meant = _meant(name)
        if meant and meant != name and value.name not in (LAYOUT, SYSTEM):
            yield name, meant, place.at(name)
    for key, _, at in layout:
        from odsgen.dialects import dlti  # Most modules state no layout.

        if key == "index":
            yield '"index"', "index", at
        for known in dlti.LAYOUT_KEYS:
            if is_near(key, known):
                yield key, known, at
    if "triple" in machine:
        word = first_word(machine["triple"].value)
        words = spellings()
        if word not in words:
            at = machine["triple"].place
            yield from ((word, w, at) for w in words if sorted(w) == sorted(word))


def _machine(attributes: dict[str, Any], place: _Places) -> Iterator[Field]:
    # Stock's importer writes an empty one for LLVM IR that has none.
    if LLVM_TRIPLE in attributes and attributes[LLVM_TRIPLE].data:
        yield Field("triple", attributes[LLVM_TRIPLE].data, place.at(LLVM_TRIPLE))
    if (target := attributes.get(LLVM_TARGET)) is not None:
        triple, chip, features = target.parameters
        at = place.at("#" + LLVM_TARGET + "<")
        if triple.data:
            yield Field("triple", triple.data, at)
        if chip.data:
            yield Field("cpu", chip.data, at)
        if getattr(features, "parameters", None):
            yield Field("features", _value(features.parameters[0], place), at)


def _layout(spec: Any, place: _Places) -> Iterator[Field]:
    from odsgen.compiler.target.layouts import ENDIANNESS, Layout
    from odsgen.dialects import dlti

    places = [place.next(str(entry.key)) for entry in spec.entries]
    for entry, at in zip(spec.entries, places, strict=True):
        try:
            dlti.DlSpecAttr.verify_on_module(entry.key, entry.value)
        except VerifyException as fault:
            raise error(str(fault), at) from None
    for entry, at in zip(spec.entries, places, strict=True):
        if isinstance(entry.key, IndexType):
            yield Field("index_bits", _value(entry.value, place), at)
        elif isinstance(entry.key, StringAttr):
            if entry.key != ENDIANNESS or not Layout.of_spec(spec).is_default:
                key = entry.key.data.removeprefix("dlti.")
                yield Field(key, _value(entry.value, place), at)


def _fields(spec: Any, place: _Places) -> Fields:
    """A device spec within it is a device, and anything else a property."""
    fields, devices = Fields(), Fields()
    for entry in spec.entries:
        key = entry.key.data if isinstance(entry.key, StringAttr) else str(entry.key)
        at = place.next(str(entry.key))
        if entry.value.name == DEVICE:
            devices.append(Field(key, _fields(entry.value, place), at))
        elif key == keys.DEVICES and entry.value.name == MAP:
            devices += (f for all in _fields(entry.value, place) for f in _held(all))
        else:
            fields.append(Field(key, _value(entry.value, place), at))
    if devices:
        fields.append(Field(keys.DEVICES, devices, place.module))
    return fields


def _held(field: Field) -> list[Field]:
    return field.value if field.key == keys.DEVICES else [field]


def _value(attribute: Attribute, place: _Places) -> Any:
    """An attribute that is no number, string, list or map is kept as its text."""
    match attribute:
        case IntegerAttr(type=type, value=IntAttr(data=number)):
            if type == i1:
                return bool(number)
            if isinstance(type, IntegerType) and type in type_sets.Unsigned:
                return number % (1 << type.bitwidth)
            return number
        case FloatAttr():
            return attribute.value.data
        case StringAttr() | IntAttr():
            return attribute.data
        case UnitAttr():
            return True
        case ArrayAttr():
            return tuple(_value(item, place) for item in attribute)
        case DenseArrayBase() | DenseIntOrFPElementsAttr():
            return tuple(attribute.get_values())
        case DictionaryAttr():
            items = attribute.data.items()
            return Fields(Field(k, _value(v, place), place.module) for k, v in items)
    return _fields(attribute, place) if attribute.name == MAP else str(attribute)
