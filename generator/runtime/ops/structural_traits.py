"""The structural traits of each op class, looked up once."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from xdsl import traits
from xdsl.dialects.builtin import ModuleOp, UnregisteredOp
from xdsl.ir import Operation

from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.traits import Convergent, GraphRegion


class Traits(NamedTuple):
    """What is known for certain: an op that odsgen does not define has few of these."""

    registered: bool
    terminator: bool
    no_terminator: bool
    isolated: bool
    symbol: bool
    symbol_table: bool
    commutative: bool
    graph_regions: bool
    convergent: bool


def is_xdsls(found: type) -> bool:
    """Whether it is a class of one of xDSL's dialects, other than `builtin`."""
    module = found.__module__
    return module.startswith("xdsl.dialects.") and module != ModuleOp.__module__


@cache
def traits_of(op_class: type[Operation]) -> Traits:
    def has(trait: type[traits.OpTrait]) -> bool:
        # xDSL's traits differ from MLIR's, so only those for finding names are taken.
        is_scope = trait in (traits.IsolatedFromAbove, traits.SymbolTable)
        found = op_class.has_trait(trait, value_if_unregistered=False)
        return found and (registered or is_scope)

    registered = not (issubclass(op_class, UnregisteredOp) or is_xdsls(op_class))
    return Traits(
        registered=registered,
        terminator=has(traits.IsTerminator),
        no_terminator=has(traits.NoTerminator),
        isolated=has(traits.IsolatedFromAbove),
        symbol=has(traits.SymbolOpInterface),
        symbol_table=has(traits.SymbolTable),
        commutative=has(traits.Commutative),
        graph_regions=not registered
        or has(GraphRegion)
        or op_class.name == ModuleOp.name,
        convergent=has(Convergent),
    )


def holds_convergent(op: Operation) -> bool:
    """Whether the op, or one inside it, must keep the set of lanes that reach it."""
    return any(
        traits_of(type(each)).convergent for each in (walk(op) if op.regions else [op])
    )
