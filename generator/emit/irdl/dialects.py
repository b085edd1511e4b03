"""The IRDL file of each dialect."""

from __future__ import annotations

from pathlib import Path

from odsgen.generator.emit import Files
from odsgen.generator.emit.irdl.constraints import (
    Body,
    Definition,
    can_define,
    is_valid_name,
    symbol,
)
from odsgen.generator.emit.irdl.ops import OpBody, free_label, quoted
from odsgen.generator.emit.rendering import header, render
from odsgen.generator.model.definitions import Op, Parametric
from odsgen.generator.model.library import Library, Module
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Span

_NAMES = "IRDL's names hold only small letters, digits and single underscores"
# Parameters that IRDL reads and prints as a default format does.
_SPELLED_ALIKE = ("STRING", "SYMBOL", "FLAT_SYMBOL", "BOOL", "type", "ATTRIBUTE")


def _comment_lines(doc: str) -> list[str]:
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in doc)
    return [line.rstrip() for line in printable.split("\n") if doc]


class _Dialect:
    def __init__(
        self, library: Library, module: Module, defined: dict[str, Parametric]
    ) -> None:
        self._library = library
        self._defined = defined
        self.module = module
        self.warnings: list[Diagnostic] = []
        self.uses: set[str] = set()
        self.definitions: list[Definition] = []
        for parametric in module.parametrics:
            self._parametric(parametric)
        for op in module.ops:
            self._op(op)
        for enum in module.enums:
            if enum.storage[0] == "#":
                self._warn(
                    f"IRDL leaves out {enum.storage}: it has no keywords", enum.span
                )
        for rule in module.rules:
            self._warn(f"IRDL leaves out {rule.name}: it has no rules", rule.span)

    def _warn(self, message: str, place: Span) -> None:
        self.warnings.append(Diagnostic(message, place, severity="warning"))

    def _add(
        self,
        title: str,
        span: Span,
        losses: list[str],
        body: Body,
        definition: Definition,
    ) -> None:
        if losses:
            self._warn(
                f"IRDL cannot keep all of {title}. It loses {'; '.join(losses)}", span
            )
        self.uses |= body.dialects
        self.definitions.append(definition)

    def _parametric(self, it: Parametric) -> None:
        title = _title(it)
        if title not in self._defined:
            reason = "a type has its name" if can_define(it) else _NAMES
            self._warn(f"IRDL leaves out {title}: {reason}", it.span)
            return
        body, labels = Body(self._library, self._defined), set[str]()
        listed, losses = [], []
        for attr in it.parameters:
            body.is_exact = True
            constraint = body.any_of(body.attribute(attr, is_parameter=True))
            listed.append((free_label(attr.name, labels), constraint))
            losses += [f"what `{attr.name}` may hold"] * (not body.is_exact)
            losses += [f"that `{attr.name}` may be left out"] * (not attr.is_required)
        is_alike = all(attr.kind.form in _SPELLED_ALIKE for attr in it.parameters)
        losses += ["its syntax"] * (it.format.text is not None or not is_alike)
        losses += ["its `verify` clauses"] * bool(it.checks)
        losses += ["its interfaces"] * bool(it.implements)
        losses += [quoted(trait.name for trait in it.traits)] * bool(it.traits)
        keyword, name = "type" if it.is_type else "attribute", it.name.partition(".")[2]
        parts = {"parameters": listed}
        definition = Definition(keyword, name, it.doc, body.constraints, parts)
        self._add(title, it.span, losses, body, definition)

    def _op(self, op: Op) -> None:
        name = op.name.partition(".")[2]
        is_taken = f"!{op.name}" in self._defined or f"#{op.name}" in self._defined
        if is_taken or not is_valid_name(name):
            reason = "a type or an attribute has its name" if is_taken else _NAMES
            self._warn(f"IRDL leaves out {op.name}: {reason}", op.span)
            return
        body = Body(self._library, self._defined)
        writer = OpBody(op, body)
        definition = writer.definition()
        self._add(op.name, op.span, writer.losses, body, definition)


def _title(parametric: Parametric) -> str:
    return ("!" if parametric.is_type else "#") + parametric.name


def _with_those_used(first: _Dialect, dialects: dict[str, _Dialect]) -> list[_Dialect]:
    """`mlir-opt` takes one file, so it holds every dialect whose types are named."""
    found = [first]
    for dialect in found:
        found += [
            dialects[name]
            for name in sorted(dialect.uses)
            if dialects[name] not in found
        ]
    return found


def emit_irdl(library: Library, folder: Path) -> Files:
    modules = [module for module in library.modules if module.is_dialect]
    parametrics = [
        each for module in modules for each in module.parametrics if can_define(each)
    ]
    types = {each.name for each in parametrics if each.is_type}
    defined = {
        _title(each): each
        for each in parametrics
        if each.is_type or each.name not in types
    }
    dialects = {
        m.name: _Dialect(library, m, defined) for m in modules if is_valid_name(m.name)
    }
    warnings = [
        warning for dialect in dialects.values() for warning in dialect.warnings
    ]
    warnings += [
        Diagnostic(
            f"IRDL leaves out the dialect {m.name}: {_NAMES}",
            str(m.files[0]),
            severity="warning",
        )
        for m in modules
        if m.name not in dialects
    ]
    texts = {
        f"{name}.irdl.mlir": render(
            "irdl/dialect.irdl.mlir.jinja",
            header=header(dialect.module.files),
            dialects=_with_those_used(dialect, dialects),
            comment_lines=_comment_lines,
            symbol=symbol,
        )
        for name, dialect in dialects.items()
    }
    return Files(texts, warnings)
