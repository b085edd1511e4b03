"""The passes of `odsgen opt`, by the names of their options."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable

from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.near_misses import misspelt_attributes
from odsgen.compiler.ir.verify import verify
from odsgen.compiler.passes import cse as subexpressions
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.inner_modules import run_on_each_target
from odsgen.compiler.passes.lanes import check_lanes
from odsgen.compiler.target import no_target
from odsgen.generator.runtime.expressions.scope import scope_of
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.rewriting.type_converter import CONVERTER
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, warn
from odsgen.generator.runtime.support.environment import INDEX_BITS, using
from odsgen.generator.runtime.targets.description import TARGET

Pass = Callable[[Operation, PassEnvironment], None]

# Each is imported when it is run. Their options are in the `opt` command.
_PASSES = {
    "canonicalize": "passes.canonicalize:canonicalize",
    "select": "passes.canonicalize:select",
    "cse": "passes.manager:cse",
    "tile-loops": "passes.tiling:tile_loops",
    "attach-target": "target.attach:attach_target",
    "distribute-lanes": "passes.lanes.distribution:distribute_lanes",
    "lower-to-raw": "lowering.stages:lower_to_raw",
    "convert-to-llvm": "lowering.stages:convert_to_stock_llvm",
    "reconcile-unrealized-casts": "lowering.stages:reconcile_casts",
}


def run_passes(module: Operation, names: Iterable[str], env: PassEnvironment) -> None:
    for name in names:
        path, _, function = _PASSES[name].partition(":")
        found: Pass = getattr(
            importlib.import_module(f"odsgen.compiler.{path}"), function
        )
        run_on_each_target(found, module, env)


def cse(module: Operation, env: PassEnvironment) -> None:
    subexpressions.cse(module)


def check_input(module: Operation, env: PassEnvironment) -> None:
    """The verifiers; what depends on the target, if there is one; and uniformity."""
    verify(module)
    warn(misspelt_attributes(module))
    run_on_each_target(_check_against_target, module, env)
    check_lanes(module)


def _check_against_target(module: Operation, env: PassEnvironment) -> None:
    if env.target is no_target():
        return
    faults = []
    with using(TARGET, env.target), using(INDEX_BITS, env.target.get("index_bits")):
        for op in walk(module):
            definition = getattr(op, "_definition", None)
            try:
                for check in definition.spec.target_checks if definition else ():
                    with using(CONVERTER, env.converter):
                        check.run(op.name, scope_of(op))
            except VerifyException as fault:
                faults.append(Diagnostic(str(fault), place_of(op)))
    if faults:
        raise Error(*faults)
