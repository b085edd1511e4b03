"""Prepares the values of a module's reference page, for `templates/docs/page.md.jinja`."""

from __future__ import annotations

import os
from pathlib import Path

from odsgen.generator.emit.docs import markdown
from odsgen.generator.emit.docs.explanation import UNPROVEN
from odsgen.generator.emit.docs.markdown import code, line
from odsgen.generator.emit.docs.reference import OpFacts, Reference, rule_text
from odsgen.generator.emit.python.module import module_name
from odsgen.generator.emit.quoting import attr_type, source
from odsgen.generator.emit.rendering import header, render
from odsgen.generator.model.definitions import Enum, Op, Parametric
from odsgen.generator.model.library import Function, Interface, Library, Module, Pass

_Rows = list[list[str]]


def emit_docs(library: Library, folder: Path) -> dict[str, str]:
    reference = Reference(library)
    return {f"{module_name(m.home)}.md": _page(m, reference) for m in library.modules}


def _page(module: Module, reference: Reference) -> str:
    page = render(
        "docs/page.md.jinja",
        **_TEMPLATE_GLOBALS,
        header=header(module.files),
        module=module,
        ops=[_op(op, reference) for op in module.ops],
        types=[kind for kind in module.parametrics if kind.is_type],
        attributes=[kind for kind in module.parametrics if not kind.is_type],
        rules=_rules(module),
    )
    return page.removesuffix("\n")


def _rules(owner: Module | Pass) -> list[str]:
    conversions = (f"convert {rule.text}" for rule in owner.type_rules)
    general = owner.interface_rules if isinstance(owner, Pass) else ()
    return [*conversions, *map(rule_text, (*owner.rules, *general))]


def _steps(found: Pass) -> list[str]:
    return [step if isinstance(step, str) else step.flag for step in found.steps or ()]


def _op(op: Op, reference: Reference) -> tuple[OpFacts, str, _Rows]:
    facts = reference.facts(op)
    rows = [[code(p.name), p.role, code(p.type), line(p.doc)] for p in facts.parts]
    return facts, os.path.basename(op.span.source.name), rows


def _parameter_rows(kind: Parametric) -> _Rows:
    return [[code(p.name), code(attr_type(p)), line(p.doc)] for p in kind.parameters]


def _case_rows(enum: Enum) -> _Rows:
    return [[code(case.name), str(case.value), line(case.doc)] for case in enum.cases]


def _question_rows(interface: Interface) -> _Rows:
    return [[code(_call(q)), str(q.result), line(q.doc)] for q in interface.questions]


def _function_rows(function: Function) -> _Rows:
    rows = [[code(p.name), str(p.sort)] for p in function.parameters]
    return rows + [["result", str(function.result)]] * (function.keyword != "directive")


def _call(function: Function) -> str:
    names = ", ".join(parameter.name for parameter in function.parameters)
    is_bare = function.keyword == "property"
    return function.name if is_bare else f"{function.name}({names})"


_TEMPLATE_GLOBALS = {
    "code": code,
    "code_block": markdown.code_block,
    "paragraphs": markdown.paragraphs,
    "fact_list": markdown.fact_list,
    "without_empty_columns": markdown.without_empty_columns,
    "source": source,
    "call": _call,
    "parameter_rows": _parameter_rows,
    "case_rows": _case_rows,
    "question_rows": _question_rows,
    "function_rows": _function_rows,
    "rules_of": _rules,
    "steps_of": _steps,
    "unproven": UNPROVEN,
}
