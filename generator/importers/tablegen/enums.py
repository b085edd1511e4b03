"""Enums and flags. One of TableGen's gives one here for each way in which it is stored."""

from __future__ import annotations

import re
from typing import NamedTuple

from odsgen.generator.importers.tablegen.context import Context, full_name
from odsgen.generator.importers.tablegen.items import Item, sentence
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import quoted
from odsgen.generator.importers.tablegen.vocabulary import case_text

_USUAL_FORMAT = ["`<`", "$value", "`>`"]


class EnumUse(NamedTuple):
    name: str
    info: Record
    """TableGen's `EnumInfo`."""
    is_quoted: bool = False
    """Whether MLIR prints several of its flags as one string."""


def enum_of(context: Context, record: Record) -> EnumUse | None:
    """For an `EnumAttr`, or an `EnumInfo` that is stored as an integer."""
    if not record.isa("EnumAttr"):
        return _defined(context, record, None)
    if context.owns(record):
        return _defined(context, record["enum"], record)
    if found := context.foreign_enum(record):
        return EnumUse(f"{found.ref.home.name}.{found.ref.name}", record["enum"])
    return None


def _defined(context: Context, info: Record, attribute: Record | None) -> EnumUse:
    key = info.name, attribute.name if attribute else ""
    if key not in context.enums:
        is_second = any(name == info.name for name, _ in context.enums)
        suffix = "Value" if is_second and not attribute else ""
        name = context.new_name(info["className"] + suffix)
        context.enums[key] = name, _item(name, info, attribute)
    is_quoted = not attribute and bool(info["printBitEnumQuoted"])
    return EnumUse(context.enums[key][0], info, is_quoted)


def _item(name: str, info: Record, attribute: Record | None) -> Item:
    item = Item(f"#{full_name(attribute)}" if attribute else name, attribute or info)
    summary, is_flags = info["summary"], info.isa("BitEnumBase")
    item.doc = "" if summary.startswith("allowed ") else sentence(summary)
    cases: dict[str, int] = {}
    for case in info["enumerants"]:
        if case["value"] in cases.values() or case["str"] in cases:
            item.lose("enum case", f"the case `{case['str']}`, which repeats another")
        else:
            cases[case["str"]] = case["value"]
    listed = ", ".join(
        f"{case_text(case)} = {value % (1 << info['bitwidth']) if is_flags else value}"
        for case, value in cases.items()
    )
    if attribute and attribute["genVerifyDecl"]:
        item.lose("verifier", "its verifier, which is C++")
    if attribute and (traits := attribute.all_traits):
        item.lose("interface", f"the C++ of {', '.join(t.cpp_name for t in traits)}")
    keyword = "flags" if is_flags else "enum"
    item.head = f"{keyword} {name}: {_storage(item, info, attribute)} {{ {listed} }}"
    return item


def _storage(item: Item, info: Record, attribute: Record | None) -> str:
    options = []
    if info.isa("BitEnumBase") and info["separator"] != (", " if attribute else "|"):
        options.append(f"separator = {quoted(info['separator'])}")
    if attribute is None:
        integer = f"i{info['bitwidth']}"
        return f"integer({integer}, {', '.join(options)})" if options else integer
    words = re.findall(r"`[^`]*`|[^\s`]+", attribute["assemblyFormat"] or "")
    if attribute["hasCustomAssemblyFormat"] or words.count("$value") != 1:
        item.lose(
            "parser", "its parser and printer, which are C++; it prints as <case>"
        )
    elif words != _USUAL_FORMAT:
        options.append(f"format = {quoted(' '.join(words))}")
    return f"attr({', '.join([quoted(attribute['mnemonic']), *options])})"
