"""The names and keywords that can stand at the cursor."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from odsgen.cli.lsp.meanings import BUILDING, Cursor
from odsgen.generator.check.expressions.calls import FUNCTION_NAMES
from odsgen.generator.check.expressions.elaboration import KNOWN_NAMES
from odsgen.generator.check.expressions.members import MEMBER_NAMES
from odsgen.generator.check.names.resolution import is_visible
from odsgen.generator.check.ops.traits import EFFECTS
from odsgen.generator.check.sources import Declared, builtin_files
from odsgen.generator.check.targets.features import architectures
from odsgen.generator.check.types.kinds import KIND_NAMES
from odsgen.generator.runtime.targets import keys
from odsgen.generator.syntax.tokens import (
    CLAUSE_KEYWORDS,
    INNER_KEYWORDS,
    ITEM_KEYWORDS,
)

_WITH_CLAUSES = ("op", "family", "type", "attr", "trait", "extend")
_IN_EXPRESSIONS = ("alias", "def", "extern", "enum", "flags", "attr")

_TARGET_KEYS = tuple(dict.fromkeys(path[0] for path in keys.RULES))
_PLAIN = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)


class Choice(NamedTuple):
    name: str
    """With all its qualifiers, and no quotes."""
    kind: str
    """An item's keyword, or one of keyword, module, local, member, case and feature."""
    declared: Declared | None = None

    @property
    def spelling(self) -> str:
        if not self.declared or _PLAIN.fullmatch(self.declared.name):
            return self.name
        module = self.name.removesuffix(self.declared.name)
        return f'{module or self.declared.file.namespace.home.name + "."}"{self.declared.name}"'


def choices(cursor: Cursor) -> list[Choice]:
    """Those that go on from the last dot. The editor narrows them down as one types."""
    if cursor.is_in_text:
        return []
    start = cursor.word.start + len(cursor.sigil)
    typed = cursor.word.source.text[start : cursor.offset].replace('"', "")
    owner = typed.rpartition(".")[0]
    prefix = owner and f"{owner}."
    found = {c.name: c for c in _choices(cursor, owner) if c.name.startswith(prefix)}
    return list(found.values())


def _choices(cursor: Cursor, owner: str) -> Iterable[Choice]:
    opened, keyword = cursor.surroundings
    item = cursor.before[0].text if cursor.before else ""
    previous = cursor.previous
    if cursor.sigil == "$" or (keyword in EFFECTS and previous in (keyword, ",")):
        return _plain(cursor.locals, "local")
    if cursor.sigil:
        kind = "type" if cursor.sigil == "!" else "attr"
        found = _items(cursor, "", kind, every=True)
        return [c for c in found if c.declared and c.name == c.declared.full_name]
    if cursor.is_in_string:
        if previous == "format":
            return _items(cursor, owner, "directive")
        return _expression(cursor, owner)
    _, column = cursor.word.source.position(cursor.word.start)
    if not item or (column == 1 and not opened):
        return _plain(ITEM_KEYWORDS, "keyword")
    if len(cursor.before) == 1 and item not in ("extend", "convert"):
        return _modules(cursor) if item == "use" else ()
    if previous in ("ends", "wraps", "extend"):
        return _items(cursor, owner, "op")
    if item == "target" and previous == ":":
        return _items(cursor, owner, "target")
    if item == "op" and previous == "=" and not opened:
        return _items(cursor, owner, "family")
    if opened == "{" and keyword in ("is", "implements") and previous in (keyword, ","):
        return _items(cursor, owner, "trait" if keyword == "is" else "interface")
    starts = previous == "{" or (cursor.starts_line and _is_finished(cursor))
    if starts and opened == "{" and item in _WITH_CLAUSES:
        return _plain(CLAUSE_KEYWORDS, "keyword")
    if starts and opened.endswith("{") and item == "target" and not owner:
        return [*_plain(("device", "cost"), "keyword"), *_plain(_TARGET_KEYS, "local")]
    return _expression(cursor, owner)


def _is_finished(cursor: Cursor) -> bool:
    """Whether what comes before could end a clause."""
    last = cursor.before[-1]
    if last.type == "NAME":
        return last.text not in (CLAUSE_KEYWORDS | INNER_KEYWORDS) - {"generic"}
    return last.type in ("STRING", "INT", "FLOAT", "MLIR") or last.text in ")]}...?"


def _plain(names: Iterable[str], kind: str, owner: str = "") -> list[Choice]:
    prefix = owner and f"{owner}."
    return [Choice(prefix + name, kind) for name in sorted(names)]


def _modules(cursor: Cursor) -> list[Choice]:
    path = cursor.analysis.document.path
    folders = [path.parent, *cursor.analysis.include]
    near = {f.stem for folder in folders for f in folder.glob("*.ods") if f != path}
    homes = cursor.env.checker.sources.namespaces
    tables = ("_features", "_cpus", "_costs", "prelude")
    names = {*near, *(home.name for home in homes), *builtin_files()}
    names.discard(cursor.env.file.namespace.home.name)
    usable = (n for n in names if n.isidentifier() and not n.endswith(tables))
    return _plain(usable, "module")


def _items(
    cursor: Cursor, owner: str, *keywords: str, every: bool = False
) -> Iterator[Choice]:
    """Those in scope. Of another module only its name, until that has been typed."""
    file = cursor.env.file
    places = [("", file.namespace), ("", cursor.env.checker.sources.builtin("prelude"))]
    for name in (file.namespace.home.name, *file.uses):
        if every or name == owner.partition(".")[0]:
            places.append((f"{name}.", cursor.module(name)))
        elif name in file.uses:
            yield Choice(name, "module")
    for prefix, namespace in places:
        for declared in namespace.items if namespace else ():
            if declared.keyword in keywords and is_visible(declared, file):
                yield Choice(prefix + declared.name, declared.keyword, declared)


def _expression(cursor: Cursor, owner: str) -> Iterator[Choice]:
    keyword = cursor.surroundings[1]
    builds = keyword in (*BUILDING, "def", "target")
    if not owner:
        if keyword == "requires":
            yield from _plain(architectures(), "module")
        else:
            yield from _plain(KNOWN_NAMES, "alias")
            yield from _plain(KIND_NAMES, "alias")
            yield from _plain(FUNCTION_NAMES, "def")
        yield from _plain(cursor.locals, "local")
    elif owner.partition(".")[0] in (*cursor.locals, "self", "parent", "result"):
        yield from _plain(MEMBER_NAMES, "member", owner)
    elif owner == "target":
        yield from _plain(_TARGET_KEYS, "member", owner)
    elif enum := cursor.find(owner):
        yield from _plain((case.name.text for case in enum.item.cases), "case", owner)
    elif keyword == "requires" or not cursor.module(owner):
        yield from _plain(cursor.features(owner), "feature", owner)
    yield from _items(cursor, owner, *_IN_EXPRESSIONS, *["op"] * builds)
