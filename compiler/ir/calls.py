"""What a call runs and where that returns, by the interfaces `Call` and `Callable`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from odsgen.compiler.ir.symbol_uses import SymbolUses
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.symbols import resolve
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of

# LLVM's attributes, which a function of any dialect may carry.
_INTERPOSABLE = ("linkonce", "weak")
_COPYING = {"llvm.byval", "llvm.inalloca", "llvm.preallocated"}


def arguments_of(call: Operation) -> Sequence[SSAValue]:
    return prelude.Call(call).arguments or ()


def body_of(op: Operation) -> Region | None:
    """None for a declaration, and for an op that is not callable."""
    body = prelude.Callable(op).body if isinstance(op, prelude.Callable) else None
    return body if body and body.first_block else None


def entry_of(function: Operation) -> Block:
    body = body_of(function)
    assert body is not None
    return body.blocks[0]


def callee_of(call: Operation) -> Operation | None:
    """The op with a body that it calls, if it is a call and that is known."""
    if not isinstance(call, prelude.Call):
        return None
    match callee := prelude.Call(call).callee:
        case OpResult():
            found = callee.op
        case str() if len(path := resolve(call, callee)) > callee.count("::@"):
            found = path[-1]
        case _:
            return None
    return found if body_of(found) else None


def is_return(end: Operation) -> bool:
    """Of an op that leaves a callable's body. One with effects might instead abort."""
    if not traits.is_terminator(end):
        return False
    if end.has_trait(traits.ReturnLike) or effects_of(end) == PURE:
        return True
    owner = end.parent_op()
    definition = owner and definition_of(owner)
    return bool(definition and any(r.ends == end.name for r in definition.spec.regions))


def references_in(ops: Iterable[Operation]) -> Counter[Operation]:
    """How often the ops name each symbol, in calls or otherwise."""
    uses = SymbolUses()
    return Counter(symbol for op in ops for symbol in uses.symbols(op))


def is_final(function: Operation) -> bool:
    """Whether its body is all that a call does: no copy is made for it, no other linked."""
    linkage = function.properties.get(
        "linkage", function.attributes.get("llvm.linkage")
    )
    arguments: Any = function.get_attr_or_prop("arg_attrs") or ()
    return (
        bool(prelude.Callable(function).may_inline)
        and getattr(getattr(linkage, "data", None), "name", "") not in _INTERPOSABLE
        and all(_COPYING.isdisjoint(each.data) for each in arguments)
    )
