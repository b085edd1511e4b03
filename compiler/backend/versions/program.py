"""Several programs from one module, as one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from xdsl.ir import Operation

from odsgen.compiler import backend
from odsgen.compiler.backend.versions.detection import needed_features
from odsgen.compiler.backend.versions.dispatch import join_versions
from odsgen.compiler.backend.versions.ranking import common_target
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.program import Program
from odsgen.generator.runtime.support.diagnostics import Error, Note, error

_T = TypeVar("_T")


def _baseline(module: Operation, env: PassEnvironment, level: int) -> Program:
    try:
        return Program(module, env, level)
    except Error as fault:
        why = f"{env.target.name} has what all versions share, for a CPU that runs none of them"
        faults = (d._replace(notes=(*d.notes, Note(why))) for d in fault.diagnostics)
        raise Error(*faults) from None


class VersionedProgram:
    def __init__(
        self, inputs: Sequence[tuple[Operation, PassEnvironment]], level: int
    ) -> None:
        """Each version has a copy of the module, which is lowered in place."""
        targets = [env.target for _, env in inputs]
        self._common = common_target(targets)
        has_baseline = needed_features(self._common) in map(needed_features, targets)
        spare = None if has_baseline else inputs[0][0].clone()
        self._programs = [Program(module, env, level) for module, env in inputs]
        if spare is not None:
            targets.append(self._common)
            env = inputs[0][1].for_target(self._common)
            self._programs.append(_baseline(spare, env, level))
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
