"""`odsgen opt`"""

from __future__ import annotations

import click

from odsgen.cli.inputs import Inputs, convention_option, debuginfo_option, input_options
from odsgen.cli.options import (
    example,
    output_option,
)
from odsgen.cli.pass_options import PassFlagsCommand, pass_options
from odsgen.cli.streams import read_input, write_output
from odsgen.generator.runtime.support.diagnostics import (
    ON_WARNING,
    Diagnostic,
    Error,
    Source,
)
from odsgen.generator.runtime.support.environment import using


@click.command(
    cls=PassFlagsCommand,
    epilog=example(
        "odsgen opt kernel.mlir --defs toy.ods --canonicalize --cse",
        "odsgen opt kernel.mlir --pass-pipeline='builtin.module(func.func(cse))'",
        "odsgen opt kernel.mlir --target aarch64 --select --lower-to-raw",
    ),
)
@click.argument("file", metavar="FILE.mlir", default="-")
@pass_options
@click.option(
    "--split-input-file",
    is_flag=True,
    help="Process each chunk between `// -----` lines separately.",
)
@click.option(
    "--verify-diagnostics",
    is_flag=True,
    help="Compare the errors with the `expected-error` comments.",
)
@click.option(
    "--mlir-print-op-generic", is_flag=True, help="Print every op in the generic form."
)
@debuginfo_option
@click.option(
    "--allow-unregistered-dialect",
    is_flag=True,
    help="Keep the types, attributes and generic ops that odsgen does not define.",
)
@convention_option
@input_options
@output_option
def command(
    file: str,
    split_input_file: bool,
    verify_diagnostics: bool,
    mlir_print_op_generic: bool,
    mlir_print_debuginfo: bool,
    inputs: Inputs,
    output: str,
) -> None:
    """Parse and verify IR, run passes in the order given, and print it.

    There is no target unless an option or the module names one.
    """
    from odsgen.compiler.ir import expectations
    from odsgen.compiler.ir.printing.printer import print_module
    from odsgen.compiler.passes.input_checks import check_input
    from odsgen.compiler.passes.instrumentation import timed

    def transform(part: Source) -> str:
        module, env = inputs.read_module(part, default_target=None)
        if not inputs.passes:
            check_input(module, env)
        with timed("Output"):
            return print_module(module, mlir_print_op_generic, mlir_print_debuginfo)

    source = read_input(file)
    texts: list[str] = []
    faults: list[Diagnostic] = []
    for part in expectations.split(source) if split_input_file else [source]:
        found: list[Diagnostic] = []
        on_warning = found.append if verify_diagnostics else ON_WARNING.get()
        try:
            with using(ON_WARNING, on_warning):
                texts.append(transform(part))
        except Error as fault:
            texts.append("")
            found += fault.diagnostics
        faults += expectations.mismatches(part, found) if verify_diagnostics else found
    # A bad part hides no good one, but a file is written only whole.
    if not faults or (split_input_file and output == "-"):
        updates = source.name if all(texts) else None
        write_output("// -----\n".join(texts), output, updates=updates)
    if faults:
        raise Error(*dict.fromkeys(faults))
