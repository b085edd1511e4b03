"""Finds rectangular nests of loops, and reads their subscripts as sums."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import IndexType, IntegerAttr
from xdsl.ir import Operation, OpResult, SSAValue

from odsgen.compiler.passes.tiling.scaling import is_scale
from odsgen.generator.runtime.expressions.constants import constant_attribute
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.memory_effects import PURE, effects_of

# These can neither fail nor have an effect, so they may run before the nest.
_MOVABLE = {f"arith.{name}" for name in ("addi", "subi", "muli", "minsi", "maxsi", "index_cast")}  # fmt: skip
_DEEPEST_SUM = 32
# The work grows as a power of the depth. A deeper nest is tiled in part.
_DEEPEST_NEST = 10


def constant(value: SSAValue) -> int | None:
    attribute = constant_attribute(value)
    return attribute.value.data if isinstance(attribute, IntegerAttr) else None


def defined_by(value: SSAValue) -> str:
    return value.op.name if isinstance(value, OpResult) else ""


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


def as_sum(value: SSAValue, known: dict[SSAValue, Sum], depth: int = 0) -> Sum:
    if value not in known:
        known[value] = _sum(value, known, depth) or Sum({value: 1})
    return known[value]


def _sum(value: SSAValue, known: dict[SSAValue, Sum], depth: int) -> Sum | None:
    if (number := constant(value)) is not None:
        return Sum({}, number)
    name = defined_by(value)
    if name not in ("arith.addi", "arith.subi", "arith.muli") or depth > _DEEPEST_SUM:
        return None
    assert isinstance(value, OpResult)
    left, right = (as_sum(operand, known, depth + 1) for operand in value.op.operands)
    if name != "arith.muli":
        return left.plus(right.times(1 if name == "arith.addi" else -1))
    if not left.terms:
        left, right = right, left
    return None if right.terms else left.times(right.offset)


class Loop(NamedTuple):
    op: Operation
    step: int
    scalable: bool
    """Whether the step is that many times vscale."""

    @property
    def variable(self) -> SSAValue:
        return self.op.regions[0].block.args[0]

    @property
    def extent(self) -> int | None:
        """From its lower bound to its upper one, where that is constant."""
        known: dict[SSAValue, Sum] = {}
        low, high = (as_sum(bound, known) for bound in self.op.operands[:2])
        difference = high.plus(low.times(-1))
        return None if difference.terms else max(difference.offset, 0)

    def trips(self, vscale: int = 1) -> int | None:
        extent = self.extent
        return None if extent is None else -(-extent // self.stride(vscale))

    def stride(self, vscale: int) -> int:
        return self.step * (vscale if self.scalable else 1)


def as_loop(op: Operation) -> Loop | None:
    """A signed loop over `index` that carries no value, with a known positive step."""
    if op.name != "scf.for" or op.results or op.operands[0].type != IndexType():
        return None
    if op.get_attr_or_prop("unsignedCmp") is not None:
        return None
    step = as_sum(op.operands[2], {})
    if not step.terms:
        return Loop(op, step.offset, False) if step.offset > 0 else None
    (value, factor), *others = step.terms.items()
    scales = isinstance(value, OpResult) and is_scale(value.op)
    is_scalable = scales and factor > 0 and not others and not step.offset
    return Loop(op, factor, True) if is_scalable else None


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
        if not isinstance(value, OpResult) or not _is_movable(value.op):
            return None
        needed.add(value.op)
        pending += value.op.operands
    return [op for op in walk(outer) if op in needed] if needed else []


def _is_movable(op: Operation) -> bool:
    if op.name == "memref.dim":
        rank = len(getattr(op.operands[0].type, "shape", ()))
        return constant(op.operands[1]) in range(rank)
    return op.name in _MOVABLE or is_scale(op) or constant(op.results[0]) is not None


def bands(nest: Sequence[Loop]) -> Iterator[Sequence[Loop]]:
    """The nest, and then its shallower outer parts."""
    return (nest[:depth] for depth in range(len(nest), 1, -1))
