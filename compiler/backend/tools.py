"""Finds the programs that llvmlite cannot stand in for."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache

from odsgen.generator.runtime.support.diagnostics import Note, error

LLVM_VERSION = 22


def find_tool(name: str) -> str:
    """The path of qemu's or LLVM 22's program, such as "qemu-aarch64", "llc" or "ld.lld"."""
    return _find_tool(name, os.environ.get("PATH", os.defpath))


@cache
def _find_tool(name: str, search_path: str) -> str:
    if name.startswith("qemu-"):
        for spelling in (name, f"{name}-static"):
            if path := shutil.which(spelling, path=search_path):
                return path
        raise error(f"cannot find `{name}`; {_install('qemu-user')}")

    rejected: dict[str, Note] = {}
    for path in _candidates(name, search_path):
        version = re.search(
            r"(?:LLVM version|LLD|clang version|^) ?(\d+)\.\d", ask(path, "--version")
        )
        if version and int(version[1]) == LLVM_VERSION:
            return path
        found = f"is version {version[1]}" if version else "does not tell its version"
        rejected[path] = Note(f"{path} {found}")
    message = f"cannot find `{name}` of LLVM {LLVM_VERSION}; {_install(_package(name))}"
    raise error(message, None, *rejected.values())


def _candidates(name: str, search_path: str) -> Iterator[str]:
    if path := shutil.which(f"{name}-{LLVM_VERSION}", path=search_path):
        yield path
    config = shutil.which(f"llvm-config-{LLVM_VERSION}", path=search_path)
    if config and (path := shutil.which(name, path=ask(config, "--bindir"))):
        yield path
    for folder in search_path.split(os.pathsep):
        if path := shutil.which(name, path=folder):
            yield path


def ask(path: str, *options: str) -> str:
    """What the program answers; nothing, if it does not start."""
    try:
        answer = subprocess.run([path, *options], capture_output=True, input=b"")
    except OSError:
        return ""
    return answer.stdout.decode(errors="replace").strip()


def _package(name: str) -> str:
    if name.startswith("mlir-"):
        return f"mlir-{LLVM_VERSION}-tools"
    if name in ("ld.lld", "wasm-ld"):
        return f"lld-{LLVM_VERSION}"
    if name.startswith("clang"):
        return f"clang-{LLVM_VERSION}"
    if name == "FileCheck":
        return f"llvm-{LLVM_VERSION}-tools"
    return f"llvm-{LLVM_VERSION}"


def _install(package: str) -> str:
    return f"install it (on Debian or Ubuntu: `apt install {package}`)"
