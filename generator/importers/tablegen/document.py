"""The new file: its items in order, and what is done about those that `check` refuses."""

from __future__ import annotations

import re
from collections.abc import Sequence

from odsgen.generator.importers.tablegen.context import Context
from odsgen.generator.importers.tablegen.items import Item, doc_lines, documentation
from odsgen.generator.importers.tablegen.op_formats import GENERIC, lose_format
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Span

HELPERS = {
    "DialectType": """
/// Stands for the types that only C++ defines, or a dialect that has no `.ods`.
alias DialectType = where(for T in Any: not isa(T, Int | Signed | Unsigned | index | Float
  | Complex | Function | Tuple | Shaped | none))
""",
    "InferredType": """
/// Stands in a format for a type that C++ infers. Write that type as an expression in the
/// op's signature, such as `-> a.type.elem`, and take this out of the format.
directive InferredType(type: any) = "TODO"
""",
    # MLIR's traits let a dynamic size, or an unranked type, stand for any other.
    "same_shape": """
/// Whether two types can have one shape at run time.
def same_shape(a: Type, b: Type) -> bool = isa(a, Shaped) == isa(b, Shaped)
  and (isa(a, Unranked) or isa(b, Unranked) or a.rank == b.rank
  and all(for i in range(a.rank): a.shape[i] == b.shape[i] or min(a.shape[i], b.shape[i]) == dynamic))
""",
    "same_rank": """
/// Whether two types can have one rank at run time.
def same_rank(a: Type, b: Type) -> bool = not isa(a, Shaped) or not isa(b, Shaped)
  or isa(a, Unranked) or isa(b, Unranked) or a.rank == b.rank
""",
}


class Document:
    def __init__(self, context: Context, origin: str, items: Sequence[Item]) -> None:
        self._context = context
        self._origin = origin
        self._items = items
        self._starts: list[tuple[int, Item]] = []

    def text(self) -> str:
        context = self._context
        code, used = _code(self._items), list[Item]()
        # One may have been made on the way to a set that did not need it.
        for item in reversed([*context.markers.values(), *context.aliases.values()]):
            if re.search(rf"\b{item.title}\b", code):
                used.insert(0, item)
                code += _code([item])
        named = [*(item for _, item in context.enums.values()), *used]
        clauses = "".join(clause for item in self._items for clause in item.clauses)
        called = set(re.findall(r"custom<(\w+)>", clauses))
        named += (item for item in context.directives.values() if item.title in called)
        code = " ".join([code, *called])
        uses = sorted(name for name in context.uses if re.search(rf"\b{name}\.", code))
        lines = [f"// Imported from {self._origin}.", ""]
        lines += [*doc_lines(documentation(context.dialect)), f"dialect {context.name}"]
        lines += (f"use {name}" for name in uses)
        lines += (
            text for name, text in HELPERS.items() if re.search(rf"\b{name}\b", code)
        )
        texts, length = ["\n".join(lines) + "\n\n"], 0
        self._starts = []
        for item in (*named, *self._items):
            length += len(texts[-1])
            self._starts.append((length, item))
            texts.append(f"{item.text()}\n")
        return "".join(texts)

    @property
    def items(self) -> list[Item]:
        return [item for _, item in self._starts]

    def leave_out_refused(self, diagnostics: Sequence[Diagnostic]) -> bool:
        """Leaves out the least that ends these errors in `text()`. False if nothing does."""
        found: dict[Item, tuple[int, str]] = {}
        for diagnostic in diagnostics:
            if isinstance(span := diagnostic.place, Span):
                earlier = [pair for pair in self._starts if pair[0] <= span.start]
                if earlier and earlier[-1][1].head:
                    start, item = earlier[-1]
                    found.setdefault(item, (span.start - start, diagnostic.message))
        # An op's error may only follow from that of a type, which is mended first.
        first = {item: found[item] for item in found if not item.record.isa("Op")}
        for item, (offset, message) in (first or found).items():
            _leave_out(item, offset, message.partition("\n")[0])
        return bool(found)


def _code(items: Sequence[Item]) -> str:
    lines = (line for item in items if item.head for line in (item.head, *item.clauses))
    return re.sub(r'///.*|"(?:\\.|[^"\\])*"', "", "\n".join(lines))


def _leave_out(item: Item, offset: int, cause: str) -> None:
    text = item.text()
    end = len(text) - len("\n}\n")
    for at in reversed(range(len(item.clauses))):
        clause = item.clauses[at]
        start = end - len(clause)
        if start <= offset <= end:
            if _leave_out_clause(item, at, offset - start, cause):
                return
        end = start - 1
    if item.spare_heads:
        item.head, lost = item.spare_heads.pop(0)
        item.lose("constraint", f"{lost}, since {cause}")
        return
    item.head, item.losses = "", []
    item.lose("definition", f"all of {item.title}, since {cause}")


def _leave_out_clause(item: Item, at: int, offset: int, cause: str) -> bool:
    keyword, _, rest = item.clauses[at].partition(" ")
    kept: list[str] = []
    uninferred = re.fullmatch(
        r"the type of (`\w+`) cannot be inferred; add `(.*)`", cause
    )
    if keyword == "format" and uninferred:
        kept = [f'format {rest} " `` custom<InferredType>({uninferred[2]})"']
        text = f"how C++ infers the type of {uninferred[1]}; it has the generic form until you replace `InferredType`"
        item.lose("directive", text)
    elif keyword == "format" and rest != "generic":
        kept = [GENERIC] * item.record.isa("Op")
        lose_format(item, cause)
    elif keyword == "verify":
        message = rest.rpartition(" else ")[2]
        item.lose("constraint", f"the check {message}, since {cause}")
    elif keyword == "is":
        traits = list(re.finditer(r"\w+(\(.*?\))?", rest))
        refused = next(found for found in traits if found.end() + 3 > offset)
        others = [found[0] for found in traits if found is not refused]
        kept = [f"is {', '.join(others)}"] * bool(others)
        item.lose("trait", f"the trait {refused[0]}, since {cause}")
    elif keyword == "implements":
        item.lose("interface", f"`implements {rest}`, since {cause}")
    elif keyword == "region" and " ends " in rest:
        kept = [item.clauses[at].partition(" ends ")[0]]
        item.lose("trait", f"the terminator in `region {rest}`, since {cause}")
    else:
        return False
    item.clauses[at : at + 1] = kept
    return True
