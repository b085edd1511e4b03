"""Lists the public surface, a line for each thing that a program may rely on.

At a release: python -m tests.release.surface > tests/release/VERSION/surface.txt
"""

import importlib
import inspect

import click

from odsgen.cli.group import odsgen
from odsgen.compiler.target.sources import built_in_targets
from odsgen.generated import _index
from odsgen.generator.check.names.visibility import is_public
from odsgen.generator.check.sources import Sources, builtin_files
from odsgen.generator.runtime import v1
from odsgen.generator.runtime.registry.catalogue import built_in_entries
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Note

MODULES = [
    "odsgen.dialects.pipeline",
    "odsgen.generator.api",
    "odsgen.dialects.prelude",
    "odsgen.dialects.dlti",
]
# Their classes inherit most of their members from xDSL.
ON_XDSL = ["odsgen.dialects.prelude", "odsgen.dialects.dlti"]
PRIVATE_DIALECTS = ["lockstep"]
MADE_ONLY_BY_US = ["odsgen.dialects.pipeline.Kernel"]


def parameters(name, function):
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return
    for at, parameter in enumerate(p for p in listed if p.name != "self"):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        place = f" at {at}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        is_optional = parameter.default is not parameter.empty
        yield f"{name}({parameter.name}){place}"
        if is_optional:
            yield f"{name}({parameter.name}) may be left out"


def python(name, thing):
    yield name
    is_ours = getattr(thing, "__module__", "").startswith("odsgen")
    if hasattr(thing, "_fields"):
        yield from parameters(name, thing)
    elif is_ours and callable(thing) and name not in MADE_ONLY_BY_US:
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


def definitions():
    """What a `.ods` file can name, besides the ops."""
    sources = Sources()
    for module in sorted(builtin_files()):
        for declared in filter(is_public, sources.builtin(module).items):
            if declared.keyword != "op":
                yield (name := f"{declared.keyword} {declared.full_name}")
            if declared.keyword in ("enum", "flags"):
                yield from (f"{name}.{case.name.text}" for case in declared.item.cases)


def surface():
    yield from command("odsgen", odsgen)
    yield from (f"target {name}" for name in built_in_targets())
    for path in MODULES:
        module = importlib.import_module(path)
        for name in module.__all__:
            thing = getattr(module, name)
            yield from python(f"{path}.{name}", thing)
            if inspect.isclass(thing) and path not in ON_XDSL:
                yield from members(f"{path}.{name}", thing)
    for kind in (Diagnostic, Note):
        yield from (f"{kind.__name__}.{field}" for field in kind._fields)
    for name in ("build", "value", "constant"):
        yield from python(f"Rewriter.{name}", getattr(Rewriter, name))
    yield from definitions()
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
        for found in module.DIALECT.attributes:
            yield f"attribute {found.name}"
            yield from parameters(f"attribute {found.name}", found.__init__)


if __name__ == "__main__":
    print(*dict.fromkeys(surface()), sep="\n")
