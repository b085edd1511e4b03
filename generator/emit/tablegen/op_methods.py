"""Which C++ methods an op has. `templates/tablegen/op_methods.cpp.jinja` has their text."""

from __future__ import annotations

from attrs import evolve

from odsgen.generator.check.ops.inference import unknown_slots
from odsgen.generator.emit.rendering import render
from odsgen.generator.emit.tablegen.op_context import OpContext
from odsgen.generator.emit.tablegen.parts import folding_meanings, has_free_operands
from odsgen.generator.emit.tablegen.traits import from_prelude
from odsgen.generator.model.definitions import Op

_VERBS = {"reads": "Read", "writes": "Write", "allocates": "Allocate", "frees": "Free"}
_FOLDING = ("ConstantLike", "Idempotent", "Involution")


def effects_on(op: Op, slot: str | None) -> str:
    """As a list of ODS, or empty. ODS can list them only where none has a condition."""
    listed = () if any(effect.guard for effect in op.effects) else op.effects
    names = (_VERBS[effect.verb] for effect in listed if effect.on == slot)
    joined = ", ".join(f"Mem{name.replace('Allocate', 'Alloc')}" for name in names)
    return joined and f"[{joined}]"


def write_methods(context: OpContext) -> list[str]:
    """Gives the traits by which the op's record declares them."""
    op = context.op
    effects, branches = _guarded_effects(context), _is_branch(context)
    infers = infers_results(context)
    text = render(
        "tablegen/op_methods.cpp.jinja",
        name=context.class_name,
        info=context.info,
        guarded_effects=effects,
        branches=branches,
        casts=op.has("CastLike"),
        infers=infers,
        folds=has_folder(context),
        has_one_result=[slot.arity for slot in op.results] == [""],
    )
    context.dialect.methods.append(text.rstrip())
    interfaces = {
        "MemoryEffectsOpInterface": effects,
        'BranchOpInterface, ["getSuccessorForOperands"]': branches,
        "CastOpInterface": op.has("CastLike"),
        "InferTypeOpInterface": infers,
    }
    declared = (name for name, is_declared in interfaces.items() if is_declared)
    return [f"DeclareOpInterfaceMethods<{name}>" for name in declared]


def _guarded_effects(context: OpContext) -> list[tuple[str, tuple[str, int], str]]:
    """Where one has a condition: the kind, the place and the condition of each."""
    op = context.op
    if not any(effect.guard for effect in op.effects):
        return []
    places: dict[str | None, tuple[str, int]] = {None: ("Memory", 0)}
    places |= {slot.name: ("Operand", at) for at, slot in enumerate(op.operands)}
    places |= {slot.name: ("Result", at) for at, slot in enumerate(op.results)}
    return [
        (_VERBS[e.verb], places[e.on], context.cpp.formula(e.guard) if e.guard else "")
        for e in op.effects
    ]


def _is_branch(context: OpContext) -> bool:
    op = context.op
    is_free = all(has_free_operands(op, each) for each in op.successors)
    return bool(
        op.successors and (is_free or from_prelude(context.dialect, op, "Branch"))
    )


def infers_results(context: OpContext) -> bool:
    """For fixed types, ODS writes that method itself."""
    op, intrinsic, types = context.op, context.intrinsic, context.types
    is_fixed = all(types[s.name].is_buildable and not s.arity for s in op.results)
    if is_fixed or op.uninferred or (intrinsic and intrinsic.raw_is_generic):
        return False
    # MLIR's verifier infers too, so that must not need an operand that may be absent.
    lowered = op.llvm_table if op.has("Dual") or intrinsic else None
    present = [slot.name for slot in op.operands if not slot.arity]
    return all(
        {slot.name for slot in op.results}.isdisjoint(unknown_slots(each, present))
        for each in (op, evolve(op, table=lowered or op.table))
    )


def has_folder(context: OpContext) -> bool:
    op = context.op
    rules = op.folds or folding_meanings(op)
    return any(map(op.has, _FOLDING)) or bool(rules and not context.intrinsic)
