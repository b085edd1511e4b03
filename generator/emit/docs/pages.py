"""Writes a module's reference page, in Markdown."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from odsgen.generator.emit.docs import markdown
from odsgen.generator.emit.docs.explanation import UNPROVEN
from odsgen.generator.emit.docs.markdown import code, code_block, line, paragraphs
from odsgen.generator.emit.docs.reference import Reference
from odsgen.generator.emit.python.module import module_name
from odsgen.generator.emit.quoting import attr_type, source
from odsgen.generator.emit.rendering import header
from odsgen.generator.model.definitions import Enum, Op, Parametric
from odsgen.generator.model.library import (
    Function,
    Group,
    Interface,
    Library,
    Module,
    Setting,
    Target,
)

_Blocks = Iterator[str]


def emit_docs(library: Library, folder: Path) -> dict[str, str]:
    reference = Reference(library)
    pages = {m: list(filter(None, _page(m, reference))) for m in library.modules}
    return {
        f"{module_name(module.home)}.md": "\n\n".join(blocks) + "\n"
        for module, blocks in pages.items()
    }


def _page(module: Module, reference: Reference) -> _Blocks:
    yield f"<!-- {header(module.files).replace('-->', '--?')} -->"
    yield f"# The {code(module.name)} {'dialect' if module.is_dialect else 'library'}"
    yield paragraphs(module.doc)
    functions = [f for f in module.functions if f.keyword != "alias"]
    sections: dict[str, Iterable[Iterable[str]]] = {
        "Ops": (_op(op, reference) for op in module.ops),
        "Types": (_parametric(p) for p in module.parametrics if p.is_type),
        "Attributes": (_parametric(p) for p in module.parametrics if not p.is_type),
        "Enums": map(_enum, module.enums),
        "Interfaces": map(_interface, module.interfaces),
        "Traits": (_titled(t.ref.name, t.doc) for t in module.traits),
        "Aliases": (_alias(f) for f in module.functions if f.keyword == "alias"),
        "Functions and directives": map(_function, functions),
        "Rules": [_rules(module)],
        "Targets": map(_target, module.targets),
    }
    for title, items in sections.items():
        if blocks := [block for item in items for block in item if block]:
            yield f"## {title}"
            yield from blocks


def _titled(name: str, doc: str) -> list[str]:
    return [f"### {code(name)}", paragraphs(doc)]


def fact_list(**facts: Sequence[str]) -> str:
    """A list, with a line for each fact that has any items."""
    return "\n".join(
        f"- {title.replace('_', ' ').capitalize()}: {', '.join(map(code, items))}"
        for title, items in facts.items()
        if any(items)
    )


def _op(op: Op, reference: Reference) -> _Blocks:
    facts = reference.facts(op)
    yield from _titled(op.name, op.doc)
    yield code_block(facts.signature)
    yield f"This op is {UNPROVEN}." if facts.unproven else ""
    rows = [[code(p.name), p.role, code(p.type), line(p.doc)] for p in facts.parts]
    yield markdown.table(["Name", "Role", "Type", "Meaning"], rows)
    yield fact_list(
        where=facts.where,
        requires=[facts.requires],
        verifies=facts.checks,
        immediates=facts.immediates,
        traits=facts.traits,
        effects=facts.effects,
        interfaces=facts.interfaces,
        lowering=facts.lowering,
        selects=facts.selects,
        rules=facts.rules,
        format=[facts.format or ""],
        defined_in=[os.path.basename(op.span.source.name)],
    )
    if facts.overloads:
        yield from ("Overloads:", code_block("\n".join(facts.overloads)))
    if facts.example:
        yield from ("Example:", code_block(facts.example, "mlir"))


def _parametric(kind: Parametric) -> _Blocks:
    yield from _titled(("!" if kind.is_type else "#") + kind.name, kind.doc)
    rows = [[code(p.name), code(attr_type(p)), line(p.doc)] for p in kind.parameters]
    yield markdown.table(["Parameter", "Kind", "Meaning"], rows)
    yield fact_list(
        verifies=[check.text for check in kind.checks],
        traits=[trait.name for trait in kind.traits],
        format=[kind.format.text or ""],
    )


def _enum(enum: Enum) -> _Blocks:
    yield from _titled(enum.ref.name, enum.doc)
    noun = "Flags, which may be combined" if enum.is_flags else "One of these cases"
    yield f"{noun}, stored as {code(enum.storage)}."
    rows = [[code(case.name), str(case.value), line(case.doc)] for case in enum.cases]
    yield markdown.table(["Case", "Value", "Meaning"], rows)


def _call(function: Function) -> str:
    names = ", ".join(parameter.name for parameter in function.parameters)
    is_bare = function.keyword == "property"
    return function.name if is_bare else f"{function.name}({names})"


def _interface(interface: Interface) -> _Blocks:
    yield from _titled(interface.ref.name, interface.doc)
    rows = [[code(_call(q)), str(q.result), line(q.doc)] for q in interface.questions]
    yield markdown.table(["Question", "Answer", "Meaning"], rows)


def _alias(alias: Function) -> _Blocks:
    yield from _titled(alias.name, alias.doc)
    yield code(alias.text)


def _function(function: Function) -> _Blocks:
    yield from _titled(_call(function), function.doc)
    rows = [[code(p.name), str(p.sort)] for p in function.parameters]
    rows += [["result", str(function.result)]] * (function.keyword != "directive")
    yield markdown.table(["Parameter", "Value"], rows)
    yield fact_list(python=[function.path or ""])


def _rules(module: Module) -> _Blocks:
    lines = [f"convert {rule.text}" for rule in module.type_rules]
    for rule in module.rules:
        named = f"rewrite {rule.name.strip('`')}:"
        lines.append(f"{'convert' if rule.stage == 'convert' else named} {rule.text}")
    yield code_block("\n".join(lines)) if lines else ""


def _target(target: Target) -> _Blocks:
    yield from _titled(target.name, target.doc)
    yield fact_list(inherits_from=[target.base.name if target.base else ""])
    yield code_block("\n".join(_entries(target.entries))) if target.entries else ""


def _entries(entries: Sequence[Setting | Group]) -> _Blocks:
    for entry in entries:
        if isinstance(entry, Setting):
            yield f"{entry.key} {'+=' if entry.appends else '='} {source(entry.value)}"
        else:
            copies = "" if entry.copies is None else f"[{entry.copies}]"
            yield f"{entry.keyword} {entry.key}{copies} {{"
            yield from (f"  {inner}" for inner in _entries(entry.entries))
            yield "}"
