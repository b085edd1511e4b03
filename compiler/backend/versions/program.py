"""Several programs from one module, as one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from xdsl.ir import Operation

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.failures import BackendFailure
from odsgen.compiler.backend.library_names import refuse_taken_names
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.backend.versions.detection import needed_features
from odsgen.compiler.backend.versions.dispatcher import versioned_name
from odsgen.compiler.backend.versions.joining import Version, join_versions
from odsgen.compiler.backend.versions.ranking import common_target
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.program import Program
from odsgen.generator.runtime.support.diagnostics import Error, Note, error

_T = TypeVar("_T")


class _OneVersion(Program):
    def version(self) -> Version:
        items, target = self._items, self._env.target
        in_lockstep = set(self._in_lockstep)
        refuse_taken_names(self._module, self._write, self.machine, self.level)
        self._in_lockstep |= {versioned_name(name, target) for name in in_lockstep}
        return Version(target, items, self._write, in_lockstep)

    def joined_with(self, others: Sequence[_OneVersion]) -> str:
        """All versions have the same preamble."""
        return self._joined(join_versions([each.version() for each in (self, *others)]))


def _baseline(module: Operation, env: PassEnvironment, level: int) -> _OneVersion:
    try:
        return _OneVersion(module, env, level)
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
        self._programs = [_OneVersion(module, env, level) for module, env in inputs]
        if spare is not None:
            env = inputs[0][1].for_target(self._common)
            self._programs.append(_baseline(spare, env, level))
        self._ir = self._programs[0].joined_with(self._programs[1:])

    def _through(self, stage: Callable[[str, Machine, int], _T]) -> _T:
        assert self._common._machine is not None
        try:
            return stage(self._ir, self._common._machine, self._programs[0].level)
        except BackendFailure as failure:
            # The version at fault fails alone too, and then names the op.
            for program in self._programs:
                program.object_code()
            message = f"LLVM cannot compile the versions together: {failure.message}"
            raise error(message) from None

    def llvm_ir(self) -> str:
        return self._through(codegen.optimized_ir)

    def assembly(self) -> str:
        return self._through(codegen.assembly)

    def object_code(self) -> bytes:
        return self._through(codegen.object_code)
