"""Checks a whole module, and reports every faulty op at once."""

from __future__ import annotations

import re
from collections.abc import Sequence

from xdsl.ir import BlockArgument, Operation, OpResult, Region, SSAValue
from xdsl.utils.exceptions import DiagnosticException

from odsgen.compiler.ir import structure
from odsgen.compiler.ir.dominance import Dominance, defining_block
from odsgen.compiler.ir.faults import reason
from odsgen.compiler.ir.parsing.foreign import KEEP_IT, as_written
from odsgen.compiler.ir.structure import fault_at
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.ir.xdsl_internals import operands_of
from odsgen.generator.runtime.ops.structural_traits import is_xdsls, traits_of
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note
from odsgen.generator.runtime.support.environment import FINDINGS, SYMBOLS, using


def verify(module: Operation) -> None:
    """Raises an `Error` with the first fault of each faulty op, in source order."""
    with using(SYMBOLS, dict(SYMBOLS.get() or {})), using(FINDINGS, {}):
        diagnostics = _Verifier().faults_in(module)
    if diagnostics:
        raise Error(*diagnostics)


class _Verifier:
    def __init__(self) -> None:
        self._dominance = Dominance()
        self._redefinitions: dict[Operation, Diagnostic] = {}
        # xDSL's verifier of such an op would report the same fault again, without
        # its place, and print whole ops into the message.
        self._broken_inside: set[Operation] = set()

    def faults_in(self, module: Operation) -> list[Diagnostic]:
        ops = walk(module)
        contextual = [self._fault_in_context(op) for op in ops]
        diagnostics: list[Diagnostic] = []
        for op, fault in zip(ops, contextual, strict=True):
            if structural := structure.placement_fault(op) or structure.region_fault(
                op
            ):
                diagnostics.append(structural)
            elif own := self._own_faults(op):
                diagnostics += own
            elif fault is not None:
                diagnostics.append(fault)
        return diagnostics

    def _own_faults(self, op: Operation) -> Sequence[Diagnostic]:
        try:
            if hasattr(op, "_definition"):
                op.verify_local()  # type: ignore[attr-defined]
            elif op not in self._broken_inside and _is_checked(op):
                op.verify_()
        except Error as fault:
            return [
                (
                    each
                    if each.place is not None
                    else _about(op, each.message, *each.notes)
                )
                for each in fault.diagnostics
            ]
        except DiagnosticException as fault:
            return [_about(op, str(fault), *[KEEP_IT] * is_xdsls(type(op)))]
        except Exception as fault:
            # Verifiers take much for granted about their op and its neighbours.
            return [fault_at(op, f"is malformed{reason(fault)}")]
        return ()

    def _fault_in_context(self, op: Operation) -> Diagnostic | None:
        """A fault in the op's operands or its symbol. Parents must come first."""
        if op.regions and traits_of(type(op)).symbol_table:
            for symbol, redefinition in structure.redefinitions(op):
                self._redefinitions[symbol] = redefinition
                self._broken_inside.add(op)
        fault = None
        for number, value in enumerate(operands_of(op)):
            # Look at all of them, to learn of every isolated op that is broken.
            found = self._operand_fault(op, number, value)
            fault = fault or found
        return fault or self._redefinitions.get(op)

    def _operand_fault(
        self, op: Operation, number: int, value: SSAValue
    ) -> Diagnostic | None:
        block, home = op.parent, defining_block(value)
        if block is None or block.parent is None:
            return None
        region = None if home is None else home.parent
        is_near = region is block.parent or self._dominance.share_isolation(
            block.parent, region
        )
        if not is_near and (wall := _wall_between(block.parent, region)):
            self._broken_inside.add(wall)
            if region is not None:
                note = Note("required by region isolation constraints", place_of(wall))
                return fault_at(op, "using value defined outside the region", note)
        if region is None:
            return fault_at(op, f"operand #{number} is a value that was erased")
        if self._dominance.dominates(value, op):
            return None
        if not self._dominance.is_reachable(block):
            return None
        assert isinstance(value, OpResult | BlockArgument)
        definition = place_of(value.op if isinstance(value, OpResult) else value)
        note = Note("operand defined here", definition)
        return fault_at(op, f"operand #{number} does not dominate this use", note)


def _is_checked(op: Operation) -> bool:
    """An op of xDSL's that was not in the text is an invention of its parent's."""
    written = as_written(op)
    return written.is_checked if written else not is_xdsls(type(op))


def _wall_between(user: Region, definition: Region | None) -> Operation | None:
    """The nearest isolated op around a use, unless its region holds the definition."""
    region: Region | None = user
    while region is not None and region is not definition:
        if (op := region.parent) is not None and traits_of(type(op)).isolated:
            inside = definition is not None and region.is_ancestor(definition)
            return None if inside else op
        region = region.parent_region()
    return None


def _about(op: Operation, message: str, *notes: Note) -> Diagnostic:
    if re.match(rf"['`]?{re.escape(op_name(op))}\b", message):
        return Diagnostic(message, place_of(op), notes)
    return fault_at(op, message, *notes)
