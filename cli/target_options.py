"""The options that choose a target, on every run-time command."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from odsgen.cli.options import Command, with_options
from odsgen.cli.streams import read_input
from odsgen.generator.runtime.support.diagnostics import warn

if TYPE_CHECKING:
    from xdsl.ir import Operation

    from odsgen.compiler.target import Target
    from odsgen.generator.runtime.registry.dialect import Dialect

_OPTIONS = (
    click.option(
        "--target", metavar="NAME", help="A built-in target, or one from --defs."
    ),
    click.option("--cpu", metavar="NAME", help="LLVM's name for a CPU, or `native`."),
    click.option(
        "--features",
        metavar="+A,-B",
        multiple=True,
        help="Turn features on and off. May be repeated.",
    ),
    click.option(
        "--config", metavar="FILE", help="JSON that overrides and adds to the target."
    ),
    click.option(
        "--set",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        help="Override one value: cache.L1=1024, GPU/0/memory_gib=40. May be repeated.",
    ),
    click.option(
        "--device", metavar="PATH", help="One device of the system: GPU/A100/3."
    ),
)


class TargetOptions(NamedTuple):
    target: str | None = None
    cpu: str | None = None
    features: tuple[str, ...] = ()
    config: str | None = None
    settings: tuple[str, ...] = ()
    device: str | None = None

    def of_versions(self, names: str) -> list[TargetOptions]:
        """The same options, for each target that `--versions` names."""
        if self.target is not None or self.cpu is not None:
            raise click.UsageError("--versions takes the place of --target and --cpu")
        if not all(targets := [name.strip() for name in names.split(",")]):
            raise click.UsageError("--versions takes targets, as in x86_64,x86_64_v3")
        return [self._replace(target=name) for name in targets]

    def resolve(
        self,
        module: Operation | None = None,
        dialects: Iterable[Dialect] = (),
        default: str | None = "host",
    ) -> Target:
        """`default` stands in where neither an option nor the module names a machine."""
        from odsgen.compiler.target import config, data, sources, target
        from odsgen.compiler.target.module_attributes import (
            Stated,
            inner_modules,
            read_module,
        )
        from odsgen.compiler.target.overrides import parse_override
        from odsgen.generator.runtime.targets.devices import device_path

        overrides = [
            *target.machine_overrides(self.cpu, self.features, "--cpu ", "--features "),
            *map(parse_override, self.settings),
        ]
        stated = Stated() if module is None else read_module(module)
        described = stated.system
        file = None if self.config is None else _read_once(self.config)
        configured = () if file is None else data.layer_of(config.read_config(file))
        name = self.target
        if name is None and not any(map(sources.names_triple, (described, configured))):
            paths = [override.path for override in overrides]
            name = "host" if {"cpu", "features", "triple"} & {*paths} else default
        definition = target.NOTHING
        if name is not None:
            definition = sources.find_definition(name, dialects)
        elif file is not None or sources.names_triple(described):
            named = file.name if file and sources.names_triple(configured) else "module"
            definition = definition._replace(name=named)
        device = device_path(*filter(None, (self.device or "").split("/")))
        found = sources.Sources(definition, stated, configured, overrides, device)
        is_empty = found == sources.Sources(target.NOTHING, overrides=[])
        resolved = target.no_target() if is_empty else target.resolve(found)
        warn(resolved._warnings)
        for inner in inner_modules(module) if module else ():
            warn(resolved._for_inner(inner)._warnings)
        if self.target is not None:
            warn(sources.displaced_triple(found))
        return resolved


# One command may resolve several times, and standard input or a pipe is read only once.
_read_once = functools.cache(read_input)


def target_options(command: Command) -> Command:
    """Adds the options, and passes them as one `target_options` argument."""

    @functools.wraps(command)
    def with_target(**arguments: Any) -> Any:
        _read_once.cache_clear()
        given = {name: arguments.pop(name) for name in TargetOptions._fields}
        return command(target_options=TargetOptions(**given), **arguments)

    return with_options(with_target, *_OPTIONS)
