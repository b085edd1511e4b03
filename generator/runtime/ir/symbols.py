"""Finds the op that a symbol names."""

from __future__ import annotations

from contextlib import suppress

from xdsl.dialects.builtin import StringAttr, UnregisteredOp
from xdsl.ir import Operation
from xdsl.traits import SymbolTable
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.support.diagnostics import did_you_mean
from odsgen.generator.runtime.support.environment import SYMBOLS, Unknown


def symbols_in(table: Operation) -> dict[str, Operation]:
    """Remembered while `SYMBOLS` is set, which makes a pass over all calls linear."""
    known = SYMBOLS.get()
    if known is not None and table in known:
        return known[table]
    found: dict[str, Operation] = {}
    for block in table.regions[0].blocks if table.regions else ():
        for op in block.ops:
            if isinstance(name := op.get_attr_or_prop("sym_name"), StringAttr):
                found.setdefault(name.data, op)
    if known is not None:
        known[table] = found
    return found


def remember(op: Operation) -> None:
    """Keep what `SYMBOLS` holds true, after the op was put into a symbol table."""
    name = op.properties.get("sym_name")
    if isinstance(name, StringAttr) and (table := op.parent_op()):
        if (known := (SYMBOLS.get() or {}).get(table)) is not None:
            known[name.data] = op


def table_of(user: Operation) -> Operation:
    """The nearest symbol table around the op."""
    found = user.parent_op()
    while found and not found.has_trait(SymbolTable, value_if_unregistered=False):
        found = found.parent_op()
    if found is None:
        raise Unknown("the op is in no symbol table yet")
    return found


def _table_for(user: Operation, name: str) -> Operation:
    """An unregistered op may be a symbol table, and is taken for one if it has the name."""
    table, around = table_of(user), user.parent_op()
    while around is not None and around is not table:
        if isinstance(around, UnregisteredOp) and name in symbols_in(around):
            return around
        around = around.parent_op()
    return table


def lookup(user: Operation, symbol: str, *kinds: str) -> Operation:
    """The op of that name in the nearest symbol table. It must be one of `kinds`."""
    path = symbol.split("::@")
    found = _table_for(user, path[0])
    for name in path:
        symbols = symbols_in(found)
        if name not in symbols:
            hint = did_you_mean(f"@{name}", (f"@{other}" for other in symbols))
            raise VerifyException(
                f"{user.name} names @{symbol}, which is not defined{hint}"
            )
        found = symbols[name]
    if kinds and found.name not in kinds:
        wanted = " or ".join(kinds)
        raise VerifyException(
            f"{user.name} needs @{symbol} to be a {wanted}, not a {found.name}"
        )
    return found


def resolve(user: Operation, symbol: str) -> list[Operation]:
    """The op for each name in `a::@b`, as far as they are defined."""
    names, path = symbol.split("::@"), []
    with suppress(Unknown, KeyError):
        is_root = user.parent is None and user.has_trait(SymbolTable)
        found = user if is_root else _table_for(user, names[0])
        for name in names:
            path.append(found := symbols_in(found)[name])
    return path
