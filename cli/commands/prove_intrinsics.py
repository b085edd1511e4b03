"""`odsgen prove-intrinsics`"""

from __future__ import annotations

import random
from fnmatch import fnmatchcase

import click

from odsgen.cli.options import example, jobs_option, output_option
from odsgen.cli.streams import progress, tell, write_output
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, error


@click.command(
    epilog=example(
        "odsgen prove-intrinsics",
        "odsgen prove-intrinsics 'arm_neon.*' --sample 20 --seed 7",
    )
)
@click.argument("pattern", default="*")
@click.option(
    "--sample", metavar="N", type=click.IntRange(min=1), help="Take only N of the ops."
)
@click.option("--seed", default=0, help="Choose another sample.")
@click.option(
    "--unenforced",
    is_flag=True,
    help="List each feature that LLVM was not shown to need, with its source.",
)
@jobs_option
@output_option
def command(
    pattern: str,
    sample: int | None,
    seed: int,
    unenforced: bool,
    jobs: int,
    output: str,
) -> None:
    """Check the built-in intrinsics against LLVM, and count those that compile.

    Every overload of each op whose name or intrinsic matches the glob is compiled with
    only its `requires` on, and with its immediates at both ends of their ranges. Then
    each feature is disabled in turn. It is an error if an op without `Unproven` fails,
    or requires a feature that neither LLVM, clang nor the architecture manual does.
    """
    from odsgen.cli import catalogue_probes
    from odsgen.generator.runtime.registry.catalogue import built_in_entries

    entries = [
        entry
        for entry in catalogue_probes.intrinsic_ops(built_in_entries())
        if any(fnmatchcase(name, pattern) for name in (entry.name, *entry.intrinsics))
    ]
    if not entries:
        raise error(f"no intrinsic matches '{pattern}'")
    if sample and sample < len(entries):
        entries = sorted(random.Random(seed).sample(entries, sample))
    with progress("Compiling", len(entries)) as advance:
        proof = catalogue_probes.prove_ops(entries, jobs, advance)
    if proof.faults:
        tell(catalogue_probes.table(proof))
        raise Error(*map(Diagnostic, proof.faults))
    if unenforced:
        lines = (f"{u.op} {u.feature} {by}\n" for u, by in proof.unenforced.items())
        write_output("".join(lines), output)
    else:
        write_output(catalogue_probes.table(proof), output)
