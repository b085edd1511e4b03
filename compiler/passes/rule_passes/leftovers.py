"""Finds what a pass has left of the dialects that it `lowers`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from xdsl.ir import Attribute, Data, Operation, TypeAttribute

from odsgen.compiler.ir.mentions import dialect_of, mentioned, within
from odsgen.generator.runtime.ir.casts import CAST
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note

Reasons = Callable[[Operation], Iterable[Note]]


def is_promised(found: Pass, op: Operation) -> bool:
    """Whether the pass says that it leaves no such op."""
    interfaces = tuple(found.lowered_interfaces())
    return dialect_of(op_name(op)) in found.lowers or isinstance(op, interfaces)


def require_lowered(found: Pass, root: Operation) -> None:
    require_no_ops(found, root, lambda op: ())
    require_no_types(found, root, {})


def require_no_ops(found: Pass, root: Operation, why: Reasons) -> None:
    left = {op: None for op in walk(root)[1:] if is_promised(found, op)}
    _raise(
        Diagnostic(
            f"the pass {found.name} leaves this {op_name(op)}",
            place_of(op),
            tuple(why(op)),
        )
        for op in left
        # A terminator would have gone with its parent.
        if op.name != CAST
        and not (found.spares and found.spares(op))
        and not (traits_of(type(op)).terminator and op.parent_op() in left)
    )


def require_no_types(
    found: Pass, root: Operation, why: Mapping[Attribute, str]
) -> None:
    @cache
    def left_in(whole: Attribute) -> Attribute | None:
        parts = (p for p in within([whole]) if "." in p.name)
        return next((p for p in parts if dialect_of(p.name) in found.lowers), None)

    def faults(op: Operation) -> Iterator[Diagnostic]:
        # An op may keep its own flags in another dialect's enum, as `math` does.
        own = [
            each
            for each in op.properties.values()
            if isinstance(each, Data) and "." in each.name
        ]
        for left in filter(None, (left_in(a) for a in mentioned(op) if a not in own)):
            noun = "type" if isinstance(left, TypeAttribute) else "attribute"
            note = Note(
                why.get(left, f"no rule of it converts that {noun}"), found.place
            )
            message = (
                f"the pass {found.name} leaves the {noun} {left} in this {op_name(op)}"
            )
            yield Diagnostic(message, place_of(op), (note,))

    if found.lowers:
        _raise(fault for op in walk(root) for fault in faults(op))


def _raise(faults: Iterable[Diagnostic]) -> None:
    if distinct := dict.fromkeys(faults):
        raise Error(*distinct)
