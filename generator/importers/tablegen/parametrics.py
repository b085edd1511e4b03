"""A dialect's own types and attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable

from odsgen.generator.importers.tablegen.attributes import Attributes
from odsgen.generator.importers.tablegen.context import Context, full_name
from odsgen.generator.importers.tablegen.declared import Attribute
from odsgen.generator.importers.tablegen.items import (
    Item,
    doc_lines,
    foreign_directives,
    format_clause,
    name_text,
    quote,
    sentence,
)
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import (
    SELF,
    all_of,
    any_of,
    atom,
    call,
    negated,
)
from odsgen.generator.importers.tablegen.type_sets import TypeSets
from odsgen.generator.runtime.support.diagnostics import error

_SELF_TYPE = "AttributeSelfTypeParameter"


def import_parametric(context: Context, sets: TypeSets, record: Record) -> Item:
    is_type = record.isa("TypeDef")
    if not record["mnemonic"]:
        item = Item(record.name, record)
        item.lose(
            "definition", f"{record['cppClassName']}, since only C++ knows its syntax"
        )
        return item
    item = Item(("!" if is_type else "#") + full_name(record), record)
    reader = Attributes(context, sets, item)
    parameters = []
    for name, parameter in record["parameters"]:
        if not name or not isinstance(parameter, Record | str):
            raise error(
                f"each parameter of {record.name} needs a type and a name", record.place
            )
        if isinstance(parameter, Record) and parameter.isa(_SELF_TYPE):
            item.lose("parser", f"`{name}`, the type that follows the attribute")
        else:
            parameters.append(reader.of_definition(name, parameter))
    format = record["assemblyFormat"] or ""
    is_in_struct = "struct" in format
    for found in parameters:
        is_spelled = re.search(rf"\${found.name}\b", format)
        is_alone = is_spelled and not foreign_directives(format)
        is_delimited = not is_in_struct and (is_alone or found is parameters[-1])
        if found.arity == "..." and not is_delimited:
            # Only brackets tell its commas from those between parameters.
            found.kind, found.arity = f"array({found.kind})", "?" * is_in_struct
    signature = f"({declarations(parameters)})" if parameters else ""
    keyword = "type" if is_type else "attr"
    item.head = f"{keyword} {name_text(record['mnemonic'])}{signature}"
    verify_attributes(item, parameters)
    _set_format(item, record)
    if record["genVerifyDecl"]:
        item.lose("verifier", "its verifier, which is C++")
    traits = [trait["cppInterfaceName"] or trait.title for trait in record["traits"]]
    if traits:
        item.lose("interface", f"the C++ of {', '.join(traits)}")
    item.lose_helpers()
    return item


def declarations(parts: Iterable[object]) -> str:
    """The items of a signature, each below its documentation."""
    docs = ((doc_lines(sentence(getattr(part, "doc", ""))), part) for part in parts)
    return ", ".join(
        "\n".join([*[""] * bool(doc), *doc, str(part)]) for doc, part in docs
    )


def verify_attributes(item: Item, attributes: Iterable[Attribute]) -> None:
    for attribute in attributes:
        if attribute.conditions:
            name = atom(attribute.name)
            condition = all_of(attribute.conditions).replaced(SELF, name)
            if attribute.arity == "?" and not attribute.default:
                condition = any_of([negated(call("present", name)), condition])
            item.verify(condition, f"`{name}` must be: {attribute.summary}")


def _set_format(item: Item, record: Record) -> None:
    format, instead = record["assemblyFormat"], "its parameters print in order"
    if record["hasCustomAssemblyFormat"]:
        item.lose("parser", f"its parser and printer, which are C++; {instead}")
    elif format and (names := foreign_directives(format)):
        text = f"its format, since {quote(*names)} is C++; {instead}. It was: {' '.join(format.split())}"
        item.lose("parser", text)
    elif format and format.strip():
        item.clauses.append(format_clause(format))
