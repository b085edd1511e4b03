"""Target descriptions: trees of devices, made of layers in which later settings win."""

from odsgen.generator.runtime.targets.description import (
    Description,
    target_value,
)
from odsgen.generator.runtime.targets.entries import (
    Costs,
    Device,
    Layer,
    Provider,
    Setting,
    TargetDefinition,
)

__all__ = [
    "Costs",
    "Description",
    "Device",
    "Layer",
    "Provider",
    "Setting",
    "TargetDefinition",
    "target_value",
]
