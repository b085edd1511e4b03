"""`odsgen import-architectures`"""

from __future__ import annotations

from pathlib import Path

import click

from odsgen.cli.options import example
from odsgen.cli.streams import tell


@click.command(epilog=example("odsgen import-architectures -o defs/imported"))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the .ods files.",
)
def command(output: Path) -> None:
    """Write LLVM's CPUs, features, data layouts and costs as .ods.

    It runs the installed llc, opt, llvm-mca and mlir-opt, which takes a few minutes.
    """
    from odsgen.compiler.backend.tools import find_tool
    from odsgen.generator.importers.architectures import import_architectures
    from odsgen.generator.importers.costs import SURVEYS, import_costs
    from odsgen.generator.project.ownership import write_import

    texts = import_architectures(find_tool)
    for architecture in SURVEYS:
        tell(f"asking for the costs of {architecture}")
        texts[f"{architecture}/{architecture}_costs.ods"] = import_costs(
            architecture, find_tool
        )
    files = {output / name: text.encode() for name, text in texts.items()}
    changed = write_import(output, files)
    tell(f"wrote {len(changed)} of {len(files)} files in {output}")
