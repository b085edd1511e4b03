"""`odsgen run`"""

from __future__ import annotations

import click

from odsgen.cli.inputs import (
    Inputs,
    convention_option,
    file_argument,
    input_options,
    level_option,
)
from odsgen.cli.options import example, output_option
from odsgen.cli.pass_options import PassCommand, pass_options
from odsgen.cli.streams import read_input, write_output


@click.command(
    cls=PassCommand,
    epilog=example(
        "odsgen run kernel.mlir --entry dot --arg '[1, 2, 3]' --arg @y.npy",
        "odsgen run kernel.mlir --target aarch64_sve --vscale 4 --entry lanes",
    ),
)
@file_argument
@click.option("--entry", metavar="NAME", required=True, help="The function to call.")
@click.option(
    "--arg",
    "arguments",
    metavar="VALUE",
    multiple=True,
    help="The next argument: JSON, or @file.npy.",
)
@click.option("--vscale", type=int, metavar="N", help="The length of scalable vectors.")
@pass_options
@click.option(
    "--shared-libs",
    "libraries",
    metavar="A,B",
    multiple=True,
    help="Shared libraries that define the external functions. May be repeated.",
)
@level_option
@convention_option
@input_options
@output_option
def command(
    file: str,
    entry: str,
    arguments: tuple[str, ...],
    vscale: int | None,
    libraries: tuple[str, ...],
    level: int,
    inputs: Inputs,
    output: str,
) -> None:
    """Compile a function and call it: on this CPU, or under qemu for another.

    It prints one line of JSON, with the results and with each memref argument as the
    call left it.
    """
    from odsgen.compiler.execution import parse_arguments
    from odsgen.compiler.execution.exchange import as_json
    from odsgen.compiler.program import Program

    name = entry.removeprefix("@")
    program = Program(*inputs.read_module(read_input(file)), level, [name])
    values = parse_arguments(arguments, program.signatures[name])
    paths = [path for listed in libraries for path in listed.split(",") if path]
    write_output(as_json(program.run(name, values, vscale, paths)) + "\n", output)
