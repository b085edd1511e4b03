"""Reads what a module's DLTI and LLVM attributes say of its target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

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
    Signedness,
    StringAttr,
    UnitAttr,
    i1,
)
from xdsl.ir import Attribute, Operation

from odsgen.dialects.pipeline.target.data import Field, Fields, layer_of
from odsgen.generator.runtime.diagnostics import Place, Span, did_you_mean, error
from odsgen.generator.runtime.locations import place_of
from odsgen.generator.runtime.targets import Layer, Setting, keys

LAYOUT = "dlti.dl_spec"
SYSTEM = "dlti.target_system_spec"
DEVICE = "dlti.target_device_spec"
MAP = "dlti.map"
LLVM_TARGET = "llvm.target"
LLVM_TRIPLE = "llvm.target_triple"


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


def read_module(module: Operation) -> tuple[Layer, Layer]:
    """What the module says of the system, and what it says of data."""
    attributes = module.attributes
    if not any(name.startswith(("dlti.", LLVM_TARGET)) for name in attributes):
        return (), ()
    place = _Places(place_of(module))
    known = (LAYOUT, SYSTEM, MAP, LLVM_TARGET)
    for name in attributes:
        if name.startswith("dlti.") and name not in known:
            message = f"DLTI has no attribute `{name}`{did_you_mean(name, known)}"
            raise error(message, place.at(name))
        if name in known and attributes[name].name != name:
            raise error(f"`{name}` must be a #{name} attribute", place.at(name))
    fields = (
        _fields(attributes[MAP], place.within(MAP)) if MAP in attributes else Fields()
    )
    if SYSTEM in attributes:
        fields += _fields(attributes[SYSTEM], place.within(SYSTEM))
    machine = {field.key: field for field in _machine(attributes, place)}
    own = [field for field in fields if field.key not in machine]
    layout = (
        _layout(attributes[LAYOUT], place.within(LAYOUT))
        if LAYOUT in attributes
        else ()
    )
    described = layer_of(Fields([*own, *machine.values()]))
    if "features" in machine:
        # As in MLIR, the list is all that differs from the chip.
        described = [
            e._replace(appends=False) if isinstance(e, Setting) else e
            for e in described
        ]
    return described, layer_of(Fields(layout))


def _machine(attributes: dict[str, Attribute], place: _Places) -> Iterator[Field]:
    if LLVM_TRIPLE in attributes:
        yield Field(
            "triple", _value(attributes[LLVM_TRIPLE], place), place.at(LLVM_TRIPLE)
        )
    target: Any = attributes.get(LLVM_TARGET)
    if target is not None:
        triple, chip, features = target.parameters
        at = place.at("#" + LLVM_TARGET + "<")
        yield Field("triple", triple.data, at)
        if chip.data:
            yield Field("cpu", chip.data, at)
        if getattr(features, "parameters", None):
            yield Field("features", _value(features.parameters[0], place), at)


def _layout(spec: Any, place: _Places) -> Iterator[Field]:
    for entry in spec.entries:
        if isinstance(entry.key, IndexType):
            yield Field("index_bits", _value(entry.value, place), place.next("index"))
        elif isinstance(entry.key, StringAttr):
            key = entry.key.data.removeprefix("dlti.")
            at = place.next(str(entry.key))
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
            if (
                isinstance(type, IntegerType)
                and type.signedness.data == Signedness.UNSIGNED
            ):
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
            return Fields(
                Field(key, _value(v, place), place.module) for key, v in items
            )
    return _fields(attribute, place) if attribute.name == MAP else str(attribute)
