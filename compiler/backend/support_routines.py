"""Puts the routines that code calls into its own module, so that it links with libc and libm alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from odsgen.compiler.backend.binding import llvm
from odsgen.compiler.backend.machine import Machine

# Elsewhere the routines have other names, or conventions of their own.
_ARCHITECTURES = ("aarch64", "riscv64", "x86_64")
_NAME = re.compile(rb"__[a-z]+[a-z][fi]\d?\b")


def called_routines(output: bytes, machine: Machine) -> Iterator[tuple[str, str]]:
    """The name and the IR of each that an object file or assembly mentions."""
    names = sorted({name.decode() for name in _NAME.findall(output)})
    if not names or machine.architecture not in _ARCHITECTURES:
        return
    from odsgen.compiler.backend.routines import definition

    if llvm().get_object_format(machine.triple) == "ELF":
        yield from ((name, ir) for name in names if (ir := definition(name)))
