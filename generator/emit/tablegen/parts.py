"""What the parts of a definition are called in ODS."""

from __future__ import annotations

from functools import lru_cache

from odsgen.generator.emit.tablegen.spelling import Accessors
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Op, Parametric, Rule, Slot, Successor
from odsgen.generator.runtime.formats.grammar import descendants, parse_format

# Their accessors or variables would clash with what ODS writes for every op.
_IN_OPS = """
    attribute_names attributes attrs builder canonicalization_patterns context effects
    inherent_attr loc odsBuilder odsState operands operation operation_name properties
    regions resultTypes operandSegmentSizes resultSegmentSizes discardableAttributes
    propertiesAsAttr
"""
_IN_SLOTS = "all full results successors type numOperands numResults"
_IN_PARAMETRICS = """
    abstractAttribute abstractType allocator checked context dialect emitError impl key
    mnemonic name tblgenKey typeID
"""


@lru_cache(maxsize=64)
def op_names(op: Op) -> dict[str, str]:
    """The IR shows only the names of attributes, so those have the first choice."""
    accessors = Accessors(_IN_OPS)
    names = {a.name: accessors.claim(a.name, "Attr", "AttrName") for a in op.attributes}
    for word in _IN_SLOTS.split():
        accessors.claim(word)
    others = (*op.operands, *op.results, *op.regions, *op.successors)
    return names | {p.name: accessors.claim(p.name, "Mutable") for p in others}  # type: ignore[attr-defined]


def spelled(op: Op) -> set[str]:
    nodes = descendants(parse_format(op.format.text or ""))
    return {node.text for node in nodes if node.kind == "variable"}


def opened_regions(op: Op) -> set[str]:
    """Those whose arguments a directive spells."""
    nodes = descendants(parse_format(op.format.text or ""))
    return {n.children[0].text for n in nodes if n[:2] == ("directive", "arguments")}


def renamed(op: Op) -> dict[str, str]:
    """The parts that the format spells, and that ODS must call something else."""
    shown = spelled(op)
    return {k: name for k, name in op_names(op).items() if k != name and k in shown}


def undeclared(op: Op) -> set[str]:
    """Attributes that ODS cannot name. As discardable ones they keep their names."""
    names = op_names(op)
    return {a.name for a in op.attributes if names[a.name] != a.name} - spelled(op)


def has_free_operands(op: Op, successor: Successor) -> bool:
    """Whether MLIR's passes may add and drop them."""
    match [slot for slot in op.operands if slot.name in (successor.operands or ())]:
        case [Slot(type=ex.ANY_TYPE, arity="...") as slot]:
            return bool(slot.sizes) or successor.arity != "..."
    return False


def needs_its_parent(op: Op) -> bool:
    """Whether it may be invalid in another, so that upstream's passes must not move it."""
    asked = (part for check in op.checks for part in check.condition.walk())
    asks = any(isinstance(part, ex.Builtin) and part.name == "parent" for part in asked)
    return not op.has("Terminator") and (asks or op.has("HasParent"))


def folding_meanings(op: Op) -> tuple[Rule, ...]:
    """None for an op that a target may lack."""
    return () if op.requires or not op.results else op.meanings


def parameter_names(parametric: Parametric) -> list[str]:
    accessors = Accessors(_IN_PARAMETRICS)
    return [accessors.claim(attr.name) for attr in parametric.parameters]
