"""What LLVM needs to know of a target."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from odsgen.compiler.backend.binding import llvm

_ARCHITECTURE_ALIASES = {
    "amd64": "x86_64",
    "arm64": "aarch64",
    "i386": "i686",
    "i486": "i686",
    "i586": "i686",
}


class Machine(NamedTuple):
    """A triple, a CPU ("" for LLVM's default) and features written as "+a,-b"."""

    triple: str
    cpu: str = ""
    features: str = ""

    @property
    def architecture(self) -> str:
        name = self.triple.partition("-")[0]
        return _ARCHITECTURE_ALIASES.get(name, name)

    def with_features(self, *features: str) -> Machine:
        return self._replace(
            features=",".join(filter(None, (self.features, *features)))
        )


@cache
def host_machine() -> Machine:
    """This machine, with every feature that LLVM can detect turned on or off."""
    features = llvm().get_host_cpu_features()
    # Absent features go last, so that no other feature turns one on by implication.
    ordered = sorted(features, key=lambda name: (not features[name], name))
    return Machine(
        llvm().get_process_triple(),
        llvm().get_host_cpu_name(),
        ",".join(("+" if features[name] else "-") + name for name in ordered),
    )
