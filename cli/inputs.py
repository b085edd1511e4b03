"""What the run-time commands read: a module, the user's dialects, and a target."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from odsgen.cli.options import Command, defs_option, include_option, with_options
from odsgen.cli.pass_options import take_passes
from odsgen.cli.target_options import TargetOptions, target_options

if TYPE_CHECKING:
    from xdsl.ir import Operation

    from odsgen.compiler.ir.context import Context
    from odsgen.compiler.lowering.conventions import MemRefPassing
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

_emulate_option = click.option(
    "--emulate",
    is_flag=True,
    help="Lower an op that the target lacks to what it `means`.",
)

level_option = click.option(
    "-O",
    "level",
    type=click.IntRange(0, 3),
    default=2,
    metavar="0|1|2|3",
    help="LLVM's optimization level: -O0 to -O3. The default is -O2.",
)


class Inputs:
    """Reads modules as the options say."""

    def __init__(self, options: dict[str, Any]) -> None:
        """Takes its own out of a command's options. Not every command has the last three."""
        self.dialects = _load_dialects(options.pop("defs"), options.pop("include"))
        self.target: TargetOptions = options.pop("target_options")
        self.convention: str = options.pop("convention", "descriptor")
        self.allow_unregistered: bool = options.pop("allow_unregistered_dialect", False)
        self._emulates: bool = options.pop("emulate")
        has_passes = "pass_pipeline" in options
        self.passes = take_passes(options, self._context) if has_passes else []

    @cached_property
    def _context(self) -> Context:
        from odsgen.compiler.ir.context import Context

        context = Context(self.dialects, self.allow_unregistered)
        context.emulates = self._emulates
        return context

    def read_module(
        self,
        source: Source,
        version: TargetOptions | None = None,
        default_target: str | None = "host",
    ) -> tuple[Operation, PassEnvironment]:
        """After the passes; with none, not verified. `version` is one of `--versions`."""
        from odsgen.compiler.ir.parsing.module_parser import parse_module
        from odsgen.compiler.passes.environment import PassEnvironment
        from odsgen.compiler.passes.input_checks import check_input
        from odsgen.compiler.passes.instrumentation import timed
        from odsgen.compiler.passes.manager import run_steps

        context, options = self._context, version or self.target
        with timed("Parser"):
            module = parse_module(source, context)
        target = options.resolve(module, context.dialects, default_target)
        env = PassEnvironment(target, context, self._memrefs())
        if self.passes:
            check_input(module, env)
            run_steps(self.passes, module, env)
        return module, env

    def _memrefs(self) -> MemRefPassing | None:
        if self.convention == "descriptor":
            return None
        from odsgen.compiler.lowering.conventions import BarePointers

        return BarePointers()


def input_options(command: Command) -> Command:
    """Adds the target's options, `--defs` and `-I`, and passes them as one `inputs`."""

    @wraps(command)
    def with_inputs(**options: Any) -> Any:
        inputs = Inputs(options)
        return command(inputs=inputs, **options)

    return with_options(
        with_inputs, target_options, _emulate_option, defs_option, include_option
    )


def _load_dialects(defs: Sequence[Path], include: Sequence[Path]) -> list[Dialect]:
    """Those of the files, and the users' own that they use."""
    if not defs:
        return []
    from odsgen.cli.loaded_defs import dialects_of

    return dialects_of(defs, include)
