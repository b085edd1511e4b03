"""What LLVM needs to know of a target."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from odsgen.compiler.backend.binding import llvm
from odsgen.generator.runtime.targets.triples import BackEnd, back_end_of, first_word


class Machine(NamedTuple):
    """A triple, a CPU ("" for LLVM's default) and features written as "+a,-b"."""

    triple: str
    cpu: str = ""
    features: str = ""

    @property
    def back_end(self) -> BackEnd:
        return back_end_of(self.triple)

    @property
    def architecture(self) -> str:
        """The triple's first word, in its usual spelling."""
        word = first_word(self.triple)
        return self.back_end.synonyms.get(word, word)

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
