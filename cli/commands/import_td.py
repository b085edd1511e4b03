"""`odsgen import-td`"""

from __future__ import annotations

from pathlib import Path

import click

from odsgen.cli.options import example, output_option
from odsgen.cli.streams import read_input, tell, write_output
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, warn

_EDITED = (
    "this file was edited, or not written by import-td, so it will not be replaced; "
    "import to another file, and merge the two"
)


@click.command(
    epilog=example(
        "odsgen import-td ToyOps.td -I include -o toy.ods",
        "odsgen import-td mlir/Dialect/Math/IR/MathOps.td -o math.ods",
    )
)
@click.argument("paths", metavar="FILE.td...", nargs=-1, required=True)
@click.option(
    "-I",
    "--include",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of included .td files, or of other dialects' .ods. May be repeated.",
)
@click.option("--dialect", metavar="NAME", help="The dialect, if there are several.")
@click.option("--strict", is_flag=True, help="Fail if any C++ is not imported.")
@output_option
def command(
    paths: tuple[str, ...],
    include: tuple[Path, ...],
    dialect: str | None,
    strict: bool,
    output: str,
) -> None:
    """Turn a dialect in MLIR's TableGen into .ods.

    C++ that cannot be imported gets a warning, and a comment in the output. This
    needs llvm-tblgen of LLVM 22; the .td files of the MLIR beside it need no -I.
    """
    from odsgen.compiler.backend.tools import find_tool
    from odsgen.generator.importers.tablegen.importer import import_dialect
    from odsgen.generator.importers.tablegen.records import dump_records, locate
    from odsgen.generator.project import ownership

    tblgen = find_tool("llvm-tblgen")
    if Path(output).suffix == ".td":
        raise click.BadParameter("the result is .ods, not TableGen", param_hint="-o")
    sources = [read_input(locate(path, include, tblgen)) for path in paths]
    records = dump_records(sources, include, tblgen)
    origin = ", ".join(Path(source.name).name for source in sources)
    imported = import_dialect(records, dialect, origin, [Path(output).parent, *include])
    if strict and imported.warnings:
        errors = (found._replace(severity="error") for found in imported.warnings)
        raise Error(*errors, Diagnostic("nothing is written, because of --strict"))
    plain = imported.text.encode("utf-8", "surrogateescape")
    if output not in ("-", "/dev/stdout"):
        ownership.refuse_unless(
            lambda old: old == plain or ownership.is_unedited(old),
            Path(output),
            _EDITED,
        )
    warn(imported.warnings)
    write_output(ownership.with_checksum(plain), output, suffix=".ods")
    tell(imported.summary)
