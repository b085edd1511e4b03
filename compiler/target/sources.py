"""Stacks the sources of a target, from its definition up to the command line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.target.facts import FACTS, fact_faults
from odsgen.compiler.target.machine_description import (
    MachineDescription,
    OnAnyMachine,
    declared_facts,
    defaults,
)
from odsgen.compiler.target.module_attributes import Stated
from odsgen.compiler.target.overrides import (
    Override,
    at_device,
    kind_faults,
    override_layer,
)
from odsgen.generator.runtime.registry.built_ins import built_in
from odsgen.generator.runtime.registry.plugins import installed_dialects
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.targets import (
    Description,
    Layer,
    Setting,
    TargetDefinition,
    keys,
)
from odsgen.generator.runtime.targets.devices import Id
from odsgen.generator.runtime.targets.misspellings import near_misses

if TYPE_CHECKING:
    from odsgen.generator.runtime.registry.dialect import Dialect


class Sources(NamedTuple):
    definition: TargetDefinition
    module: Stated = Stated()
    """What it says of data holds on whichever device it is compiled for."""
    config: Layer = ()
    overrides: Sequence[Override] = ()
    device: tuple[Id, ...] = ()


def built_in_targets() -> Mapping[str, TargetDefinition]:
    return dict(built_in("targets").targets)


def find_definition(name: str, dialects: Iterable[Dialect]) -> TargetDefinition:
    """A later dialect's target hides an earlier one's, a built-in one, and an installed one."""
    known = dict(built_in_targets())
    for dialect in dialects:
        known |= dialect.targets
    if name not in known:
        for load in installed_dialects().values():
            known = load().targets | known
    if name not in known:
        listed = f"; the targets are {', '.join(sorted(known))}"
        hint = did_you_mean(name, known) or listed
        raise error(f"there is no target `{name}`{hint}")
    return known[name]


def names_triple(layer: Layer) -> bool:
    return any(isinstance(e, Setting) and e.key == "triple" for e in layer)


def stack(sources: Sources) -> tuple[list[Layer], list[Diagnostic]]:
    """With the warnings that the sources deserve. Raises with every fault of the overrides."""
    name = sources.definition.name
    system, layout, of_module = sources.module
    layers = [*defaults("any_target"), *sources.definition.layers()]
    warnings = [*of_module, *near_misses([*system, *layout], layers)]
    layers.append(system)
    describes_root = names_triple(system)
    if not describes_root:
        layout = [OnAnyMachine(*e) if isinstance(e, Setting) else e for e in layout]
    layers.append(layout)
    faults = list(kind_faults(MachineDescription(name, *layers), sources.config))
    warnings += near_misses(sources.config, layers)
    layers.append(sources.config)
    root = MachineDescription(name, *layers)
    try:
        device = root.device(*sources.device)
    except KeyError as fault:
        raise Error(*faults, Diagnostic(fault.args[0])) from None
    if device is not root and not describes_root and layout:
        layers[-2:] = [at_device(sources.device, layout), sources.config]
    # A new triple sets aside what was said of the old one, so it goes first.
    for override in sorted(sources.overrides, key=lambda o: not _is_triple(o)):
        under = MachineDescription(name, *layers)
        try:
            layer = override_layer(under, override, sources.device)
            warnings += near_misses(layer, layers)
            layers.append(layer)
        except Error as fault:
            faults += fault.diagnostics
    if faults:
        raise Error(*dict.fromkeys(faults))
    return layers, warnings


def displaced_triple(sources: Sources) -> Iterator[Diagnostic]:
    """A warning where the module is of another architecture than the named target."""
    layers = sources.definition.layers()
    if any(map(names_triple, layers)) and names_triple(sources.module.system):
        named = MachineDescription("", *layers).get("triple")
        module = MachineDescription("", sources.module.system)
        if Machine(named).architecture != Machine(module.get("triple")).architecture:
            name = sources.definition.name
            message = f"the module's triple takes the place of {name}'s"
            advice = Note(f"`--set triple={named}` overrides the module")
            yield Diagnostic(message, module._place_of("triple"), (advice,), "warning")


def _is_triple(override: Override) -> bool:
    return override.path.rpartition("/")[2] == "triple"


def check(root: Description) -> None:
    """Evaluates the keys that odsgen reads, on every device that sets any key."""
    faults: list[Diagnostic] = []
    typed = {path[0] for path in keys.RULES}
    pending = [root]
    while pending:
        node = pending.pop()
        pending += reversed([child for _, child in node.devices()])
        own = {e.key for layer in node._own for e in layer if isinstance(e, Setting)}
        if FACTS in own and FACTS in node:
            faults += fact_faults(node, declared_facts())
        if node is not root and own.isdisjoint([*typed, *keys.UPSTREAM]):
            continue
        for key in sorted(typed):
            try:
                if node._stack(key):
                    node._value((key,))
            except Error as fault:
                faults += fault.diagnostics
    if faults:
        raise Error(*dict.fromkeys(faults))
