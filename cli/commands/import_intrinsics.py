"""`odsgen import-intrinsics`"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import click

from odsgen.cli.options import example, jobs_option
from odsgen.cli.streams import progress, tell
from odsgen.generator.runtime.support.diagnostics import error, plural


@click.command(epilog=example("odsgen import-intrinsics llvm.loongarch.lsx -o lsx"))
@click.argument("prefixes", metavar="PREFIX...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", required=True, help="Write here.")
@click.option(
    "--split",
    is_flag=True,
    help="Write each dialect as a folder, with a file for each extension.",
)
@jobs_option
def command(prefixes: tuple[str, ...], output: str, split: bool, jobs: int) -> None:
    """Write LLVM's intrinsics as exactly typed ops in .ods.

    A PREFIX is the start of their names, such as llvm.ppc.altivec, or `generic` for
    those of no architecture. Each dialect's files replace those of an earlier import,
    and an op that a hand-written file in DIR or beside it defines is skipped. The
    results of probing the back end are cached, so an interrupted import resumes.
    """
    from odsgen.cli.catalogue_probes import probe
    from odsgen.compiler.backend.tools import find_tool
    from odsgen.generator.importers.intrinsics import importer, records, survey
    from odsgen.generator.project.ownership import write_import

    folder = Path(output)
    if folder.exists() and not folder.is_dir():
        raise error("this is a file, and the import needs a folder", output)
    llvm = survey.Installation.of(find_tool("llvm-tblgen"))
    known = records.read_intrinsics(llvm.tblgen, llvm.include)
    chosen = importer.select(known, prefixes)
    intrinsics = [found for found in chosen if isinstance(found, records.Intrinsic)]
    left_out = [found for found in chosen if isinstance(found, records.LeftOut)]

    with progress("Asking the back end", len(intrinsics)) as advance:
        findings = survey.survey(intrinsics, llvm, probe, _cache(), jobs, advance)
    files, superseded = importer.write_dialects(findings, left_out, folder, split)
    contents = {path: text.encode() for path, text in files.items()}
    write_import(folder, contents, superseded)
    proven = sum(finding.proven for finding in findings)
    tell(
        f"imported {plural(len(findings), 'intrinsic')} into {output}:"
        f" {proven} shown to compile, {len(left_out)} left out"
    )


def _cache() -> Path | None:
    from importlib.metadata import version

    from odsgen.generator.cache import cache_folder

    if (root := cache_folder()) is None:
        return None
    folder = root / f"intrinsics-{version('llvmlite')}"
    with suppress(OSError):  # Then no answer is kept, which only costs time.
        folder.mkdir(exist_ok=True)
    return folder
