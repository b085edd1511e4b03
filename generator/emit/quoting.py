"""Parts of a definition, as `.ods` spells them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from odsgen.generator.check.expressions.source_text import written
from odsgen.generator.model import definitions as model
from odsgen.generator.model.expressions import Expr
from odsgen.generator.runtime.support.diagnostics import Span


def summary(doc: str) -> str:
    """The first sentence."""
    paragraph = " ".join(doc.strip().split("\n\n")[0].split())
    return re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?![a-z])", paragraph)[0]


def source(written_at: Expr | Span | None) -> str:
    span = written_at.span if isinstance(written_at, Expr) else written_at
    return written(span) if span else ""


def attr_type(attr: model.Attr) -> str:
    """All that follows its name in a signature."""
    text = " ".join(attr.kind.text.split()) + "?" * attr.is_optional
    text += f" in {source(attr.allowed)}" if attr.allowed else ""
    return text + (f" = {source(attr.default)}" if attr.default else "")


def grouped(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def called(name: str, arguments: Sequence[str]) -> str:
    return f"{name}({', '.join(arguments)})" if arguments else name


def guarded(text: str, guard: Expr | None) -> str:
    return f"{text} if {source(guard)}" if guard else text


def slot_type(slot: model.Slot) -> str:
    return source(slot.type_span) + slot.arity


def slots_text(slots: Sequence[model.Slot]) -> list[str]:
    return [f"{slot.name}: {slot_type(slot)}" for slot in slots]


def signature(op: model.Op) -> str:
    generics = ", ".join(f"{g.name}: {' '.join(g.text.split())}" for g in op.generics)
    attrs = "".join(f", {a.name}: {attr_type(a)}" for a in op.attributes)
    inputs = ", ".join(slots_text(op.operands)) + attrs.replace(",", ";", 1)
    results = f" -> ({', '.join(slots_text(op.results))})" if op.results else ""
    if [slot.name for slot in op.results] == ["result"]:
        results = f" -> {slot_type(op.results[0])}"
    return f"{generics and f'[{generics}]'}({inputs}){results}"
