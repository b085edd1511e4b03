"""`odsgen target`"""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from odsgen.cli.inputs import Inputs, input_options
from odsgen.cli.options import example, output_option
from odsgen.cli.streams import read_input, write_output
from odsgen.generator.runtime.support.diagnostics import error, warn

if TYPE_CHECKING:
    from odsgen.compiler.target import Target

_SHOW = "odsgen target show --target aarch64 --cpu neoverse-v1"
_GET = "odsgen target get GPU A100 3 memory_gib --defs cluster.ods --target cluster"


@click.group(epilog=example(_SHOW, _GET))
def command() -> None:
    """Query a target description, with all overrides applied."""


def _about_target(answer: Callable[..., str]) -> Callable[..., None]:
    """Gives `answer` the target that the options name, and prints what it returns."""

    @click.option("--module", metavar="FILE.mlir", help="Read its DLTI attributes too.")
    @input_options
    @output_option
    @functools.wraps(answer)
    def run(module: str | None, inputs: Inputs, output: str, **own: Any) -> None:
        if module is None:
            target = inputs.target.resolve(None, inputs.dialects)
        else:
            inputs.allow_unregistered = True
            target = inputs.read_module(read_input(module))[1].target
        # JSON is what --config reads, so it may replace that file.
        updates = inputs.target.config if own.get("form") == "json" else None
        write_output(answer(target, **own).rstrip("\n") + "\n", output, updates=updates)

    return run


@command.command(epilog=example(_SHOW, "odsgen target show --format json -o host.json"))
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "dlti"]),
    default="text",
    show_default=True,
    help="text has each value's source; --config reads json, and --module reads dlti.",
)
@_about_target
def show(target: Target, form: str) -> str:
    """Print the whole description."""
    from odsgen.compiler.target.report import as_text, left_out

    if form == "text":
        return as_text(target)
    warn(left_out(target))
    if form == "json":
        return str(target)
    from odsgen.compiler.target.attach import as_module

    return as_module(target)


@command.command(epilog=example(_GET, "odsgen target get cache L1"))
@click.argument("steps", metavar="STEP...", nargs=-1, required=True)
@_about_target
def get(target: Target, steps: tuple[str, ...]) -> str:
    """Print one value as JSON, by device ids and then keys. A100[3] means A100 3."""
    from odsgen.generator.runtime.targets import Description
    from odsgen.generator.runtime.targets.canonical import plain

    try:
        value = target.get(*steps)
    except KeyError as fault:
        raise error(fault.args[0]) from None
    if isinstance(value, Description):
        return str(value)
    return json.dumps(plain(value), ensure_ascii=False)
