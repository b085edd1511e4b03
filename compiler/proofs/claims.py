"""Lists what a generated module asserts: its rules, its traits' folds, and its instructions' meanings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from xdsl.ir import Operation

from odsgen.compiler.ir.context import Context
from odsgen.compiler.proofs.paths import PATH
from odsgen.generator.runtime.bases.operation import GenericOp
from odsgen.generator.runtime.expressions.scope import Scope, operation
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.ops.definition import meanings_of
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.rewriting.patterns import Items, Match, can_reorder
from odsgen.generator.runtime.rewriting.rewriter import rewriter
from odsgen.generator.runtime.rewriting.rules import Retype, Rule
from odsgen.generator.runtime.support.python_names import field_name


class Claim(NamedTuple):
    kind: Literal["rule", "trait", "instruction"]
    title: str
    rule: Rule
    """For an instruction, its first meaning."""
    op_class: Any
    """None where the root is any op of an interface, or not one of ours."""
    earlier: tuple[Rule, ...] = ()
    """The folds that are tried before it."""
    within: Pass | None = None


def claims_of(namespace: Mapping[str, Any], context: Context) -> Iterator[Claim]:
    """Of one module, or of one part of a dialect."""
    classes = (each for each in namespace.values() if isinstance(each, type))
    for found in dict.fromkeys(classes):
        if issubclass(found, GenericOp) and "name" in vars(found):
            yield from _of_op(found, context)
    for name, make in namespace.get("_MEANINGS", {}).items():
        yield from _of_meaning(context.get_op(name), make()[0])
    yield from _of_rules(namespace.get("_RULES", {}), context)
    for each in namespace.get("_PASSES", ()):
        yield from _of_rules(each.rules, context, each)
        for _, rule in each.interface_rules():
            yield Claim("rule", rule.name, rule, None)


def _of_rules(
    by_root: Mapping[str, Any], context: Context, within: Pass | None = None
) -> Iterator[Claim]:
    for root, make in by_root.items():
        for rule in make():
            op_class = context.get_optional_op(root)
            yield Claim("rule", rule.name, rule, op_class, within=within)


def _of_op(op_class: Any, context: Context) -> Iterator[Claim]:
    spec, name = op_class._definition.spec, op_class.name
    for at, fold in enumerate(spec.folds):
        yield Claim("rule", f"a fold of {name}", fold, op_class, tuple(spec.folds[:at]))
    for lowering in spec.lowerings:
        if isinstance(lowering, Rule):
            yield Claim("rule", f"a lowering of {name}", lowering, op_class)
    if spec.meanings:
        yield from _of_meaning(op_class, spec.meanings[0])
    promises = list(_promises(op_class))
    if promises and meanings_of(op_class, context.dialects):
        for trait, rule in promises:
            yield Claim("trait", f"`{trait}` of {name}", rule, op_class)


def _of_meaning(op_class: Any, meaning: Rule) -> Iterator[Claim]:
    spec = op_class._definition.spec
    others = [way.find_class() for way in spec.lowerings if isinstance(way, Retype)]
    if spec.intrinsics or any(each._definition.spec.intrinsics for each in others):
        yield Claim("instruction", f"the meaning of {op_class.name}", meaning, op_class)


def _promises(op_class: Any) -> Iterator[tuple[str, Rule]]:
    """What `folding` and `patterns` do on a trait's word, as rules."""
    definition = op_class._definition
    spec = definition.spec
    if definition.has(traits.Commutative) and not definition.is_raw:
        yield "Commutative", Rule("rewrite", _reordered)
    if not spec.operands or definition.is_raw:
        return
    same = {field_name(a.name): f"same_{at}" for at, a in enumerate(spec.attributes)}
    slots = [(field_name(slot.name), slot.arity == "...") for slot in spec.operands]

    def of(*operands: Any) -> Match:
        if len(slots) == 1 and slots[0][1]:
            return Match(op_class, **{slots[0][0]: Items(*operands)}, **same)
        given = zip(slots, operands, strict=False)
        fields = {
            name: Items(part) if is_list else part for (name, is_list), part in given
        }
        return Match(op_class, **fields, **same)

    def first(scope: Scope) -> Any:
        return operation(scope).operands[0]

    for trait in (traits.Idempotent, traits.Involution):
        if definition.has(trait) and len(slots) == 1:
            is_inner = trait is traits.Idempotent
            kept = first if is_inner else lambda scope: scope.a
            yield trait.__name__, Rule("rewrite", kept, pattern=of(of("a")))
        if definition.has(trait) and (len(slots) == 2 or slots[0][1]):
            yield trait.__name__, Rule("rewrite", first, pattern=of("a", "a"))


def _reordered(scope: Scope) -> Operation | None:
    """A swap of the first two operands, and a rotation, give every order."""
    op = operation(scope)
    old = list(op.operands)
    rotates = len(old) > 2 and PATH.get().decide(PATH.get().variable("order", 1))
    order = old[1:] + old[:1] if rotates else old[1::-1] + old[2:]
    if len(old) < 2 or not can_reorder(op, order):
        return None
    copy = op.clone()
    copy.operands = order
    return rewriter().insert(copy)
