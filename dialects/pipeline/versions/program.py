"""Several programs from one module, as one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from xdsl.ir import Operation

from odsgen.dialects.pipeline import backend
from odsgen.dialects.pipeline.program import Program
from odsgen.dialects.pipeline.setup import Setup
from odsgen.dialects.pipeline.versions.dispatch import common_target, join_versions
from odsgen.generator.runtime.diagnostics import error

_T = TypeVar("_T")


class VersionedProgram:
    def __init__(self, inputs: Sequence[tuple[Operation, Setup]], level: int) -> None:
        """Each version has a copy of the module, which is lowered in place."""
        targets = [setup.target for _, setup in inputs]
        self._common = common_target(targets)
        self._programs = [Program(module, setup, level) for module, setup in inputs]
        texts = (program.plain_ir() for program in self._programs)
        self._ir = join_versions(list(zip(targets, texts, strict=True)))

    def _through(self, stage: Callable[[str, backend.Machine, int], _T]) -> _T:
        assert self._common._machine is not None
        try:
            return stage(self._ir, self._common._machine, self._programs[0].level)
        except backend.BackendFailure as failure:
            # The version at fault fails alone too, and then names the op.
            for program in self._programs:
                program.object_code()
            raise error(
                f"LLVM cannot compile the versions together: {failure.message}"
            ) from None

    def llvm_ir(self) -> str:
        return self._through(backend.optimized_ir)

    def assembly(self) -> str:
        return self._through(backend.assembly)

    def object_code(self) -> bytes:
        return self._through(backend.object_code)
