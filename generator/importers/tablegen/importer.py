"""Imports one dialect: read, translate, check, lay out."""

from __future__ import annotations

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.check import check
from odsgen.generator.check.sources import Sources, builtin_files
from odsgen.generator.importers.tablegen.context import Context
from odsgen.generator.importers.tablegen.document import HELPERS, Document
from odsgen.generator.importers.tablegen.enums import enum_of
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.ops import import_op
from odsgen.generator.importers.tablegen.parametrics import import_parametric
from odsgen.generator.importers.tablegen.records import Record, Records
from odsgen.generator.importers.tablegen.type_sets import TypeSets
from odsgen.generator.model.library import Module
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Source,
    did_you_mean,
    error,
    plural,
)
from odsgen.generator.runtime.types.type_sets import OPEN_SETS
from odsgen.generator.syntax.layout import lay_out


class Imported(NamedTuple):
    dialect: str
    text: str
    items: Sequence[Item]
    missing: Sequence[str]
    """The dialects whose types or attributes it has, and which have no `.ods`."""

    @property
    def warnings(self) -> list[Diagnostic]:
        """One for each definition that left C++ behind."""
        found = []
        for item in self.items:
            if lost := [loss.text for loss in item.losses if loss.matters]:
                message = f"{item.title}: not imported: " + "\n    and ".join(lost)
                found.append(Diagnostic(message, item.record.place, severity="warning"))
        return found

    @property
    def summary(self) -> str:
        ops = [item for item in self.items if item.record.isa("Op")]
        kept = Counter(item.head.partition(" ")[0] for item in self.items)
        others = {
            "type": kept["type"],
            "attribute": kept["attr"],
            "enum": kept["enum"] + kept["flags"],
        }
        counts = [f"{kept['op']} of {plural(len(ops), 'op')}"]
        counts += (plural(count, noun) for noun, count in others.items() if count)
        lost = Counter(
            kind.replace("directive", "parser")
            for item in self.items
            for kind in {loss.kind for loss in item.losses}
        )
        left = ", ".join(plural(count, kind) for kind, count in sorted(lost.items()))
        ending = "Nothing was left behind."
        if lost:
            ending = f"Left behind, at each `// Not imported`: {left}."
        if kept["directive"]:
            todo = plural(kept["directive"], "directive")
            ending += (
                f'\nWrite {todo} in Python, for the C++ syntax: each is `= "TODO"`.'
            )
        advice = (
            f"It uses `{name}`: import that first, with `--dialect {name}`, as {name}.ods beside it."
            for name in self.missing
        )
        return "\n".join(
            [f"Imported `{self.dialect}`: {', '.join(counts)}.", ending, *advice]
        )


def import_dialect(
    records: Records, name: str | None, origin: str, include: Sequence[Path]
) -> Imported:
    """`include` holds the folders in which the new file's `use` will look."""
    dialect = _choose_dialect(records, name)
    if not re.fullmatch(r"[A-Za-z_]\w*", dialect["name"] or "", re.ASCII):
        message = "a dialect's name in .ods holds only letters, digits and `_`"
        raise error(
            f"`{dialect['name'] or ''}` cannot be imported: {message}", dialect.place
        )
    definitions = records.instances("AttrOrTypeDef")
    reserved = {*OPEN_SETS, *HELPERS, *_prelude_names(), "Type", "Attribute", "T"}
    reserved |= {r["mnemonic"] for r in definitions if not r.isa("EnumAttr")}
    reserved |= {op["opName"] for op in records.instances("Op")}
    context = Context(records, dialect, lambda used: _module(used, include), reserved)
    sets = TypeSets(context)
    own = list(filter(context.owns, definitions))
    for found in own:
        if found.isa("EnumAttr"):
            enum_of(context, found)
    items = [import_parametric(context, sets, r) for r in own if not r.isa("EnumAttr")]
    ops = list(filter(context.owns, records.instances("Op")))
    alike = Counter(op["opName"].replace(".", "_") for op in ops)
    context.twins = {
        n for op in ops if alike[(n := op["opName"]).replace(".", "_")] > 1
    }
    items += [import_op(context, sets, op) for op in ops]
    for found in records.instances("EnumInfo"):
        is_new = all(found.name != known for known, _ in context.enums)
        if is_new and found.position[0] in records.main_files:
            enum_of(context, found)
    items += _left_in_cpp(records, dialect)
    document = Document(context, origin, items)
    text = lay_out(Source(origin, _checked(document, include)))
    return Imported(context.name, text, document.items, sorted(context.missing))


def _left_in_cpp(records: Records, dialect: Record) -> Iterator[Item]:
    """What is neither an op, a type nor an attribute."""
    item = Item(f"the dialect {dialect['name']}", dialect)
    holders = ("Operation", "RegionArg", "RegionResult")
    if any(dialect[f"has{holder}AttrVerify"] for holder in holders):
        item.lose("verifier", "the dialect's verifier of attributes, which is C++")
    if dialect["hasCanonicalizer"]:
        item.lose("folder", "the dialect's canonicalization patterns, which are C++")
    if dialect["hasConstantMaterializer"]:
        item.lose(
            "folder", "how the dialect makes constants; an op that is ConstantLike does"
        )
    if dialect["usePropertiesForAttributes"] == 0:
        item.lose("parser", "that the generic form has no `<{...}>`")
    yield from [item] if item.losses else []
    for pattern in records.instances("Pattern"):
        item = Item("a pattern" if pattern.is_anonymous else pattern.name, pattern)
        text = f"the pattern on line {pattern.position[1]}; write it as a `rewrite`"
        item.lose("pattern", text)
        yield item


def _choose_dialect(records: Records, name: str | None) -> Record:
    dialects = {found["name"]: found for found in records.instances("Dialect")}
    if name in dialects:
        return dialects[name]
    if not dialects:
        raise error("this defines no dialect, and includes none")
    known = ", ".join(sorted(dialects))
    if name is not None:
        hint = did_you_mean(name, dialects) or f"; there is {known}"
        raise error(f"there is no dialect `{name}` here{hint}")
    ops = records.instances("Op")
    everything = [*ops, *records.instances("AttrOrTypeDef"), *dialects.values()]
    for scope in (ops, everything):
        in_main_files = [r for r in scope if r.position[0] in records.main_files]
        for candidates in (in_main_files, scope):
            names = {(r["opDialect"] or r["dialect"] or r)["name"] for r in candidates}
            if len(names) == 1:
                return dialects[names.pop()]
            if names:
                listed = ", ".join(sorted(names))
                raise error(f"choose a dialect with --dialect; there is {listed}")
    raise AssertionError("the dialects themselves are among the candidates")


def _prelude_names() -> list[str]:
    prelude = Sources().builtin("prelude")
    return [*prelude.tables["name"]] if prelude else []


def _module(name: str, include: Sequence[Path]) -> Module | None:
    files = [file for folder in include if (file := folder / f"{name}.ods").is_file()]
    paths = files[:1] or builtin_files().get(name)
    modules = check(paths, include).modules if paths else ()
    return next((module for module in modules if module.name == name), None)


def _checked(document: Document, include: Sequence[Path]) -> str:
    """Text that passes `check`, whatever it costs. Each cost is noted in it."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "imported.ods")
        while True:
            file.write_text(text := document.text(), encoding="utf-8")
            try:
                check([file], include)
            except Error as fault:
                ours = [
                    d
                    for d in fault.diagnostics
                    if d.severity == "error" and str(d.place).startswith(scratch)
                ]
                if not document.leave_out_refused(ours):
                    raise
            else:
                return text
