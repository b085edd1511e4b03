"""Lists the public surface, a line for each thing that a program may rely on.

At a release: python -m tests.release.surface > tests/release/VERSION/surface.txt
"""

import importlib
import inspect

import click

from odsgen.dialects.pipeline.target.sources import built_in_targets
from odsgen.generated import _index
from odsgen.generator.cli.group import odsgen
from odsgen.generator.runtime import v1
from odsgen.generator.runtime.catalogue import built_in_entries

MODULES = [
    "odsgen.dialects.pipeline",
    "odsgen.generator.api",
    "odsgen.dialects.prelude",
]
PRIVATE_DIALECTS = ["lockstep"]


def parameters(name, function):
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return
    for at, parameter in enumerate(p for p in listed if p.name != "self"):
        place = f" at {at}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        is_optional = parameter.default is not parameter.empty
        yield f"{name}({parameter.name}){place}"
        if is_optional:
            yield f"{name}({parameter.name}) may be left out"


def python(name, thing):
    yield name
    is_ours = getattr(thing, "__module__", "").startswith("odsgen")
    if is_ours and callable(thing):
        yield from parameters(name, thing.__init__ if inspect.isclass(thing) else thing)


def members(name, kind):
    for member in dir(kind):
        if member[0] != "_" and not hasattr(Exception, member):
            yield from python(f"{name}.{member}", getattr(kind, member))


def command(name, found):
    yield name
    for option in found.params:
        for spelling in option.opts if isinstance(option, click.Option) else ():
            yield f"{name} {spelling}"
            yield from (
                f"{name} {spelling} {c}" for c in getattr(option.type, "choices", ())
            )
    if isinstance(found, click.Group):
        context = click.Context(found)
        for inner in found.list_commands(context):
            yield from command(f"{name} {inner}", found.get_command(context, inner))


def surface():
    yield from command("odsgen", odsgen)
    yield from (f"target {name}" for name in built_in_targets())
    for path in MODULES:
        module = importlib.import_module(path)
        for name in module.__all__:
            thing = getattr(module, name)
            yield from python(f"{path}.{name}", thing)
            if inspect.isclass(thing) and path != "odsgen.dialects.prelude":
                yield from members(f"{path}.{name}", thing)
    for name in dir(v1):
        if name[0] != "_" and name != "annotations":
            yield from python(f"ods.{name}", getattr(v1, name))
    entries = [
        e for e in built_in_entries() if e.name.split(".")[0] not in PRIVATE_DIALECTS
    ]
    yield from (f"op {entry.name}" for entry in entries)
    # An imported op's builder follows from its name and LLVM's signature.
    written = {entry.name for entry in entries if not entry.intrinsics}
    for dialect in sorted(_index.DIALECTS.keys() - PRIVATE_DIALECTS):
        module = importlib.import_module(f"odsgen.dialects.{dialect}")
        yield module.__name__
        for name in sorted(written.intersection(module.DIALECT.op_names)):
            yield from parameters(f"op {name}", module.DIALECT.op_class(name).__init__)
        yield from (f"attribute {found.name}" for found in module.DIALECT.attributes)


if __name__ == "__main__":
    print(*dict.fromkeys(surface()), sep="\n")
