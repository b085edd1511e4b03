"""The passes of `odsgen opt`, by the names of their options."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from xdsl.ir import Operation

from odsgen.compiler.passes.cse import cse
from odsgen.compiler.passes.environment import PassEnvironment, run_on_each_target

Pass = Callable[[Operation, PassEnvironment], None]


def run_passes(module: Operation, names: Iterable[str], env: PassEnvironment) -> None:
    for name in names:
        run_on_each_target(_pass_named(name), module, env)


def _pass_named(name: str) -> Pass:
    """Each is imported only when it is run. Their options are in the `opt` command."""
    match name:
        case "canonicalize" | "select":
            from odsgen.compiler.passes.canonicalize import canonicalize, select

            return select if name == "select" else canonicalize
        case "cse":
            return lambda module, _: cse(module)
        case "tile-loops":
            from odsgen.compiler.passes.tiling.tile import tile_loops

            return tile_loops
        case "attach-target":
            from odsgen.compiler.target.attach import attach_target

            return attach_target
        case "distribute-lanes":
            from odsgen.compiler.passes.lanes.distribution import distribute_lanes

            return distribute_lanes
    from odsgen.compiler.lowering import stages

    return {
        "lower-to-raw": stages.lower_to_raw,
        "convert-to-llvm": stages.convert_to_stock_llvm,
        "reconcile-unrealized-casts": stages.reconcile_casts,
    }[name]
