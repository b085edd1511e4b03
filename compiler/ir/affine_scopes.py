"""Which values are dimensions and symbols to the `affine` dialect, by MLIR's rules.

An op that odsgen does not define may be anything, so it gets the benefit of the doubt.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import DYNAMIC_INDEX, IndexType
from xdsl.ir import BlockArgument, Operation, Region, SSAValue

from odsgen.compiler.ir.motion import is_speculatable
from odsgen.generated import prelude
from odsgen.generator.runtime.expressions.constants import constant_attribute
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.environment import FINDINGS, Unknown
from odsgen.generator.runtime.types import type_functions as types

_LOOPS = "affine.for", "affine.parallel"
_FUNCTIONS = "affine.apply", "affine.linearize_index", "affine.delinearize_index"
_SIZED = {
    "memref.alloc": "dynamicSizes",
    "memref.view": "sizes",
    "memref.subview": "sizes",
}

# A pass asks afresh at each op, so following a whole chain would take quadratic time.
_MOST_AFRESH = 32

# The values that must qualify for this one to, or None if it cannot.
_Needs = Sequence[SSAValue] | None


def is_symbol(value: SSAValue, user: Operation) -> bool:
    return _qualifies(value, _scope_of(user), _symbol_needs)


def is_dimension(value: SSAValue, user: Operation) -> bool:
    return _qualifies(value, _scope_of(user), _dimension_needs)


def has_affine_operands(op: Operation) -> bool:
    return op.has_trait(prelude.AffineOperands, value_if_unregistered=False)


def is_affine_scope(op: Operation | None) -> bool:
    if op is None:
        return False
    known = traits_of(type(op))
    return known.isolated or not known.registered or op.has_trait(prelude.AffineScope)


def _scope_of(op: Operation) -> Region:
    while (region := op.parent_region()) and region.parent:
        if is_affine_scope(op := region.parent):
            return region
    raise Unknown("the op is in no function yet")


def _qualifies(
    value: SSAValue, scope: Region, needs: Callable[[SSAValue, Region], _Needs]
) -> bool:
    findings = FINDINGS.get()
    known = {} if findings is None else findings.setdefault((scope, needs), {})
    pending: list[tuple[SSAValue, _Needs]] = [(value, None)]
    while pending:
        if findings is None and len(known) > _MOST_AFRESH:
            raise Unknown("only the verifier of a whole module looks so far")
        each, needed = pending.pop()
        if needed is not None:
            known[each] = all(known[other] for other in needed)
        elif each not in known:
            known[each] = False  # So it stays on a cycle.
            if (
                isinstance(each.type, IndexType)
                and (needed := needs(each, scope)) is not None
            ):
                pending += [(each, needed), *((other, None) for other in needed)]
    return bool(known[value])


def _dimension_needs(value: SSAValue, scope: Region) -> _Needs:
    if _qualifies(value, scope, _symbol_needs):
        return ()
    if isinstance(value, BlockArgument):
        loop = value.block.parent_op()
        if loop is None or loop.name not in _LOOPS:
            return None
        return () if value in (prelude.LoopLike(loop).induction_vars or ()) else None
    op: Any = value.owner
    return op.operands if op.name in _FUNCTIONS else None


def _symbol_needs(value: SSAValue, scope: Region) -> _Needs:
    home, op = value.owner.parent_region(), value.owner
    if home is None or home is scope or not scope.is_ancestor(home):
        return ()
    if not isinstance(op, Operation):
        return None
    if not traits_of(type(op)).registered:
        return ()
    if isinstance(op, prelude.ShapedDim):
        return _size_needs(op)
    # To MLIR these are pure even where they may divide by zero.
    is_index = op.name.startswith("affine.") and not op.regions
    is_pure = effects_of(op) == PURE and (is_index or is_speculatable(op))
    return op.operands if is_pure else None


def _size_needs(op: Operation) -> _Needs:
    said: Any = prelude.ShapedDim(op)
    source, number = said.source, said.dimension
    if is_affine_scope(source.owner.parent_op()):
        return ()
    if not isinstance(number, int):
        found: Any = constant_attribute(number)
        number = found.value.data if found is not None else -1
    while getattr(source.owner, "name", "") == "memref.cast":
        source = source.owner.source
    if (sizes := _SIZED.get(getattr(source.owner, "name", ""))) is None:
        return None
    shape = list(types.shape(source.type))
    if not 0 <= number < len(shape):
        return None
    at = shape[:number].count(DYNAMIC_INDEX)
    return [getattr(source.owner, sizes)[at]] if shape[number] == DYNAMIC_INDEX else ()
