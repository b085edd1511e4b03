"""`odsgen cost`"""

from __future__ import annotations

import json
from pathlib import Path

import click

from odsgen.cli.inputs import file_argument, load_dialects, read_module
from odsgen.cli.options import defs_option, example, include_option, output_option
from odsgen.cli.streams import read_input, write_output
from odsgen.cli.target_options import TargetOptions, target_options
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
@target_options
@defs_option
@include_option
@output_option
def command(
    file: str,
    model: str,
    as_json: bool,
    allow_unregistered_dialect: bool,
    target_options: TargetOptions,
    defs: tuple[Path, ...],
    include: tuple[Path, ...],
    output: str,
) -> None:
    """Estimate the cost of a module's ops, summed by op name.

    Each op counts once, however often it runs. A warning names each op that the model
    has no cost for.
    """
    from odsgen.compiler.ir.context import Context
    from odsgen.compiler.passes.costs.report import report_costs
    from odsgen.compiler.passes.input_checks import check_input

    context = Context(load_dialects(defs, include), allow_unregistered_dialect)
    module, env = read_module(read_input(file), context, target_options)
    check_input(module, env)
    found = report_costs(module, env, model)
    warn(found.warnings())
    data = {"ops": found.sums, "total": found.total}
    write_output(json.dumps(data) + "\n" if as_json else found.table(), output)
