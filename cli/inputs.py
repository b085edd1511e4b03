"""What the run-time commands read: a module, the user's dialects, and a target."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from xdsl.ir import Operation

    from odsgen.cli.target_options import TargetOptions
    from odsgen.compiler.ir.context import Context
    from odsgen.compiler.passes.environment import PassEnvironment
    from odsgen.generator.runtime.registry.dialect import Dialect
    from odsgen.generator.runtime.support.diagnostics import Source

file_argument = click.argument("file", metavar="FILE.mlir")

convention_option = click.option(
    "--calling-convention",
    "convention",
    type=click.Choice(["descriptor", "bare-ptr"]),
    default="descriptor",
    show_default=True,
    help="How memrefs are passed to and returned from functions.",
)

debuginfo_option = click.option(
    "--mlir-print-debuginfo",
    is_flag=True,
    help="Print the location of each op and argument.",
)

level_option = click.option(
    "-O",
    "level",
    type=click.IntRange(0, 3),
    default=2,
    metavar="0|1|2|3",
    help="LLVM's optimization level: -O0 to -O3. The default is -O2.",
)


def load_dialects(defs: Sequence[Path], include: Sequence[Path] = ()) -> list[Dialect]:
    """Those of the files, and the users' own that they use."""
    if not defs:
        return []
    from odsgen.cli.loaded_defs import dialects_of

    return dialects_of(defs, include)


def read_module(
    source: Source,
    context: Context,
    target_options: TargetOptions,
    convention: str = "descriptor",
    default_target: str | None = "host",
) -> tuple[Operation, PassEnvironment]:
    """Parsed, but not verified."""
    from odsgen.compiler.ir.parsing.module_parser import parse_module
    from odsgen.compiler.passes.environment import PassEnvironment

    module = parse_module(source, context)
    target = target_options.resolve(module, context.dialects, default_target)
    if convention == "descriptor":
        return module, PassEnvironment(target, context)
    from odsgen.compiler.lowering.conventions import BarePointers

    return module, PassEnvironment(target, context, BarePointers())
