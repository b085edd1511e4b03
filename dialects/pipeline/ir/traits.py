"""The structural traits of each op class, looked up once."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from xdsl import traits
from xdsl.dialects.builtin import ModuleOp, UnregisteredOp
from xdsl.ir import Operation

from odsgen.generator.runtime.traits import Convergent
from odsgen.generator.runtime.walk import walk


class Traits(NamedTuple):
    """What is known for certain: an unregistered op has none of these."""

    registered: bool
    terminator: bool
    no_terminator: bool
    isolated: bool
    symbol: bool
    symbol_table: bool
    commutative: bool
    graph_regions: bool
    convergent: bool


@cache
def traits_of(op_class: type[Operation]) -> Traits:
    def has(trait: type[traits.OpTrait]) -> bool:
        return op_class.has_trait(trait, value_if_unregistered=False)

    registered = not issubclass(op_class, UnregisteredOp)
    return Traits(
        registered=registered,
        terminator=has(traits.IsTerminator),
        no_terminator=has(traits.NoTerminator),
        isolated=has(traits.IsolatedFromAbove),
        symbol=has(traits.SymbolOpInterface),
        symbol_table=has(traits.SymbolTable),
        commutative=has(traits.Commutative),
        graph_regions=not registered or op_class.name == ModuleOp.name,
        convergent=has(Convergent),
    )


def holds_convergent(op: Operation) -> bool:
    """Whether the op, or one inside it, must keep the set of lanes that reach it."""
    return any(
        traits_of(type(each)).convergent for each in (walk(op) if op.regions else [op])
    )
