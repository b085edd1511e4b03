"""One op."""

from __future__ import annotations

import re

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.context import Context, full_name
from odsgen.generator.importers.tablegen.items import (
    ALL_CONSTRAINTS,
    Item,
    name_text,
    quote,
)
from odsgen.generator.importers.tablegen.op_formats import add_format
from odsgen.generator.importers.tablegen.op_interfaces import OpInterfaces
from odsgen.generator.importers.tablegen.parametrics import verify_attributes
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.signature import Signature
from odsgen.generator.importers.tablegen.terms import atom, quoted
from odsgen.generator.importers.tablegen.traits import Traits
from odsgen.generator.importers.tablegen.type_sets import TypeSets

_CPP_HOOKS = {
    "hasVerifier": ("verifier", "its verifier, which is C++"),
    "hasRegionVerifier": ("verifier", "its verifier, which is C++"),
    "hasFolder": ("folder", "its folder, which is C++"),
    "hasCanonicalizer": ("folder", "its canonicalization patterns, which are C++"),
    "hasCanonicalizeMethod": ("folder", "its canonicalization patterns, which are C++"),
}


def import_op(context: Context, sets: TypeSets, op: Record) -> Item:
    item = Item(full_name(op), op)
    op.parts("arguments", "Constraint", "OpVariable")
    op.parts("results", "TypeConstraint", "OpVariable")
    signature = Signature(context, sets, item)
    regions = {signature.name(n, "body"): r for n, r in op.parts("regions", "Region")}
    traits = Traits(context, signature, item)
    traits.write()
    verify_attributes(item, signature.attributes)
    if traits.is_function:
        # The trait declares the body, and the syntax.
        for name in regions.keys() - {"body"}:
            item.lose("name", f"the name of the region `{name}`, which is `body` here")
        item.lose(
            "parser",
            "its parser and printer, which are C++; it has the syntax and the checks of func.func",
        )
        regions = {"body": next(iter(regions.values()))}
    others = {name: _add_region(item, traits, name, r) for name, r in regions.items()}
    implied = {"CallableOpInterface"} if traits.is_function else set()
    OpInterfaces(item, signature, list(regions), traits.all - implied).write()
    others |= _add_successors(item, signature, "BranchOpInterface" in traits.all)
    name = op["opName"]
    start = f"op {quoted(name) if name in context.twins else name_text(name)}"
    item.head = f"{start}{signature}"
    item.spare_heads = [(start + signature.loosened(), ALL_CONSTRAINTS)]
    if not traits.is_function:
        add_format(context, item, signature, others)
    for field, loss in _CPP_HOOKS.items():
        if op[field]:
            item.lose(*loss)
    item.lose_helpers()
    return item


def _add_region(item: Item, traits: Traits, name: str, region: Record) -> str:
    """Gives its kind, for a directive."""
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
    if traits.is_function:
        arity, arguments = "?", "(parameters: function_type.inputs...)"
    if ending or not traits.is_function:
        item.clauses.append(f"region {name}{arity}{arguments}{ending}")
    if sized:
        mark = {"": "==", "OrMore": ">=", "OrLess": "<="}[sized[1]]
        test = f"len({'r' if arity == '...' else name}.blocks) {mark} {sized[2]}"
        test = f"all(for r in {name}: {test})" if arity == "..." else test
        item.verify(atom(test), f"`{name}` must be a {region['summary']}")
    elif code != "(true)":
        item.lose("constraint", f"in the constraint on `{name}`, {quote(code)}")
    return f"Region{arity}"


def _add_successors(
    item: Item, signature: Signature, is_branch: bool
) -> dict[str, str]:
    """Gives their kinds, for a directive.

    Only C++ says which operands a block gets. By custom, they are the last lists.
    """
    successors, kinds = item.record.parts("successors", "Successor"), {}
    last = signature.operands[-len(successors) :]
    passes = is_branch and [slot.arity for slot in last] == ["..."] * len(successors)
    passes &= not any(slot.sizes for slot in last)
    passes &= not any(found.isa("VariadicSuccessor") for _, found in successors)
    for at, (given, successor) in enumerate(successors):
        name = signature.name(given, f"dest{at}")
        arity = "..." * successor.isa("VariadicSuccessor")
        kinds[name] = f"Block{arity}"
        operands = f"({last[at]})" if passes else ""
        item.clauses.append(f"successor {name}{arity}{operands}")
        if (code := cpp.predicate_code(successor["predicate"])) != "true":
            item.lose("constraint", f"in the constraint on `{name}`, {quote(code)}")
        if passes:
            signature.operands.remove(last[at])
        elif is_branch:
            text = (
                "the C++ of BranchOpInterface; write the operands of each `successor`"
            )
            item.lose("interface", text)
    if passes and len(successors) > 1:
        text = (
            "the C++ of BranchOpInterface; check that each `successor` has its operands"
        )
        item.lose("interface", text)
    return kinds
