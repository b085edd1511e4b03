"""The pass manager: runs a pipeline, and verifies what its passes may have broken."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from odsgen.compiler.ir.verify import verify
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.instrumentation import observed, timed
from odsgen.compiler.target.module_attributes import describes_target
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.symbols import symbols_in
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.diagnostics import Error, error
from odsgen.generator.runtime.support.environment import SYMBOLS, using

ANY = "any"

Work = Callable[[Operation, PassEnvironment], None]


class Step(NamedTuple):
    """One pass, or a named list of them."""

    name: str
    work: Work
    is_trusted: bool = True
    """Whether it is sure to leave a valid module."""
    needs_module: bool = False

    def run(self, op: Operation, env: PassEnvironment) -> None:
        if self.needs_module and not isinstance(op, ModuleOp):
            message = f"the pass `{self.name}` runs on a whole module"
            raise error(f"{message}; take it out of `{op.name}(...)`", place_of(op))
        with observed(self.name, op):
            self.work(op, env)
            if not self.is_trusted:
                _verify(op, f"the pass `{self.name}`", env)


class Nest(NamedTuple):
    """Passes for each op of one name that lies directly inside the op at hand."""

    anchor: str
    steps: list[Step | Nest]
    text: str

    def run(self, op: Operation, env: PassEnvironment) -> None:
        children = [
            child
            for region in op.regions
            for block in region.blocks
            for child in block.ops
            if self._is_for(child)
        ]
        # Its passes change no sibling, so one look at the symbols serves all children.
        env.symbols_around[op] = symbols_in(op)
        with timed(f"'{self.anchor}' Pipeline"):
            for child in children:
                own = env.of_inner(child) if describes_target(child) else env
                run_steps(self.steps, child, own)
        del env.symbols_around[op]
        # A pass that sees one function may break a call to it.
        if children:
            _verify(op, f"`{self.text}`", env)

    def _is_for(self, op: Operation) -> bool:
        if self.anchor == ANY:
            return traits_of(type(op)).isolated
        return op_name(op) == self.anchor


def run_steps(
    steps: Iterable[Step | Nest], op: Operation, env: PassEnvironment
) -> None:
    for step in steps:
        step.run(op, env)


def _verify(op: Operation, cause: str, env: PassEnvironment) -> None:
    try:
        with using(SYMBOLS, env.symbols_around):
            verify(op)
    except Error as fault:
        raise Error(
            *(
                d._replace(message=f"after {cause}: {d.message}")
                for d in fault.diagnostics
            )
        ) from None
