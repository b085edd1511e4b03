"""The facts about an op as plain text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from odsgen.generator.emit.docs.reference import OpFacts

UNPROVEN = "not known to compile: LLVM was not shown to take each of its overloads"


def explanation(facts: OpFacts, on_target: str = "") -> str:
    shown = [p for p in facts.parts if p.doc or p.role in ("region", "successor")]
    parts = [" ".join(f"{p.role} {p.name} {p.type} {p.doc}".split()) for p in shown]
    sections: dict[str, Sequence[str]] = {
        "Signature": [facts.signature],
        "Where": facts.where,
        "Parts": parts,
        "Overloads": facts.overloads,
        "Verifies": facts.checks,
        "Requires": [facts.requires or "nothing"],
        "Target": [on_target] if on_target else [],
        "Back end": [UNPROVEN] if facts.unproven else [],
        "Immediates": facts.immediates,
        "Traits": [", ".join(facts.traits)] if facts.traits else [],
        "Effects": facts.effects,
        "Interfaces": facts.interfaces,
        "Means": facts.meaning,
        "Lowering": facts.lowering
        or ["what it means" if facts.meaning else "none of its own"],
        "Selects": facts.selects,
        "Rules": facts.rules,
        "Format": [" ".join(facts.format.split())] if facts.format else [],
        "Example": facts.example.splitlines(),
        "Defined at": [facts.defined_at],
    }
    lines = [facts.name, *textwrap.indent(facts.doc, "  ").splitlines(), ""]
    for title, items in sections.items():
        for at, item in enumerate(items):
            lines.append(f"{'' if at else title:<12}{item}")
    # A doc must not steer the terminal.
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", "?", "\n".join(lines)) + "\n"
