"""An op's syntax: its assembly format, or a directive that stands for its C++ parser."""

from __future__ import annotations

import re
from collections.abc import Mapping

from odsgen.generator.importers.tablegen.context import Context, op_class
from odsgen.generator.importers.tablegen.directives import CUSTOM, Directives
from odsgen.generator.importers.tablegen.items import Item, format_clause
from odsgen.generator.importers.tablegen.parametrics import lose_quotes
from odsgen.generator.importers.tablegen.signature import Signature, Slot

GENERIC = "format generic"

# A parser in the `.td` file that only calls a function, which many ops may share.
_SHARED_PARSER = r"::parse\([^)]*\)\s*\{\s*return (?:[\w:]*::)?parse(\w+)\([^;]*;\s*\}"


def add_format(
    context: Context, item: Item, signature: Signature, others: Mapping[str, str]
) -> None:
    """`others` has the kind, for a directive, of each region and successor."""
    op, format = item.record, item.record["assemblyFormat"]
    has_syntax = format or op["hasCustomAssemblyFormat"]
    if not has_syntax or not re.fullmatch(r"[\w$.]+", op["opName"], re.ASCII):
        item.clauses.append(GENERIC)
        if has_syntax:
            item.lose("parser", "its syntax, since MLIR's parser cannot read that name")
        return
    passed = _passed(signature, others)
    directives = Directives(context, item, passed)
    if format:
        lose_quotes(item, signature.attributes, format)
        format = directives.declared_in(_as_printed(context, item, signature, format))
    elif shared := re.search(_SHARED_PARSER, op["extraClassDefinition"] or ""):
        wholes = ["operands", *(key for key in ("regions", "successors") if op[key])]
        wholes += ["type(operands)", "type(results)", "attr-dict"]
        format = directives.call(
            shared[1], wholes, f"`parse{shared[1]}` and its printer"
        )
    else:
        name = op_class(op)
        in_cpp = f"`{name}::parse` and `{name}::print`"
        format = directives.call(f"{name}Syntax", [*passed, "attr-dict"], in_cpp)
    item.clauses.append(format_clause(format))


def _passed(signature: Signature, others: Mapping[str, str]) -> dict[str, str]:
    values, types = {}, {}
    for name, part in signature.parts.items():
        if not isinstance(part, Slot):
            kind = "typed" if signature.is_generic(part.kind) else part.kind
            values[f"${name}"] = f"{name}: {kind}{part.arity}"
            continue
        form = "list({})..." if part.sizes else "{}" + part.arity
        if part not in signature.results:
            values[f"${name}"] = f"{name}: {form.format('Value')}"
        plural = "s" * (part.arity == "...")
        types[f"type(${name})"] = f"{name}_type{plural}: {form.format('Type')}"
    return values | {f"${k}": f"{k}: {kind}" for k, kind in others.items()} | types


def _as_printed(context: Context, item: Item, signature: Signature, format: str) -> str:
    """ODS leaves out the name of a type whose class it knows, unless it is `qualified`."""
    attributes = {found.name: found for found in signature.attributes}

    def spelled(found: re.Match[str]) -> str:
        if attribute := attributes.get(found["attribute"]):
            if attribute.keyword:
                return f"`{attribute.keyword}` `<` {found[0]} `>`"
            if re.match(r"list\((?!Type|\w+ ?\(|[a-z]\w*\))", attribute.kind):
                # The items of an `ArrayAttr` keep their names and their types.
                return f"qualified(${attribute.name}){found['anchor']}"
        slot = signature.parts.get(found["slot"])
        if not isinstance(slot, Slot) or slot.arity:
            return found[0]
        known = context.class_named(slot.constraint["cppType"])
        is_short = known and known["parameters"] and context.spelling(known)
        if is_short and slot.is_computed:
            item.lose(
                "parser", f"that the type of `{slot.name}` is spelled without its name"
            )
            return found[0]
        return f"unqualified({found[0]})" if is_short else found[0]

    kept = rf"`[^`]*`|{CUSTOM}|qualified\s*\((?:[^()]|\([^()]*\))*\)"
    type = r"(?<![\w-])type\s*\(\s*\$(?P<slot>\w+)\s*\)"
    return re.sub(
        rf"{kept}|{type}|\$(?P<attribute>\w+)(?P<anchor>\^?)", spelled, format
    )


def lose_format(item: Item, cause: str) -> None:
    item.losses = [loss for loss in item.losses if loss.kind != "directive"]
    was = " ".join((item.record["assemblyFormat"] or "C++").split())
    item.lose("parser", f"its format, since {cause}. It was: {was}")
