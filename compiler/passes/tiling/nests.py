"""Finds rectangular nests of loops, and reads their subscripts as sums."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from xdsl.dialects.builtin import IndexType, IntegerAttr
from xdsl.ir import Operation, OpResult, SSAValue

from odsgen.compiler.ir.motion import may_hoist
from odsgen.compiler.passes.tiling.scaling import is_scale
from odsgen.generated import prelude
from odsgen.generator.runtime.expressions.constants import Constant, constant_attribute
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of, own_effects
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.ops.traits import is_terminator

Index = SSAValue | int

_DEEPEST_SUM = 32
# The work grows as a power of the depth. A deeper nest is tiled in part.
_DEEPEST_NEST = 10


def constant(value: Index) -> int | None:
    if isinstance(value, int):
        return int(value)
    attribute = constant_attribute(value)
    return attribute.value.data if isinstance(attribute, IntegerAttr) else None


def indices_in(answer: Sequence[object] | None) -> list[Index] | None:
    """None unless an interface's answer holds only integers and `index` values."""
    given = [v.value if isinstance(v, Constant) else v for v in answer or ()]
    found = [
        v
        for v in given
        if isinstance(v, int) or (isinstance(v, SSAValue) and v.type == IndexType())
    ]
    return found if answer is not None and len(found) == len(given) else None


def is_inside(value: SSAValue, op: Operation) -> bool:
    return op.is_ancestor(value.owner) and value.owner is not op


class Sum(NamedTuple):
    """A constant, plus values that are each multiplied by one."""

    terms: Mapping[SSAValue, int]
    offset: int = 0

    def __hash__(self) -> int:
        return hash((frozenset(self.terms.items()), self.offset))

    def times(self, factor: int) -> Sum:
        terms = {value: n * factor for value, n in self.terms.items() if factor}
        return Sum(terms, self.offset * factor)

    def plus(self, other: Sum) -> Sum:
        terms = dict(self.terms)
        for value, n in other.terms.items():
            terms[value] = terms.get(value, 0) + n
        return Sum({v: n for v, n in terms.items() if n}, self.offset + other.offset)


def as_sum(value: Index, known: dict[SSAValue, Sum], depth: int = 0) -> Sum:
    if isinstance(value, int):
        return Sum({}, int(value))
    if value not in known:
        known[value] = _sum(value, known, depth) or Sum({value: 1})
    return known[value]


def _sum(value: SSAValue, known: dict[SSAValue, Sum], depth: int) -> Sum | None:
    if (number := constant(value)) is not None:
        return Sum({}, number)
    if not isinstance(value, OpResult) or not isinstance(value.op, prelude.Linear):
        return None
    # A narrower integer may wrap round.
    if value.type != IndexType() or depth > _DEEPEST_SUM:
        return None
    said = prelude.Linear(value.op)
    terms, factors, offset = said.terms, said.factors, said.offset
    if terms is None or factors is None or offset is None or len(terms) != len(factors):
        return None
    total = Sum({}, int(offset))
    for term, factor in zip(terms, factors, strict=True):
        total = total.plus(as_sum(term, known, depth + 1).times(int(factor)))
    return total


class Loop(NamedTuple):
    op: Operation
    variable: SSAValue
    low: Index
    high: Index
    given_step: Index
    step: int
    scalable: bool
    """Whether the step is that many times vscale."""

    @property
    def extent(self) -> int | None:
        """From its lower bound to its upper one, where that is constant."""
        known: dict[SSAValue, Sum] = {}
        difference = as_sum(self.high, known).plus(as_sum(self.low, known).times(-1))
        return None if difference.terms else max(difference.offset, 0)

    def trips(self, vscale: int = 1) -> int | None:
        extent = self.extent
        return None if extent is None else -(-extent // self.stride(vscale))

    def stride(self, vscale: int) -> int:
        return self.step * (vscale if self.scalable else 1)


def bounds_of(op: Operation) -> list[Index]:
    """The lower bound, the upper one and the step, of those that the loop has."""
    said = prelude.LoopLike(op)
    answers = said.lower_bounds, said.upper_bounds, said.steps
    return [index for answer in answers for index in (indices_in(answer) or ())[:1]]


def _only_counts(op: Operation) -> bool:
    """Whether it is a serial, signed loop over `index` that does nothing but run a block."""
    if traits_of(type(op)).isolated or not isinstance(op, prelude.LoopLike):
        return False
    if op.results or own_effects(op) != set():
        return False
    blocks = [block for region in op.regions for block in region.blocks]
    if len(blocks) != 1 or blocks[0].arg_types != (IndexType(),):
        return False
    said, end = prelude.LoopLike(op), blocks[0].last_op
    return (
        said.induction_vars == blocks[0].args
        and not (said.is_unsigned or said.is_parallel)
        and bool(end and is_terminator(end) and not end.operands and not end.successors)
        and bool(end and effects_of(end) == PURE)
    )


def as_loop(op: Operation) -> Loop | None:
    """One that only counts, with a known positive step."""
    if not _only_counts(op) or len(bounds := bounds_of(op)) != 3:
        return None
    low, high, given = bounds
    loop = partial(Loop, op, op.regions[0].block.args[0], low, high, given)
    step = as_sum(given, {})
    if not step.terms:
        return loop(step.offset, False) if step.offset > 0 else None
    (value, factor), *others = step.terms.items()
    scales = isinstance(value, OpResult) and is_scale(value.op)
    is_scalable = scales and factor > 0 and not others and not step.offset
    return loop(factor, True) if is_scalable else None


def deepest_nest(outer: Loop) -> list[Loop]:
    """Loops that hold nothing but the next one and pure ops, with bounds known outside."""
    nest = [outer]
    while len(nest) < _DEEPEST_NEST:
        *body, _ = nest[-1].op.regions[0].block.ops
        others = [op for op in body if op.regions or effects_of(op) != PURE]
        inner = as_loop(others[0]) if len(others) == 1 else None
        if inner is None or to_hoist(inner.op.operands, outer.op) is None:
            break
        nest.append(inner)
    return nest


def to_hoist(values: Sequence[SSAValue], outer: Operation) -> list[Operation] | None:
    """The ops that must move before `outer` to define the values there, if they can."""
    needed: set[Operation] = set()
    pending = list(values)
    while pending:
        if not is_inside(value := pending.pop(), outer) or value.owner in needed:
            continue
        if not isinstance(value, OpResult) or not _is_movable(value.op, outer):
            return None
        needed.add(value.op)
        pending += value.op.operands
    return [op for op in walk(outer) if op in needed] if needed else []


def _is_movable(op: Operation, before: Operation) -> bool:
    block = before.parent
    return is_scale(op) or bool(block and not op.regions and may_hoist(op, block))


def bands(nest: Sequence[Loop]) -> Iterator[Sequence[Loop]]:
    """The nest, and then its shallower outer parts."""
    return (nest[:depth] for depth in range(len(nest), 1, -1))
