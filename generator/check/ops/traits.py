"""What the prelude's traits ask of the definition that has them."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.ops.clauses import Body
from odsgen.generator.check.rules.type_flow import Typing, common_types
from odsgen.generator.model.definitions import Op, Parametric
from odsgen.generator.runtime.support.diagnostics import Note, Span

EFFECTS = ("reads", "writes", "allocates", "frees")
_OF_TYPES = ("Uniform", "ShortNested", "Typed")
_OF_ONE_TYPE = ("Commutative", "Idempotent", "Involution")
_SYMBOL_NAME = ("sym_name", "SYMBOL_NAME")
_WITHOUT_EFFECTS = ("Pure", "NoMemoryEffect")


def _counts(op: Op) -> tuple[int, int] | None:
    is_fixed = not any(slot.arity for slot in op.slots)
    return (len(op.operands), len(op.results)) if is_fixed else None


_NEEDS: dict[str, tuple[str, Callable[[Op], bool]]] = {
    "Commutative": (
        "two operands or more",
        lambda op: len(op.operands) > 1 or any(s.arity for s in op.operands),
    ),
    "Idempotent": (
        "one or two operands and one result",
        lambda op: _counts(op) in ((1, 1), (2, 1)),
    ),
    "Involution": ("one operand and one result", lambda op: _counts(op) == (1, 1)),
    "ConstantLike": (
        "no operand, an attribute for its value, and one result",
        lambda op: _counts(op) == (0, 1) and bool(op.attributes),
    ),
    "Symbol": (
        "the attribute `sym_name: string`",
        lambda op: any((a.name, a.kind.form) == _SYMBOL_NAME for a in op.attributes),
    ),
    "SymbolTable": (
        "exactly one region",
        lambda op: [region.arity for region in op.regions] == [""],
    ),
    "ImplicitTerminator": (
        "a region that `ends` with an op",
        lambda op: any(region.ends for region in op.regions),
    ),
    "SingleBlock": ("a region", lambda op: bool(op.regions)),
    "GraphRegion": ("a region", lambda op: bool(op.regions)),
    "NoTerminator": (
        "a region that does not say what it `ends` with",
        lambda op: any(not region.ends for region in op.regions),
    ),
}


def check_op_traits(checker: Checker, op: Op, body: Body, is_sound: bool) -> None:
    for trait, span in body.traits.items():
        if trait.name in _OF_TYPES:
            owners = "attributes" if trait.name == "Typed" else "types"
            checker.report(f"{trait.name} is a trait of {owners}, not of ops", span)
        elif trait.name in _NEEDS and not _NEEDS[trait.name][1](op):
            message = f"an op that is {trait.name} needs {_NEEDS[trait.name][0]}"
            checker.report(message, span)
        elif trait.name in _OF_ONE_TYPE and is_sound:
            _require_one_type(checker, op, trait.name, span)
        elif trait.name in _WITHOUT_EFFECTS:
            note = Note(f"it is {trait.name} here", span)
            for clause, _ in body.in_order:
                if clause.keyword.text in EFFECTS:
                    message = f"an op that is {trait.name} cannot have effects"
                    checker.report(message, clause.keyword.span, note)
    if op.successors and not op.has("Terminator"):
        message = "an op with a successor needs `is Terminator`"
        checker.report(message, op.successors[0].span)


def _require_one_type(checker: Checker, op: Op, trait: str, span: Span) -> None:
    slots = op.operands[:2] if trait == "Commutative" else op.slots
    typing = Typing(checker, lowers=False)
    for one, other in pairwise(slots):
        if one.type == other.type:
            continue
        if not common_types(*(typing.of_slot(op, s, {}).types for s in (one, other))):
            both = f"`{one.name}` and `{other.name}`"
            checker.report(f"an op that is {trait} needs one type for {both}", span)


def check_parametric_traits(checker: Checker, owner: Parametric, body: Body) -> None:
    kinds = {a.name: a.kind.form for a in owner.parameters if not a.is_optional}
    for trait, span in body.traits.items():
        if "." not in trait.name and trait.name not in _OF_TYPES:
            checker.report(f"{trait.name} is a trait of ops", span)
        elif trait.name == "Typed" and (owner.is_type or kinds.get("type") != "type"):
            message = "Typed is for an attribute with the parameter `type: Type`"
            checker.report(message, span)
    for param, _ in body.attributes:
        message = f"a trait of {owner.name} declares this, which only an op's trait can"
        checker.report(message, param.name.span)
