"""A dialect's own types and attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from attrs import evolve

from odsgen.generator.importers.tablegen.attributes import Attributes
from odsgen.generator.importers.tablegen.context import Context, full_name
from odsgen.generator.importers.tablegen.declared import Attribute
from odsgen.generator.importers.tablegen.directives import (
    CUSTOM,
    Directives,
    has_cpp_syntax,
)
from odsgen.generator.importers.tablegen.items import (
    ALL_CONSTRAINTS,
    Item,
    doc_lines,
    format_clause,
    name_text,
    sentence,
)
from odsgen.generator.importers.tablegen.markers import marker_of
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
    spelled, trailing = [], []
    for name, parameter in record["parameters"]:
        if not name or not isinstance(parameter, Record | str):
            raise error(
                f"each parameter of {record.name} needs a type and a name", record.place
            )
        if isinstance(parameter, Record) and parameter.isa(
            "AttributeSelfTypeParameter"
        ):
            trailing = [reader.self_type(name, parameter)]
        else:
            spelled.append(reader.of_definition(name, parameter))
    format = record["assemblyFormat"] or ""
    if has_cpp_syntax(record):
        format = _with_directives(context, item, spelled, format)
    else:
        _fit_to_format(item, spelled, format)
        lose_quotes(item, spelled, format)
    parameters = spelled + trailing
    name = f"{'type' if is_type else 'attr'} {name_text(record['mnemonic'])}"
    item.head = name + (f"({declarations(parameters)})" if parameters else "")
    if any(found.arity == "..." for found in parameters):
        copies = [evolve(found) for found in parameters]
        for found in copies:
            found.bracket()
        listed = declarations(copies)
        item.spare_heads.append((f"{name}({listed})", "its lists without brackets"))
    loosened = declarations(found.loosened() for found in parameters)
    item.spare_heads.append((f"{name}({loosened})", ALL_CONSTRAINTS))
    has_type = any(p.name == "type" and p.kind.startswith("Type") for p in parameters)
    is_typed = "TypedAttr" in (trait.cpp_name for trait in record.all_traits)
    if trailing or (is_typed and has_type and re.search(r"\$type\b", format)):
        item.clauses.append("is Typed")
    _add_markers(context, item)
    verify_attributes(item, parameters)
    if format.strip():
        item.clauses.append(format_clause(format))
    if record["genVerifyDecl"]:
        item.lose("verifier", "its verifier, which is C++")
    item.lose_helpers()
    return item


def _add_markers(context: Context, item: Item) -> None:
    in_cpp = []
    for trait in item.record.all_traits:
        if not trait.isa("PredTrait") and (marker := marker_of(context, trait)):
            item.clauses.append(f"implements {marker}")
        elif trait.cpp_name != "TypedAttr" or "is Typed" not in item.clauses:
            in_cpp.append(trait.cpp_name)
    if in_cpp:
        item.lose("interface", f"the C++ of {', '.join(in_cpp)}")


def _with_directives(
    context: Context, item: Item, parameters: Sequence[Attribute], format: str
) -> str:
    for found in parameters:
        # Until the directives are written, the parameters are spelled in order.
        is_last = found is parameters[-1] and found.kind.startswith("Type")
        is_bare = f"${found.name}" in re.sub(CUSTOM, "", format)
        if found.arity == "..." and not (is_last or is_bare):
            found.bracket()
        found.kind = "dims" if found.kind == "array(i64)" else found.kind
        if found.name.startswith("optional") and not found.arity:
            found.arity = "?"
            item.lose("constraint", f"that `{found.name}` is required, given its name")
    passed = {f"${p.name}": f"{p.name}: {p.kind}{p.arity}" for p in parameters}
    directives = Directives(context, item, passed)
    if format:
        return directives.declared_in(format)
    name = item.record["cppClassName"]
    in_cpp = f"`{name}::parse` and `{name}::print`"
    if not parameters:
        item.lose(
            "parser", "its parser and printer, which are C++; it is just its name"
        )
        return ""
    inside = directives.call(f"{name}Syntax", list(passed), in_cpp)
    may_be_bare = all(p.arity == "?" or p.default for p in parameters)
    return f"(`<` {inside}^ `>`)?" if may_be_bare else f"`<` {inside} `>`"


def _fit_to_format(item: Item, parameters: Sequence[Attribute], format: str) -> None:
    code = re.sub("`[^`]*`", "", format)
    structs = "".join(re.findall(r"\bstruct\s*\((?:[^()]|\([^()]*\))*\)", code))
    for found in parameters:
        variable = rf"\${found.name}\b"
        is_named = re.search(variable, code)
        is_in_struct = re.search(variable if is_named else r"\bparams\b", structs)
        is_delimited = not is_in_struct and (is_named or found is parameters[-1])
        if found.arity == "..." and not is_delimited:
            # Only brackets tell its commas from those between parameters.
            found.bracket()
            item.lose(
                "parser", f"the syntax of `{found.name}`, which gets brackets here"
            )
        if found.is_short_type and f"qualified(${found.name})" not in format:
            item.lose(
                "parser", f"that `{found.name}` is spelled without its type's name"
            )


def lose_quotes(item: Item, attributes: Iterable[Attribute], format: str) -> None:
    """MLIR prints several flags of an integer as one string."""
    for found in attributes:
        is_spelled = re.search(
            rf"\${found.name}\b|\bparams\b", re.sub(CUSTOM, "", format)
        )
        if is_spelled and found.enum and found.enum.is_quoted:
            item.lose(
                "parser", f'the quotes in "a|b", where `{found.name}` has several flags'
            )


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
