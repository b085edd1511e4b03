"""`odsgen compile`"""

from __future__ import annotations

import sys
from pathlib import Path

import click

from odsgen.cli.inputs import (
    convention_option,
    debuginfo_option,
    file_argument,
    level_option,
    load_dialects,
    read_module,
)
from odsgen.cli.options import defs_option, example, include_option, output_option
from odsgen.cli.streams import read_input, write_output
from odsgen.cli.target_options import TargetOptions, target_options

# Each is a method of `Program`.
_OUTPUTS = {"mlir": "mlir", "llvm": "llvm_ir", "asm": "assembly", "obj": "object_code"}


@click.command(
    epilog=example(
        "odsgen compile kernel.mlir --target aarch64 --emit asm",
        "odsgen compile kernel.mlir --emit obj -o kernel.o",
    )
)
@file_argument
@click.option(
    "--emit",
    type=click.Choice([*_OUTPUTS, "header"]),
    default="asm",
    show_default=True,
    help="mlir is the llvm dialect, as stock mlir-translate reads it; header is for C.",
)
@click.option(
    "--versions",
    metavar="A,B,C",
    help="Build each function for each target; the best that the running CPU supports is used.",
)
@debuginfo_option
@level_option
@convention_option
@target_options
@defs_option
@include_option
@output_option
def command(
    file: str,
    emit: str,
    versions: str | None,
    mlir_print_debuginfo: bool,
    level: int,
    convention: str,
    target_options: TargetOptions,
    defs: tuple[Path, ...],
    include: tuple[Path, ...],
    output: str,
) -> None:
    """Compile IR to machine code, by default for the host."""
    from odsgen.compiler.ir.context import Context
    from odsgen.compiler.program import Program

    if emit == "obj" and output == "-" and sys.stdout.isatty():
        raise click.UsageError("an object file is not text; name one with -o")
    if mlir_print_debuginfo and emit != "mlir":
        raise click.UsageError("--mlir-print-debuginfo goes with --emit mlir")
    context = Context(load_dialects(defs, include))
    source = read_input(file)
    if emit == "header":
        from odsgen.compiler.backend.header.declarations import header

        # All versions stand behind the same declarations.
        first = target_options.of_versions(versions)[0] if versions else target_options
        write_output(header(*read_module(source, context, first, convention)), output)
        return
    if versions is not None:
        from odsgen.compiler.backend.versions.program import VersionedProgram

        if emit == "mlir":
            raise click.UsageError("--versions are joined as LLVM IR; use --emit llvm")
        each = target_options.of_versions(versions)
        inputs = [read_module(source, context, options, convention) for options in each]
        write_output(getattr(VersionedProgram(inputs, level), _OUTPUTS[emit])(), output)
        return
    module, env = read_module(source, context, target_options, convention)
    program = Program(module, env, level)
    if emit == "mlir":
        write_output(program.mlir(mlir_print_debuginfo), output, updates=source.name)
    else:
        write_output(getattr(program, _OUTPUTS[emit])(), output)
