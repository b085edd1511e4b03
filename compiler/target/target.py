"""`Target`: a system, or one device of it, resolved from all its sources."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

from odsgen.compiler.target.config import read_config
from odsgen.compiler.target.data import fields_of, layer_of
from odsgen.compiler.target.machine_description import MachineDescription
from odsgen.compiler.target.module_attributes import read_module
from odsgen.compiler.target.overrides import Override, split_features
from odsgen.compiler.target.sources import Sources, check, find_definition, stack
from odsgen.generator.runtime.support.diagnostics import Diagnostic, warn
from odsgen.generator.runtime.support.files import read_source
from odsgen.generator.runtime.targets import Layer, TargetDefinition
from odsgen.generator.runtime.targets.costs import cost_model
from odsgen.generator.runtime.targets.devices import device_path

if TYPE_CHECKING:
    from xdsl.ir import Operation

    from odsgen.generator.runtime.registry.dialect import Dialect

NOTHING = TargetDefinition("none", ())


class Target(MachineDescription):
    """An immutable value; equal systems compare, hash and print the same.

    `name` is a built-in or an installed target, or one of `dialects`. `config` is a JSON
    file, or the same data as a mapping. `settings` has the keys of `--set`, and may add
    new ones. In both, whatever can be called is a provider. Raises `Error` on a fault in
    any source.
    """

    _sources: Sources
    _warnings: Sequence[Diagnostic] = ()
    """Of what is allowed in its sources, but probably a slip."""

    def __init__(
        self,
        name: str | TargetDefinition = "host",
        *,
        cpu: str | None = None,
        features: str | Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
        device: str = "",
        dialects: Iterable[Dialect | ModuleType] = (),
    ) -> None:
        overrides = machine_overrides(cpu, features, "cpu=", "features=")
        for path, value in (settings or {}).items():
            overrides.append(Override(path, value, f"settings[{path!r}]"))
        own: list[Any] = [getattr(given, "DIALECT", given) for given in dialects]
        sources = Sources(
            find_definition(name, own) if isinstance(name, str) else name,
            config=_config_layer(config),
            overrides=overrides,
            device=device_path(*filter(None, device.split("/"))),
        )
        resolved = resolve(sources)
        vars(self).update(vars(resolved))
        warn(self._warnings)

    def for_module(self, module: Operation) -> Target:
        """The same, with what the module's DLTI attributes say in its place among the layers."""
        root = self
        while root._parent is not None:
            root = root._parent
        sources = root._sources._replace(module=read_module(module))
        if sources == root._sources:
            return self
        found = resolve(sources, self.path)
        warn(each for each in found._warnings if each not in root._warnings)
        return found

    def _for_inner(self, module: Operation) -> Target:
        """What a module within a module says goes on top of every source."""
        name = "module" if self is no_target() else self.name
        return resolve(Sources(self._as_definition(name), read_module(module)))

    def _under(self, name: str, layer: Layer) -> Target:
        """This device as a system of its own, with one more source on top."""
        base = partial(self._as_definition, name)
        return resolve(Sources(TargetDefinition(name, layer, base)))

    def _as_definition(self, name: str) -> TargetDefinition:
        definition = TargetDefinition(name, ())
        for layer in self._inherited:
            definition = TargetDefinition(name, layer, partial(lambda d: d, definition))
        return definition

    def cost(self, op: Operation, model: str = "vector") -> float | None:
        """The op's cost under one of the target's models; None where it has none."""
        return cost_model(self, model)(op)


def machine_overrides(
    cpu: str | None,
    features: str | Sequence[str],
    cpu_source: str,
    features_source: str,
) -> list[Override]:
    overrides = [] if cpu is None else [Override("cpu", cpu, cpu_source + cpu)]
    if switches := split_features(features):
        place = features_source + ",".join(switches)
        overrides.append(Override("features", switches, place, appends=True))
    return overrides


def _config_layer(config: str | os.PathLike[str] | Mapping[str, Any] | None) -> Layer:
    if config is None:
        return ()
    if isinstance(config, Mapping):
        return layer_of(fields_of(config, "config"))
    return layer_of(read_config(read_source(config)))


def resolve(sources: Sources, path: Sequence[str | int] | None = None) -> Target:
    root = object.__new__(Target)
    layers, warnings = stack(sources)
    root._become(sources.definition.name, (), None, layers)
    vars(root).update(_sources=sources, _warnings=warnings)
    check(root)
    device = root.device(*(sources.device if path is None else path))
    vars(device)["_warnings"] = warnings
    return device


@cache
def no_target() -> Target:
    """What `opt` has by default: no machine, a 64-bit `index`, and no feature lacking."""
    return resolve(Sources(NOTHING))


@cache
def host_target() -> Target:
    return Target("host")
