"""Builds dialects into a plug-in for stock `mlir-opt`."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.cache import cache_folder
from odsgen.generator.emit.tablegen.files import PLUGIN_SOURCE
from odsgen.generator.emit.tablegen.output import Output
from odsgen.generator.emit.tablegen.support_library import SUPPORT
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note, error
from odsgen.generator.runtime.support.files import write_files

_MOST_LINES_SHOWN = 40
_MOST_CACHED = 4
# `mlir-tblgen` gives every dialect static functions of these names.
_STATIC_NAMES = [
    f"generated{noun}{job}"
    for noun in ("Type", "Attribute")
    for job in ("Parser", "Printer")
]


class Toolchain(NamedTuple):
    tablegen: str
    optimizer: str
    compiler: list[str]
    include: str
    flags: list[str]
    libraries: list[str]


def find_toolchain(find_tool: Callable[[str], str]) -> Toolchain:
    """Raises with every part that is missing, and what to install."""
    faults: list[Diagnostic] = []
    tools = {}
    for name in ("mlir-tblgen", "mlir-opt", "llvm-config"):
        try:
            tools[name] = find_tool(name)
        except Error as fault:
            faults += fault.diagnostics
    compiler = _words("CXX") or [
        next(filter(shutil.which, ("c++", "g++", "clang++")), "c++")
    ]
    if not shutil.which(compiler[0]):
        faults.append(
            Diagnostic(
                f"cannot find the C++ compiler `{compiler[0]}`; {_install('g++')}, or set CXX"
            )
        )
    if faults:
        raise Error(*faults)

    def ask(option: str) -> str:
        return _run([tools["llvm-config"], option], "`llvm-config`").strip()

    include, folder, version = (
        ask("--includedir"),
        ask("--libdir"),
        ask("--version").split(".")[0],
    )
    packages = {
        "llvm/ADT/APInt.h": f"llvm-{version}-dev",
        "mlir/IR/OpBase.td": f"libmlir-{version}-dev",
    }
    if missing := [name for name in packages if not Path(include, name).is_file()]:
        raise Error(
            *(
                Diagnostic(f"cannot find {include}/{name}; {_install(packages[name])}")
                for name in missing
            )
        )
    flags = ["-std=c++17", "-fPIC", "-fno-exceptions", "-isystem", include]
    flags += ["-DNDEBUG"] * (ask("--assertion-mode") == "OFF") + ["-fno-rtti"] * (
        ask("--has-rtti") == "NO"
    )
    libraries = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lMLIR", "-lLLVM"]
    # Each plug-in keeps to its own copy of the support library.
    libraries += ["-Wl,-Bsymbolic-functions", "-Wl,--no-undefined"] * (
        sys.platform == "linux"
    )
    flags, libraries = flags + _words("CXXFLAGS"), libraries + _words("LDFLAGS")
    return Toolchain(
        tools["mlir-tblgen"], tools["mlir-opt"], compiler, include, flags, libraries
    )


def refuse_stock_names(toolchain: Toolchain, outputs: Sequence[Output]) -> None:
    """`mlir-opt` would abort as it loaded such a plug-in."""
    listing = _run([toolchain.optimizer, "--show-dialects"], "`mlir-opt`")
    stock = listing.replace(",", " ").split()[2:]
    faults = [
        Diagnostic(
            f"stock MLIR has a dialect `{output.dialect.name}` already, so a plug-in cannot; rename this one",
            str(output.dialect.module.files[0]),
        )
        for output in outputs
        if output.dialect.name in stock
    ]
    listing = _run([toolchain.optimizer, "--help"], "`mlir-opt`")
    flags = dict.fromkeys(
        re.findall(r"^ {6}--([\w-]+)", listing, re.MULTILINE), "stock MLIR"
    )
    for output in outputs:
        for each in output.dialect.module.passes:
            if owner := flags.get(each.flag):
                message = f"{owner} has a pass `{each.flag}` already; rename this one"
                faults.append(Diagnostic(message, each.span))
            flags.setdefault(each.flag, f"`{output.dialect.module.name}`")
    if faults:
        raise Error(*faults)


def build_plugin(
    toolchain: Toolchain,
    files: Mapping[str, str],
    outputs: Sequence[Output],
    sources: Sequence[Path],
) -> bytes:
    """`sources` are the user's C++ files."""
    with (
        tempfile.TemporaryDirectory(prefix="odsgen-") as name,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        folder = Path(name)
        write_files(
            {
                folder / file: text.encode("utf-8", "surrogateescape")
                for file, text in files.items()
            }
        )
        support = pool.submit(_support_object, toolchain, folder)
        run_tablegen(toolchain, folder, outputs)
        # MLIR's headers take most of the time, so all that is generated is compiled at once.
        units = [
            *(f"{output.dialect.title}Dialect.cpp" for output in outputs),
            PLUGIN_SOURCE,
        ]
        whole = _joined(folder / "dialects.cpp", units)
        jobs = [
            pool.submit(
                _compile,
                toolchain,
                source,
                folder / f"{at}.o",
                "-DODSGEN_STUBS",
                f"-I{folder}",
            )
            for at, source in enumerate([whole, *sources])
        ]
        objects = [str(job.result()) for job in (*jobs, support)]
        plugin = folder / "plugin.so"
        _run(
            [
                *toolchain.compiler,
                "-shared",
                *objects,
                "-o",
                str(plugin),
                *toolchain.libraries,
            ],
            "the linker",
        )
        return plugin.read_bytes()


def run_tablegen(toolchain: Toolchain, folder: Path, outputs: Sequence[Output]) -> None:
    for output in outputs:
        source = str(folder / f"{output.dialect.name}.td")
        for name, options in output.generated.items():
            paths = [f"-I{toolchain.include}", f"-I{folder}", "-o", str(folder / name)]
            _run([toolchain.tablegen, source, *options, *paths], "`mlir-tblgen`")


def _support_object(toolchain: Toolchain, folder: Path) -> Path:
    """It is the same for every plug-in, so it is kept for the next."""
    sources = sorted(
        path for path in SUPPORT.iterdir() if path.suffix in (".h", ".cpp")
    )
    versions = [
        _run([tool, "--version"], f"`{tool}`")
        for tool in (toolchain.compiler[0], toolchain.tablegen)
    ]
    key = hashlib.sha256(
        repr([toolchain, versions, *map(Path.read_bytes, sources)]).encode()
    )
    built, cache = folder / "support.o", cache_folder()
    kept = cache and cache / "plugins" / key.hexdigest()
    with suppress(OSError):
        seal, _, data = kept.read_bytes().partition(b"\n") if kept else (b"", b"", b"")
        if seal == _seal(data):
            built.write_bytes(data)
            return built
    units = [f"odsgen/{path.name}" for path in sources if path.suffix == ".cpp"]
    data = _compile(
        toolchain, _joined(folder / "support.cpp", units), built
    ).read_bytes()
    with suppress(OSError, Error):
        if kept:
            write_files({kept: _seal(data) + b"\n" + data})
            for old in sorted(kept.parent.iterdir(), key=os.path.getmtime)[
                :-_MOST_CACHED
            ]:
                old.unlink()
    return built


def _seal(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def _joined(path: Path, units: Sequence[str]) -> Path:
    lines = []
    for at, unit in enumerate(units):
        lines += [f"#define {name} {name}{at}" for name in _STATIC_NAMES]
        lines += [f'#include "{unit}"', *(f"#undef {name}" for name in _STATIC_NAMES)]
    path.write_text("\n".join([*lines, ""]))
    return path


def _compile(toolchain: Toolchain, source: Path, output: Path, *flags: str) -> Path:
    command = [
        *toolchain.compiler,
        *toolchain.flags,
        *flags,
        "-c",
        os.path.abspath(source),
        "-o",
        str(output),
    ]
    _run(command, "the C++ compiler")
    return output


def _run(command: Sequence[str], title: str) -> str:
    try:
        done = subprocess.run(command, input=b"", capture_output=True)
    except OSError as fault:
        raise error(f"cannot run {title}: {fault.strerror}") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        said = "\n".join([f"{title} failed:", *lines[:_MOST_LINES_SHOWN]])
        raise error(
            said,
            None,
            Note("`odsgen generate --emit tablegen` writes the generated files"),
        )
    return done.stdout.decode(errors="replace")


def _words(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as fault:
        raise error(f"cannot read {variable}: {str(fault).lower()}") from None


def _install(package: str) -> str:
    return f"install it (on Debian or Ubuntu: `apt install {package}`)"
