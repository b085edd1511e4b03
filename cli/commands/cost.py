"""`odsgen cost`"""

from __future__ import annotations

import json

import click

from odsgen.cli.inputs import Inputs, file_argument, input_options
from odsgen.cli.options import example, output_option
from odsgen.cli.streams import read_input, write_output
from odsgen.generator.runtime.support.diagnostics import warn


@click.command(
    epilog=example(
        "odsgen cost kernel.mlir --target aarch64 --cpu neoverse-v1",
        "odsgen cost kernel.mlir --defs board.ods --target board --model energy --json",
    )
)
@file_argument
@click.option(
    "--model",
    metavar="NAME",
    default="vector",
    show_default=True,
    help="One of the target's cost models.",
)
@click.option(
    "--json", "as_json", is_flag=True, help='Print {"ops": {...}, "total": N}.'
)
@click.option(
    "--allow-unregistered-dialect",
    is_flag=True,
    help="Accept ops of unregistered dialects, in the generic form.",
)
@input_options
@output_option
def command(file: str, model: str, as_json: bool, inputs: Inputs, output: str) -> None:
    """Estimate the cost of a module's ops, summed by op name.

    Each op counts once, however often it runs. A warning names each op that the model
    has no cost for.
    """
    from odsgen.compiler.passes.costs.report import report_costs
    from odsgen.compiler.passes.input_checks import check_input

    module, env = inputs.read_module(read_input(file))
    check_input(module, env)
    found = report_costs(module, env, model)
    warn(found.warnings())
    data = {"ops": found.sums, "total": found.total}
    write_output(json.dumps(data) + "\n" if as_json else found.table(), output)
