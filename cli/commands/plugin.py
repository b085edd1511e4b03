"""`odsgen plugin`"""

from __future__ import annotations

from pathlib import Path

import click

from odsgen.cli.options import example, include_option
from odsgen.cli.streams import write_output
from odsgen.generator.runtime.support.diagnostics import error, warn

_CPP = (".cpp", ".cc", ".cxx")


@click.command(
    epilog=example(
        "odsgen plugin toy.ods -o toy.so",
        "odsgen plugin toy.ods externs.cpp -o toy.so",
        "mlir-opt --load-dialect-plugin=./toy.so input.mlir",
        "mlir-opt --load-dialect-plugin=./toy.so input.mlir -p 'builtin.module(my-pass)'",
    )
)
@click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    help="The shared library to write, or - for standard output.",
)
@include_option
def command(paths: tuple[Path, ...], output: Path, include: tuple[Path, ...]) -> None:
    """Build .ods files into a dialect and pass plug-in for stock mlir-opt.

    A FILE is an .ods file, a folder of them, - for standard input, or a C++ file that
    defines their externs. It needs mlir-tblgen, MLIR's headers and a C++ compiler, and
    respects CXX, CXXFLAGS and LDFLAGS.
    """
    from odsgen.compiler.backend.tools import find_tool
    from odsgen.generator.check import check
    from odsgen.generator.check.sources import BUILTIN_FOLDER
    from odsgen.generator.emit.tablegen.files import write_dialects
    from odsgen.generator.project import ownership, plugin

    sources = [path for path in paths if path.suffix in _CPP]
    if len(sources) == len(paths):
        raise click.UsageError("name at least one .ods file")
    if output.suffix in (".ods", *_CPP):
        raise error("this is a source, so it cannot be the plug-in", str(output))
    if missing := next((path for path in sources if not path.is_file()), None):
        raise error("there is no such file", str(missing))
    library = check([path for path in paths if path not in sources], include)
    if any(home.package for home in library.homes.values()):
        # Stock MLIR cannot import an installed dialect, so the plug-in holds it too.
        library = check(
            [f for f in library.files if not f.is_relative_to(BUILTIN_FOLDER)], include
        )
    files, outputs = write_dialects(library)
    warn([*library.warnings, *files.warnings])
    if not outputs:
        raise error(
            "these files define no dialect and no pass; is `dialect NAME` missing?"
        )
    toolchain = plugin.find_toolchain(find_tool)
    plugin.refuse_stock_names(toolchain, outputs)
    if output != Path("-"):
        # Any text may be a header that the C++ includes.
        message = "this is a text file, so the plug-in will not replace it"
        ownership.refuse_unless(lambda old: b"\0" in old, output, message)
    write_output(plugin.build_plugin(toolchain, files, outputs, sources), output)
