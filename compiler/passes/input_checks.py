"""What is checked of a module before any pass runs."""

from __future__ import annotations

from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.near_misses import misspelt_attributes
from odsgen.compiler.ir.verify import verify
from odsgen.compiler.passes.environment import PassEnvironment, run_on_each_target
from odsgen.compiler.passes.lanes.queries import may_vary
from odsgen.compiler.target import no_target
from odsgen.generator.runtime.expressions.scope import scope_of
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.rewriting.type_converter import CONVERTER
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, warn
from odsgen.generator.runtime.support.environment import INDEX_BITS, using
from odsgen.generator.runtime.targets.description import TARGET


def check_input(module: Operation, env: PassEnvironment) -> None:
    """The verifiers; what depends on the target, if there is one; and uniformity."""
    verify(module)
    warn(misspelt_attributes(module))
    run_on_each_target(_check_against_target, module, env)
    if may_vary(walk(module)):
        from odsgen.compiler.passes.lanes.checks import faults_in

        if faults := faults_in(module, env):
            raise Error(*faults)


def _check_against_target(module: Operation, env: PassEnvironment) -> None:
    if env.target is no_target():
        return
    faults = []
    with using(TARGET, env.target), using(INDEX_BITS, env.target.get("index_bits")):
        for op in walk(module):
            definition = definition_of(op)
            try:
                for check in definition.spec.target_checks if definition else ():
                    with using(CONVERTER, env.converter):
                        check.run(op.name, scope_of(op))
            except VerifyException as fault:
                faults.append(Diagnostic(str(fault), place_of(op)))
    if faults:
        raise Error(*faults)
