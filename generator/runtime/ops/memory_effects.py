"""What running an op may do, summed up from xDSL's effect traits."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from xdsl import traits
from xdsl.ir import Operation, OpResult
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind

from odsgen.generator.runtime.ops.structural_traits import traits_of

# Plain bits, because `enum.Flag` is slow to combine. ALLOCATES is of an op's own
# result. CHANGES stands for any other allocation, a write, a free, and the unknown.
PURE, READS, ALLOCATES, CHANGES = 0, 1, 2, 4

_SAME_FOR_EVERY_OP: dict[type, int] = {
    traits.NoMemoryEffect: PURE,
    traits.MemoryReadEffect: READS,
    # xDSL's own allocations do not name their results.
    traits.MemoryAllocEffect: ALLOCATES,
    traits.MemoryWriteEffect: CHANGES,
    traits.MemoryFreeEffect: CHANGES,
}


class _Declared(NamedTuple):
    always: int
    of_regions: bool
    computed: tuple[MemoryEffect, ...]


@cache
def _declared(op_class: type[Operation]) -> _Declared:
    declared = op_class.get_traits_of_type(MemoryEffect)  # type: ignore[type-abstract]
    always, of_regions, computed = PURE if declared else CHANGES, False, []
    for trait in declared:
        answering = next(c for c in type(trait).__mro__ if "get_effects" in vars(c))
        if answering is traits.RecursiveMemoryEffect:
            of_regions = True
        elif answering in _SAME_FOR_EVERY_OP:
            always |= _SAME_FOR_EVERY_OP[answering]
        else:
            computed.append(trait)
    return _Declared(always, of_regions, tuple(computed))


def effects_of(op: Operation) -> int:
    """The op's effects as bits. Once CHANGES is found, the others may be missing."""
    effects = PURE
    pending = [op]
    while pending and not effects & CHANGES:
        op = pending.pop()
        if not traits_of(type(op)).registered:
            return CHANGES
        always, of_regions, computed = _declared(type(op))
        effects |= always
        for trait in computed:
            effects |= _computed(trait, op)
        if of_regions:
            for region in op.regions:
                for block in region.blocks:
                    pending += block.ops
    return effects


def own_effects(op: Operation) -> set[EffectInstance] | None:
    """Those that it does not owe to the ops in its regions. None if they are unknown."""
    declared = op.get_traits_of_type(MemoryEffect)  # type: ignore[type-abstract]
    effects: set[EffectInstance] = set()
    for trait in declared:
        if not isinstance(trait, traits.RecursiveMemoryEffect):
            if (instances := trait.get_effects(op)) is None:
                return None
            effects |= instances
    return effects if declared else None


def _computed(trait: MemoryEffect, op: Operation) -> int:
    instances = trait.get_effects(op)
    if instances is None:
        return CHANGES
    effects = PURE
    for instance in instances:
        target = instance.value
        own = isinstance(target, OpResult) and target.op is op
        if instance.kind is MemoryEffectKind.READ:
            effects |= READS
        elif instance.kind is MemoryEffectKind.ALLOC and own:
            effects |= ALLOCATES
        else:
            effects |= CHANGES
    return effects
