"""Writes a dialect as IRDL, which stock `mlir-opt --irdl-file` loads with no compiler."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from odsgen.generator.emit import Files
from odsgen.generator.emit.irdl.constraints import (
    Body,
    can_define,
    is_valid_name,
    symbol,
)
from odsgen.generator.emit.rendering import header
from odsgen.generator.model.definitions import Attr, Op, Parametric, Region, Slot
from odsgen.generator.model.library import Library, Module
from odsgen.generator.runtime.diagnostics import Diagnostic, Span

_VARIADICITY = {"": "", "?": "optional ", "...": "variadic "}
_NAMES = "IRDL's names hold only small letters, digits and single underscores"
# Parameters that IRDL reads and prints as a default format does.
_SPELLED_ALIKE = ("STRING", "SYMBOL", "FLAT_SYMBOL", "BOOL", "type", "ATTRIBUTE")


def _comment(doc: str) -> list[str]:
    printable = (
        "".join(c if c.isprintable() else " " for c in line) for line in doc.split("\n")
    )
    return [f"// {line}".rstrip() for line in printable if doc]


def _definition(keyword: str, name: str, doc: str, lines: Sequence[str]) -> list[str]:
    head = f"irdl.{keyword} {symbol(name)}"
    body = [f"{head} {{", *(f"  {line}".rstrip() for line in lines), "}"]
    return [*_comment(doc), *(body if lines else [head])]


def _label(name: str, taken: set[str]) -> str:
    """For a part, whose name the IR does not show."""
    words = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name)
    base = "_".join(words).lower()
    base = label = base if base[:1].isalpha() else f"x{base}"
    while label in taken:
        label = f"{base}_{len(taken)}" if label == base else f"{label}0"
    taken.add(label)
    return label


class _OpBody:
    def __init__(self, op: Op, body: Body) -> None:
        self._op = op
        self._body = body
        self._shared: dict[object, str] = {}
        self._labels: set[str] = set()
        self.losses: list[str] = []

    def lines(self) -> list[str]:
        op = self._op
        listed = {
            "operands": [self._slot(slot) for slot in op.operands],
            "results": [self._slot(slot) for slot in op.results],
            "regions": [
                self._region(region) for region in op.regions if region.arity != "..."
            ],
        }
        ends = [
            f"irdl.{noun}({', '.join(items)})"
            for noun, items in listed.items()
            if items
        ]
        if attributes := [
            self._attribute(attr) for attr in op.attributes if attr.is_required
        ]:
            ends.append(f"irdl.attributes {{{', '.join(attributes)}}}")
        self._note_the_rest()
        return [*self._body.lines, *ends]

    def _column(self, name: str) -> tuple[object, ...] | None:
        table = self._op.table
        if not table or name not in table.columns:
            return None
        return tuple(row[table.columns.index(name)] for row in table.rows)

    def _type(self, slot: Slot, column: tuple[object, ...] | None) -> str:
        body = self._body
        generic = next((g for g in self._op.generics if g.name == slot.generic), None)
        key = column or (generic and generic.name)
        if self._op.has("Dual") or self._op.has("Unrollable"):
            return body.any_of(["irdl.any"])
        if key is None or key not in self._shared:
            body.is_exact = True
            choices = (
                [choice for cell in column for choice in body.literal(str(cell))]
                if column
                else body.types(generic.bound if generic else slot.type)
            )
            self.losses += [f"the exact type of `{slot.name}`"] * (not body.is_exact)
            self._shared[key] = body.any_of(choices)
        return self._shared[key]

    def _slot(self, slot: Slot) -> str:
        if slot.arity == "..." and slot.type.sort.name != "type":
            self.losses.append(f"that the types in `{slot.name}` may differ")
        constraint = self._type(slot, self._column(slot.name))
        return (
            f"{_label(slot.name, self._labels)}: {_VARIADICITY[slot.arity]}{constraint}"
        )

    def _region(self, region: Region) -> str:
        slots, arguments = region.arguments, ""
        if slots and any(slot.arity for slot in slots):
            self.losses.append(f"the arguments of `{region.name}`")
        elif slots is not None:
            types = (
                self._type(slot, self._column(slot.generic or "")) for slot in slots
            )
            arguments = f"({', '.join(types)})"
        self.losses += [f"what ends `{region.name}`"] * bool(region.ends)
        return f"{_label(region.name, self._labels)}: {self._body.add(f'irdl.region{arguments}')}"

    def _attribute(self, attr: Attr) -> str:
        self._body.is_exact = True
        constraint = self._body.any_of(self._body.attribute(attr, is_parameter=False))
        self.losses += [f"what `{attr.name}` may hold"] * (not self._body.is_exact)
        return f'"{attr.name}" = {constraint}'

    def _note_the_rest(self) -> None:
        op = self._op
        columns = list(
            {c for s in (*op.operands, *op.results) if (c := self._column(s.name))}
        )
        is_product = math.prod(len(set(c)) for c in columns) == len(
            set(zip(*columns, strict=True))
        )
        is_sized = any(
            sum(bool(s.arity) for s in side) > 1 for side in (op.operands, op.results)
        )
        optional = _quoted(attr.name for attr in op.attributes if not attr.is_required)
        facts = {
            "which of its types go together": columns and not is_product,
            f"the optional {optional}": optional,
            "its properties, which go in `{...}` and not in `<{...}>`": op.attributes
            or is_sized,
            "its list of regions": any(region.arity == "..." for region in op.regions),
            "its successors": op.successors,
            "its `verify` clauses": op.checks or op.target_checks,
            "its format": op.format.text is not None,
            _quoted(trait.name for trait in op.traits): op.traits,
            "its effects": op.effects,
            "its interfaces": op.implements,
            "its folds": op.folds,
            "what it requires": op.requires,
            "its lowering": op.lowerings,
        }
        self.losses += [loss for loss, applies in facts.items() if applies]


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


class _Dialect:
    def __init__(
        self, library: Library, module: Module, defined: dict[str, Parametric]
    ) -> None:
        self._library = library
        self._defined = defined
        self.module = module
        self.warnings: list[Diagnostic] = []
        self.uses: set[str] = set()
        self._lines: list[str] = []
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
        self.lines = _definition("dialect", module.name, module.doc, self._lines[1:])

    def _warn(self, message: str, place: Span) -> None:
        self.warnings.append(Diagnostic(message, place, severity="warning"))

    def _add(
        self, title: str, span: Span, losses: list[str], body: Body, lines: list[str]
    ) -> None:
        if losses:
            self._warn(
                f"IRDL cannot keep all of {title}. It loses {'; '.join(losses)}", span
            )
        self.uses |= body.dialects
        self._lines += ["", *lines]

    def _parametric(self, it: Parametric) -> None:
        title = _title(it)
        if title not in self._defined:
            reason = "a type has its name" if can_define(it) else _NAMES
            self._warn(f"IRDL leaves out {title}: {reason}", it.span)
            return
        body, labels, listed, losses = (
            Body(self._library, self._defined),
            set[str](),
            [],
            [],
        )
        for attr in it.parameters:
            body.is_exact = True
            constraint = body.any_of(body.attribute(attr, is_parameter=True))
            listed.append(f"{_label(attr.name, labels)}: {constraint}")
            losses += [f"what `{attr.name}` may hold"] * (not body.is_exact)
            losses += [f"that `{attr.name}` may be left out"] * (not attr.is_required)
        is_alike = all(attr.kind.form in _SPELLED_ALIKE for attr in it.parameters)
        losses += ["its syntax"] * (it.format.text is not None or not is_alike)
        losses += ["its `verify` clauses"] * bool(it.checks)
        losses += [_quoted(trait.name for trait in it.traits)] * bool(it.traits)
        lines = [*body.lines, f"irdl.parameters({', '.join(listed)})"] if listed else []
        keyword, name = "type" if it.is_type else "attribute", it.name.partition(".")[2]
        self._add(
            title, it.span, losses, body, _definition(keyword, name, it.doc, lines)
        )

    def _op(self, op: Op) -> None:
        name = op.name.partition(".")[2]
        is_taken = f"!{op.name}" in self._defined or f"#{op.name}" in self._defined
        if is_taken or not is_valid_name(name):
            reason = "a type or an attribute has its name" if is_taken else _NAMES
            self._warn(f"IRDL leaves out {op.name}: {reason}", op.span)
            return
        body = Body(self._library, self._defined)
        writer = _OpBody(op, body)
        lines = _definition("operation", name, op.doc, writer.lines())
        self._add(op.name, op.span, writer.losses, body, lines)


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
    texts = {}
    for name, dialect in dialects.items():
        lines = [f"// {header(dialect.module.files)}"]
        lines += [
            line
            for each in _with_those_used(dialect, dialects)
            for line in ("", *each.lines)
        ]
        texts[f"{name}.irdl.mlir"] = "\n".join([*lines, ""])
    return Files(texts, warnings)
