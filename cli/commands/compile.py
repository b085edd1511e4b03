"""`odsgen compile`"""

from __future__ import annotations

import sys

import click

from odsgen.cli.inputs import (
    Inputs,
    convention_option,
    debuginfo_option,
    file_argument,
    input_options,
    level_option,
)
from odsgen.cli.options import example, output_option
from odsgen.cli.pass_options import PassCommand, pass_options
from odsgen.cli.streams import read_input, write_output

# Each is a method of `Program`.
_OUTPUTS = {"mlir": "mlir", "llvm": "llvm_ir", "asm": "assembly", "obj": "object_code"}


@click.command(
    cls=PassCommand,
    epilog=example(
        "odsgen compile kernel.mlir --target aarch64 --emit asm",
        "odsgen compile kernel.mlir --emit obj -o kernel.o",
    ),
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
@pass_options
@level_option
@convention_option
@input_options
@output_option
def command(
    file: str,
    emit: str,
    versions: str | None,
    mlir_print_debuginfo: bool,
    level: int,
    inputs: Inputs,
    output: str,
) -> None:
    """Compile IR to machine code, by default for the host."""
    from odsgen.compiler.program import Program

    if emit == "obj" and output == "-" and sys.stdout.isatty():
        raise click.UsageError("an object file is not text; name one with -o")
    if mlir_print_debuginfo and emit != "mlir":
        raise click.UsageError("--mlir-print-debuginfo goes with --emit mlir")
    source = read_input(file)
    if emit == "header":
        from odsgen.compiler.backend.header.declarations import header

        # All versions stand behind the same declarations.
        first = inputs.target.of_versions(versions)[0] if versions else None
        write_output(header(*inputs.read_module(source, first)), output)
        return
    if versions is not None:
        from odsgen.compiler.backend.versions.program import VersionedProgram

        if emit == "mlir":
            raise click.UsageError("--versions are joined as LLVM IR; use --emit llvm")
        each = inputs.target.of_versions(versions)
        modules = [inputs.read_module(source, version) for version in each]
        write_output(
            getattr(VersionedProgram(modules, level), _OUTPUTS[emit])(), output
        )
        return
    program = Program(*inputs.read_module(source), level)
    if emit == "mlir":
        write_output(program.mlir(mlir_print_debuginfo), output, updates=source.name)
    else:
        write_output(getattr(program, _OUTPUTS[emit])(), output)
