"""`--distribute-lanes`: from whole blocks to the fragment that each lane holds.

Loads, stores and matrix products say how their vectors are dealt out. That spreads through
elementwise ops, regions, branches and calls. A vector that it does not reach stays whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Operation, SSAValue

from odsgen.compiler.ir.flow import (
    branch_flow,
    defined_by_regions,
    region_flow,
    states_flow,
)
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.input_checks import check_input
from odsgen.compiler.passes.lanes import fragments
from odsgen.compiler.passes.lanes.calls import Calls
from odsgen.compiler.passes.lanes.fragments import FragmentMap, matrix_fragment_map
from odsgen.compiler.passes.lanes.queries import has_trait
from odsgen.compiler.passes.lanes.retyping import returns_of, retype_as_fragments
from odsgen.generated import arith, func, vector, xegpu
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note, error
from odsgen.generator.runtime.types import type_functions as types

_MOVES = (xegpu.LoadNdOp, xegpu.StoreNdOp)
_ANCHORS = (*_MOVES, xegpu.DpasOp)
_RETYPED = (arith.ConstantOp, func.FuncOp, func.ReturnOp)


def distribute_lanes(module: Operation, env: PassEnvironment) -> None:
    ops = walk(module)
    anchors = [op for op in ops if isinstance(op, _ANCHORS) and _is_subgroup_form(op)]
    if "subgroup_size" not in env.target:
        if not anchors:
            return
        message = (
            "distribution needs a target with a `subgroup_size`, such as `--target xe`"
        )
        raise error(message, place_of(anchors[0]))
    lanes = env.target.get("subgroup_size")
    plan = _Plan(module, lanes)
    for op in ops:
        if isinstance(op, _MOVES) and not _is_subgroup_form(op):
            plan.require_native(op)
    for op in anchors:
        plan.anchor(op)
    plan.spread(ops)
    if plan.faults:
        raise Error(*(plan.faults[op] for op in ops if op in plan.faults))
    if anchors:
        retype_as_fragments(ops, plan.maps, lanes)
        check_input(module, env)


def _is_subgroup_form(op: Operation) -> bool:
    if isinstance(op, xegpu.DpasOp):
        return types.rank(op.result.type) == 2
    return isinstance(op, _MOVES) and fragments.BlockAccess(op).is_whole


class _Plan:
    def __init__(self, module: Operation, lanes: int) -> None:
        self._lanes = lanes
        self._calls = Calls(module)
        self.maps: dict[SSAValue, FragmentMap] = {}
        """Of each vector that is dealt out."""
        self._anchors: dict[SSAValue, Operation] = {}
        """The op that says how."""
        self.faults: dict[Operation, Diagnostic] = {}
        self._fresh: list[SSAValue] = []

    def _refuse(self, op: Operation, why: str, *notes: Note) -> None:
        message = f"{op_name(op)} cannot be distributed: {why}"
        self.faults.setdefault(op, Diagnostic(message, place_of(op), notes))

    def require_native(self, op: xegpu.LoadNdOp | xegpu.StoreNdOp) -> None:
        try:
            if not fragments.BlockAccess(op).is_native(self._lanes):
                raise ValueError(
                    "it is in lane form, with a layout that the hardware lacks"
                    " and stock MLIR's conversion would ignore"
                )
        except ValueError as fault:
            self._refuse(op, str(fault))

    def anchor(self, op: xegpu.LoadNdOp | xegpu.StoreNdOp | xegpu.DpasOp) -> None:
        lanes = self._lanes
        try:
            if isinstance(op, _MOVES):
                found = fragments.BlockAccess(op).fragment_map(lanes)
                self._assign(op.value, found, op, op)
                return
            if (columns := types.shape(op.result.type)[1]) != lanes:
                raise ValueError(
                    f"each of {lanes} lanes takes one column, and it has {columns}"
                )
            for value in (*op.operands, op.result):
                bits = types.bits(types.elem(value.type))
                found = matrix_fragment_map(types.shape(value.type), bits, lanes)
                self._assign(value, found, op, op)
        except ValueError as fault:
            self._refuse(op, str(fault))

    def _assign(
        self, value: SSAValue, wanted: FragmentMap, anchor: Operation, op: Operation
    ) -> None:
        if value not in self.maps:
            self.maps[value], self._anchors[value] = wanted, anchor
            self._fresh.append(value)
        elif self.maps[value] != wanted:
            notes = (
                Note(f"{side.name} deals it out one way", place_of(side))
                for side in dict.fromkeys([self._anchors[value], anchor])
                if side is not op
            )
            why = f"a {value.type} would be dealt out to the lanes in two ways"
            self._refuse(op, why, *notes)

    def spread(self, ops: Sequence[Operation]) -> None:
        ties: dict[SSAValue, list[tuple[SSAValue, Operation]]] = {}
        for op in ops:
            for one, other in self._ties(op):
                if all(isinstance(value.type, VectorType) for value in (one, other)):
                    ties.setdefault(one, []).append((other, op))
                    ties.setdefault(other, []).append((one, op))
        while self._fresh:
            value = self._fresh.pop()
            for other, op in ties.get(value, ()):
                self._assign(other, self.maps[value], self._anchors[value], op)
        for op in ops:
            values = (*op.operands, *defined_by_regions(op))
            part = next((value for value in values if value in self.maps), None)
            if part is not None and not self._takes_fragments(op):
                anchor = self._anchors[part]
                note = Note(f"{anchor.name} deals it out", place_of(anchor))
                why = f"it needs the whole {part.type}, of which each lane has only a part"
                self._refuse(op, why, note)

    def _ties(self, op: Operation) -> Iterator[tuple[SSAValue, SSAValue]]:
        """The pairs of values that must be dealt out alike."""
        if has_trait(type(op), traits.Elementwise):
            yield from product((*op.operands, *op.results), op.results[:1])
        elif states_flow(op):
            yield from region_flow(op).pairs
        elif op.successors:
            yield from branch_flow(op).pairs
        elif isinstance(op, func.FuncOp):
            returns = returns_of(op)
            for other in returns[1:]:
                yield from zip(returns[0].operands, other.operands, strict=True)
        elif isinstance(op, func.CallOp):
            for callee in self._calls.callees(op):
                parameters = callee.regions[0].blocks[0].args
                yield from zip(op.operands, parameters, strict=True)
                for end in returns_of(callee):
                    yield from zip(op.results, end.operands, strict=True)

    def _takes_fragments(self, op: Operation) -> bool:
        if isinstance(op, vector.BroadcastOp):
            return not isinstance(op.source.type, VectorType)
        if isinstance(op, func.CallOp):
            return bool(self._calls.callees(op))
        owner = op.parent_op()
        return bool(
            _is_subgroup_form(op)
            or has_trait(type(op), traits.Elementwise)
            or states_flow(op)
            or isinstance(op, _RETYPED)
            or op.successors
            or (op.next_op is None and owner and states_flow(owner))
        )
