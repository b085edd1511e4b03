"""A document's outline, and the icon of each kind of name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from odsgen.cli.lsp.positions import Positions
from odsgen.cli.lsp.stretches import Stretch, Stretches
from odsgen.generator.check.expressions.source_text import written
from odsgen.generator.runtime.support.diagnostics import Span
from odsgen.generator.syntax import tree

# By the names that the protocol's kinds of symbol and kinds of completion share.
_ICONS = {
    kind: icon
    for icon, kinds in {
        "Module": "dialect module",
        "Function": "op def extern directive",
        "Constructor": "family",
        "Class": "type attr",
        "Enum": "enum flags",
        "EnumMember": "case feature",
        "Interface": "interface trait extend",
        "Method": "method",
        "Operator": "rewrite convert pass",
        "Struct": "target features cpus device cost",
        "Constant": "alias",
        "Variable": "local",
        "Property": "member = +=",
        "Keyword": "keyword",
    }.items()
    for kind in kinds.split()
}
_DEEPEST = 16


def completion_kind(kind: str) -> types.CompletionItemKind:
    return types.CompletionItemKind[_ICONS[kind]]


def outline(stretches: Stretches, positions: Positions) -> list[types.DocumentSymbol]:
    def symbol(
        kind: str,
        name: tree.Name,
        whole: Span | None = None,
        children: Sequence[types.DocumentSymbol] = (),
    ) -> types.DocumentSymbol:
        _, start, end = whole or name.span
        last = positions.position(max(end, name.span.end))
        return types.DocumentSymbol(
            name=name.text.strip() or '""',
            detail=kind if kind.isalpha() else None,
            kind=types.SymbolKind[_ICONS[kind]],
            range=types.Range(
                positions.position(start), max([last, *(c.range.end for c in children)])
            ),
            selection_range=positions.range(name.span.start, name.span.end),
            children=list(children),
        )

    def entries(
        rows: Sequence[tree.Entry], depth: int
    ) -> Iterator[types.DocumentSymbol]:
        for row in rows if depth < _DEEPEST else ():
            whole = row.value and row.key.span.to(row.value.span)
            inner = list(entries(row.entries, depth + 1))
            yield symbol(row.operator, row.key, whole, inner)

    def parts(item: tree.Item) -> Iterator[types.DocumentSymbol]:
        yield from (symbol("case", case.name) for case in item.cases)
        yield from (symbol("method", method.name) for method in item.methods)
        yield from entries(item.entries, 0)

    return [
        symbol(s.keyword, _title(s), s.span, list(parts(s.item)) if s.item else ())
        for s in stretches.all
        if s.keyword != "use"
    ]


def _title(stretch: Stretch) -> tree.Name:
    if stretch.keyword == "convert" and stretch.item and stretch.item.pattern:
        span = stretch.item.pattern.value.span
        return tree.Name(written(span), span)
    return stretch.name
