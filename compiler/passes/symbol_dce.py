"""`--symbol-dce`: removes the symbols that no live op refers to."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import Operation

from odsgen.compiler.ir.symbol_uses import SymbolUses, visibility
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generator.runtime.ir.walk import erase, walk
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.environment import SYMBOLS, using


def symbol_dce(module: Operation, env: PassEnvironment) -> None:
    remove_dead_symbols(module, lambda op: True)


def remove_dead_symbols(root: Operation, among: Callable[[Operation], bool]) -> None:
    unreached = dict.fromkeys(
        op for op in walk(root)[1:] if is_discardable(op, root) and among(op)
    )
    uses, pending = SymbolUses(), [root]
    with using(SYMBOLS, {}):
        while pending and unreached:
            op = pending.pop()
            for symbol in uses.symbols(op):
                if symbol in unreached:
                    del unreached[symbol]
                    pending.append(symbol)
            blocks = (block for region in op.regions for block in region.blocks)
            pending += (o for block in blocks for o in block.ops if o not in unreached)
    for op in unreached:
        if op.parent is not None:
            erase(op)


def is_discardable(op: Operation, root: Operation) -> bool:
    """Whether it is a symbol that can be named only within `root`."""
    table = op.parent_op()
    if not (table and traits_of(type(table)).symbol_table):
        return False
    if not (traits_of(type(op)).symbol or traits_of(type(op)).symbol_table):
        return False
    if any(result.first_use for result in op.results):
        return False
    seen = visibility(op)
    return seen == "private" or (seen == "nested" and root.parent is None)
