"""Target descriptions: trees of devices, made of layers in which later settings win.

A definition, a JSON file, a module's DLTI attributes and the command line each give a
layer of `entries`. Start at `description`, which stacks the layers and evaluates a key
when it is asked for. `costs` builds cost models from the same layers, and `canonical`
gives the one form by which targets compare and print. `compiler/target` adds what LLVM
knows of a machine.
"""

from odsgen.generator.runtime.targets.description import Description, target_value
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
