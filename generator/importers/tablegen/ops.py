"""One op."""

from __future__ import annotations

import re

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.context import Context, full_name
from odsgen.generator.importers.tablegen.items import (
    Item,
    foreign_directives,
    format_clause,
    name_text,
    quote,
)
from odsgen.generator.importers.tablegen.parametrics import verify_attributes
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.signature import Signature, Slot
from odsgen.generator.importers.tablegen.terms import atom
from odsgen.generator.importers.tablegen.traits import Traits
from odsgen.generator.importers.tablegen.type_sets import TypeSets

GENERIC = "format generic"

_CPP_HOOKS = {
    "hasVerifier": ("verifier", "its verifier, which is C++"),
    "hasRegionVerifier": ("verifier", "its verifier, which is C++"),
    "hasFolder": ("folder", "its folder, which is C++"),
    "hasCanonicalizer": ("folder", "its canonicalization patterns, which are C++"),
    "hasCanonicalizeMethod": ("folder", "its canonicalization patterns, which are C++"),
}
# The prelude's has no form with scalable flags, types or another bracket.
_PLAIN_INDEX_LIST = r"custom\s*<DynamicIndexList>\s*\(\s*\$\w+\s*,\s*\$\w+\s*\)"


def import_op(context: Context, sets: TypeSets, op: Record) -> Item:
    item = Item(full_name(op), op)
    op.parts("arguments", "Constraint", "OpVariable")
    op.parts("results", "TypeConstraint", "OpVariable")
    op.parts("successors", "Successor")
    signature = Signature(context, sets, item)
    traits = Traits(context, signature, item)
    traits.write()
    verify_attributes(item, signature.attributes)
    for name, region in op.parts("regions", "Region"):
        _add_region(item, traits, name or "body", region)
    _add_successors(item, signature, "BranchOpInterface" in traits.all)
    item.head = f"op {name_text(op['opName'])}{signature}"
    _add_format(context, item, signature)
    for field, loss in _CPP_HOOKS.items():
        if op[field]:
            item.lose(*loss)
    item.lose_helpers()
    return item


def _add_region(item: Item, traits: Traits, name: str, region: Record) -> None:
    arity = "..." * region.isa("VariadicRegion")
    arguments = "()" * ("NoRegionArguments" in traits.all)
    ending = f" ends {traits.terminator}" if traits.terminator else ""
    code = cpp.plain(cpp.predicate_code(region["predicate"]))
    sized = re.fullmatch(r"\(hasNItems(OrMore|OrLess|)\(\$_self, (\d+)\)\)", code)
    format = item.record["assemblyFormat"]
    in_groups = "".join(
        re.findall(r"\((?:[^()]|\([^()]*\))*\)", re.sub("`[^`]*`", "", format or ""))
    )
    may_be_empty = not sized or sized[1] == "OrLess"
    is_optional = re.search(rf"\${name}\b", in_groups) or (ending and not format)
    if may_be_empty and is_optional and not arity:
        arity = "?"
    item.clauses.append(f"region {name}{arity}{arguments}{ending}")
    if sized:
        mark = {"": "==", "OrMore": ">=", "OrLess": "<="}[sized[1]]
        test = f"len({'r' if arity == '...' else name}.blocks) {mark} {sized[2]}"
        test = f"all(for r in {name}: {test})" if arity == "..." else test
        item.verify(atom(test), f"`{name}` must be a {region['summary']}")
    elif code != "(true)":
        item.lose("constraint", f"in the constraint on `{name}`, {quote(code)}")


def _add_successors(item: Item, signature: Signature, is_branch: bool) -> None:
    """Only C++ says which operands a block gets. By custom, they are the last lists."""
    successors = item.record["successors"]
    last = signature.operands[-len(successors) :]
    passes = is_branch and [slot.arity for slot in last] == ["..."] * len(successors)
    passes &= not any(found.isa("VariadicSuccessor") for _, found in successors)
    for at, (name, successor) in enumerate(successors):
        arity = "..." * successor.isa("VariadicSuccessor")
        operands = f"({last[at]})" if passes else ""
        item.clauses.append(f"successor {name or f'dest{at}'}{arity}{operands}")
        if passes:
            signature.operands.remove(last[at])
        elif is_branch:
            item.lose(
                "interface", "which operands its successors get, so they get none"
            )


def _add_format(context: Context, item: Item, signature: Signature) -> None:
    op = item.record
    format = op["assemblyFormat"]
    names = foreign_directives(re.sub(_PLAIN_INDEX_LIST, "", format or ""))
    if op["hasCustomAssemblyFormat"] and not format:
        item.lose(
            "parser", "its parser and printer, which are C++; it has the generic form"
        )
    elif names:
        lose_format(item, f"the directive {quote(*names)} is C++")
    elif format and any(slot.sizes for slot in signature.operands):
        lose_format(item, "it has a list of lists of operands")
    elif format:
        item.clauses.append(format_clause(_as_printed(context, signature, format)))
        return
    item.clauses.append(GENERIC)


def _as_printed(context: Context, signature: Signature, format: str) -> str:
    """ODS leaves out the name of a type whose class it knows, unless it is `qualified`."""

    def spelled(found: re.Match[str]) -> str:
        slot = signature.parts.get(found[1] or "")
        if not isinstance(slot, Slot) or slot.arity:
            return found[0]
        known = context.class_named(slot.constraint["cppType"])
        is_short = known and known["parameters"] and context.spelling(known)
        return f"unqualified({found[0]})" if is_short else found[0]

    for found in signature.attributes:
        variable = rf"(?<!qualified\()(\${found.name})\b(\^?)"
        if found.keyword:
            format = re.sub(variable, rf"`{found.keyword}` `<` \1\2 `>`", format)
        elif re.match(r"list\((?!Type|\w+ ?\(|[a-z]\w*\))", found.kind):
            # The items of an `ArrayAttr` keep their names and their types.
            format = re.sub(variable, r"qualified(\1)\2", format)
    others = r"`[^`]*`|(?:qualified|custom<\w+>)\s*\((?:[^()]|\([^()]*\))*\)"
    return re.sub(rf"{others}|(?<![\w-])type\s*\(\s*\$(\w+)\s*\)", spelled, format)


def lose_format(item: Item, cause: str) -> None:
    was = " ".join(item.record["assemblyFormat"].split())
    item.lose("parser", f"its format, since {cause}. It was: {was}")
