"""What the editor shows about a name, in Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from odsgen.cli.lsp.meanings import Feature, Function, Meaning
from odsgen.cli.lsp.stretches import Local, stretch_of
from odsgen.generator.check.checker import Broken, Checker
from odsgen.generator.check.driver import gather
from odsgen.generator.check.expressions.special_forms import SPECIAL_FORMS
from odsgen.generator.check.selection import modules_about
from odsgen.generator.check.sources import Declared, Namespace
from odsgen.generator.emit.docs.markdown import code, code_block, fact_list, paragraphs
from odsgen.generator.emit.docs.reference import OpFacts, Reference
from odsgen.generator.model.functions import FUNCTIONS, signature
from odsgen.generator.runtime.support.diagnostics import Error, Span
from odsgen.generator.runtime.support.environment import Unknown
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.syntax import tree

_MOST_LINES = 40


def describe(checker: Checker, meaning: Meaning) -> str:
    with room_to_recurse():
        return "\n\n".join(filter(None, _blocks(checker, meaning)))


def _blocks(checker: Checker, meaning: Meaning) -> Iterator[str]:
    match meaning:
        case Declared():
            facts = _facts(checker, meaning) if meaning.keyword == "op" else None
            yield from _op(facts) if facts else _item(checker, meaning)
        case Namespace():
            noun = "dialect" if meaning.is_dialect else "library"
            yield f"The {noun} {code(meaning.home.name)}"
            place = re.search(r"^dialect ", meaning.files[0].source.text, re.MULTILINE)
            if place:
                yield _doc_above(Span(meaning.files[0].source, *place.span()))
        case Local():
            yield _listing(meaning.declaration.text.splitlines())
            yield _doc_above(meaning.declaration)
        case tree.Case():
            value = f" = {meaning.value.span.text}" if meaning.value else ""
            yield _listing([meaning.name.text + value])
            yield paragraphs(meaning.doc)
        case Feature(name, entry):
            yield f"The feature {code(entry.key.text)} of {name.partition('.')[0]}"
            implied = entry.value.items if isinstance(entry.value, tree.List) else ()
            yield fact_list(implies=[item.span.text.strip('"') for item in implied])
        case Function(name):
            yield f"The function {code(name)}"
            if form := SPECIAL_FORMS.get(name):
                yield f"{code(form.usage)}: {form.doc}"
            else:
                yield FUNCTIONS[name].run.__doc__ or ""
                function = signature(FUNCTIONS[name])
                for at, (key, sort) in enumerate(function.parameters.items()):
                    yield f"- {code(key)}: {sort}{', optional' * (at >= function.required)}"


def _listing(lines: Sequence[str]) -> str:
    left = len(lines) - _MOST_LINES
    more = [f"// and {left} more"] if left > 1 else lines[_MOST_LINES:]
    return code_block("\n".join([*lines[:_MOST_LINES], *more]), "ods")


def _doc_above(span: Span) -> str:
    *above, same = span.source.text[: span.start].split("\n")
    lines: list[str] = []
    while above and not same.strip() and above[-1].lstrip().startswith("///"):
        lines.insert(0, above.pop().lstrip()[3:].removeprefix(" "))
    return paragraphs("\n".join(lines))


def _facts(checker: Checker, declared: Declared) -> OpFacts | None:
    """None where the op has a mistake."""
    with suppress(Broken, Error):
        library = gather(checker, modules_about(checker, [declared.full_name]))
        op = library.op_named(declared.full_name)
        return Reference(library).facts(op, with_example=False) if op else None
    return None


def _op(facts: OpFacts) -> Iterator[str]:
    yield _listing([f"op {facts.signature}"])
    yield paragraphs(facts.doc)
    if facts.overloads:
        yield from ("Overloads:", _listing(facts.overloads))
    yield fact_list(
        where=facts.where,
        requires=[facts.requires],
        verifies=facts.checks,
        traits=facts.traits,
        interfaces=facts.interfaces,
        lowering=facts.lowering,
        selects=facts.selects,
        format=[facts.format or ""],
    )


def _item(checker: Checker, declared: Declared) -> Iterator[str]:
    item = declared.item
    place = item.name.span
    stretch = stretch_of(item)
    yield _listing((stretch.span if stretch else place).text.splitlines())
    yield paragraphs(item.doc)
    if declared.keyword == "alias":
        with suppress(Broken, Error, Unknown):
            body = checker.head(declared).body
            if body.sort.name in ("type", "set"):
                with checker.evaluator.meter.definition(place):
                    value = checker.evaluator.value(body, None)
                members = getattr(value, "members", None)
                yield _listing([str(each) for each in members or [value]])
