"""Runs both sides of each case on the same inputs, and words what differs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import FunctionType, i1
from xdsl.ir import Attribute, Region

from odsgen.compiler.backend.features import missing_on_host
from odsgen.compiler.backend.machine import host_machine
from odsgen.compiler.backend.probes.overloads import alternatives, target_with
from odsgen.compiler.execution.emulators import can_run
from odsgen.compiler.execution.scalars import Array
from odsgen.compiler.modules import Dialects, context_of, to_text
from odsgen.compiler.proofs.findings import Finding, worst
from odsgen.compiler.proofs.instructions import inputs, programs, webassembly
from odsgen.compiler.proofs.instructions.cases import Case, cases_of
from odsgen.compiler.proofs.instructions.poison import stray_poison
from odsgen.compiler.target import Target
from odsgen.generated import func
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.ops.requirements import describe
from odsgen.generator.runtime.semantics.terms import NoMeaning
from odsgen.generator.runtime.support.diagnostics import Error, plural
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import Vector

_BATCH = 32
# Only the overloads on 16-bit floats need these. They are left out, so that the others count.
_NOT_EMULATED = {"aarch64.sve_b16b16", "riscv.zvfbfmin", "wasm.fp16"}
# A scalable meaning runs beside its instruction, and may need wider lanes than that does.
_ALL_LANES = {"aarch64": ("aarch64.sve2",), "riscv": ("riscv.v",)}


def compare_with_instruction(op_class: Any, dialects: Dialects = None) -> Finding:
    return compare_with_instructions([op_class], dialects)[op_class]


def compare_with_instructions(
    op_classes: Sequence[Any],
    dialects: Dialects = None,
    *,
    spread: int = 4,
    seed: int = 0,
    emulated_on: Target | None = None,
) -> dict[Any, Finding]:
    """`spread` immediates are tried besides the two ends.

    With `emulated_on`, the meanings are optimised and run for that target.
    """
    comparison = _Comparison(dialects, emulated_on)
    for op_class in op_classes:
        comparison.add(op_class, spread, seed)
    comparison.finish()
    return comparison.findings


def _runs_here(target: Target) -> bool:
    machine: Any = target._machine
    if machine.architecture == host_machine().architecture:
        return can_run(target) and not missing_on_host(machine)
    return can_run(target) or webassembly.is_webassembly(target)


class _Comparison:
    def __init__(self, dialects: Dialects, emulated_on: Target | None) -> None:
        self.findings: dict[Any, Finding] = {}
        self._context = context_of(dialects)
        self._host = Target("host")
        self._emulated_on = emulated_on
        self._alike: dict[Any, Target] = {}
        self._waiting: dict[tuple[Any, ...], list[Case]] = {}

    def add(self, op_class: Any, spread: int, seed: int) -> None:
        cases: list[tuple[Case, Target]] = []
        left_out: list[NoMeaning] = []
        try:
            for case in cases_of(op_class, self._context.dialects, spread, seed):
                try:
                    cases.append((case, self._targets(case)[0]))
                except NoMeaning as fault:
                    left_out.append(fault)
            if left_out and not cases:
                raise left_out[0]
            if not cases:
                raise NoMeaning(
                    "its meaning applies at none of the types that were tried"
                )
        except NoMeaning as fault:
            self.findings[op_class] = Finding("unknown", str(fault))
            return
        tried = f"{plural(len(cases), 'case')} on {inputs.ROWS:,} inputs each"
        tried += f"; {len(left_out)} more cannot be executed here" * bool(left_out)
        self.findings[op_class] = Finding(
            "tested", f"the instruction agrees in {tried}"
        )
        for case, target in cases:
            if stray := stray_poison(case, self._context.dialects):
                self._record(case, _refutation(case, f"it {stray[0]}", stray[1]))
                return
            # The rows on which one is undefined are taken from the table, so it runs alone.
            alone = id(case) if case.may_be_undefined else None
            key = target, programs.is_scalable_block(case.meaning), alone
            self._waiting.setdefault(key, []).append(case)
            if len(self._waiting[key]) == _BATCH:
                self._run(self._waiting.pop(key), target)

    def finish(self) -> None:
        for (target, *_), cases in self._waiting.items():
            self._run(cases, target)

    def _targets(self, case: Case) -> list[Target]:
        """Each has only the features that the op requires, or its scalable meaning."""
        if () in (needs := case.op._definition.needs(case.op)):
            # LLVM compiles some of the `vp` ops only for RISC-V.
            return [self._host, target_with(("riscv.v", "riscv.d"))]
        usable = (f for f in alternatives(case.op) if _NOT_EMULATED.isdisjoint(f))
        if programs.is_scalable_block(case.meaning):
            usable = (f + _ALL_LANES.get(f[0].partition(".")[0], ()) for f in usable)
        if found := list(filter(_runs_here, map(target_with, usable))):
            # Those with the same features are one, so that their cases share a program.
            return [
                self._alike.setdefault((t.get("triple"), t.get("features")), t)
                for t in found
            ]
        raise NoMeaning(f"it cannot be executed here, as it requires {describe(needs)}")

    def _record(self, case: Case, finding: Finding) -> None:
        self.findings[type(case.op)] = worst(self.findings[type(case.op)], finding)

    def _run(self, cases: Sequence[Case], target: Target) -> None:
        """A program that fails is halved, to find the op to blame."""
        cases = [c for c in cases if self.findings[type(c.op)].verdict == "tested"]
        try:
            for case, finding in self._compare(cases, target) if cases else ():
                self._record(case, finding)
        except Error as fault:
            if len(cases) > 1:
                self._run(cases[: len(cases) // 2], target)
                self._run(cases[len(cases) // 2 :], target)
            elif target != (targets := self._targets(cases[0]))[-1]:
                # An emulator may have only the older of two features that will do.
                self._run(cases, targets[targets.index(target) + 1])
            else:
                why = f"it cannot be executed here: {fault.diagnostics[0].message}"
                self._record(cases[0], Finding("unknown", why))

    def _compare(
        self, cases: Sequence[Case], target: Target
    ) -> Iterator[tuple[Case, Finding]]:
        layout = _Layout(cases)
        is_scalable = programs.is_scalable_block(cases[0].meaning)
        emulator = target if is_scalable else self._emulated_on or self._host
        table = given = layout.table()
        if has_poison := any(case.has_poison for case in cases):
            table = np.vstack([table, table])
            table[inputs.ROWS :, layout.fill] = 1
        steps = [programs.Step(case.meaning, *layout.of(case)) for case in cases]
        level = 2 if self._emulated_on else 0
        table = programs.run(steps, table, emulator, self._context, level)
        meant, refilled = np.split(table, 2) if has_poison else (table, table)
        if cases[0].may_be_undefined:
            is_defined = meant[:, steps[0].results[-1]] == 0
            given, meant, refilled = (t[is_defined] for t in (given, meant, refilled))
        steps = [programs.Step(case.instruction, *layout.of(case)) for case in cases]
        # LLVM's optimiser would put its own idea of some instructions in their place.
        real = programs.run(steps, given, target, self._context, 0)
        for case in cases:
            if finding := _difference(case, layout, meant, refilled, real):
                yield case, finding


class _Layout:
    """Where each value lies in a row. Cases share their inputs."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._size = 0
        self.fill = self._place(i1)
        operands = (each for case in cases for each in enumerate(case.op.operand_types))
        self._inputs = {each: self._place(each[1]) for each in dict.fromkeys(operands)}
        self._results = {
            case.op: [self._place(type) for type in (*case.op.result_types, i1)]
            for case in cases
        }

    def _place(self, type: Attribute) -> int:
        self._size += inputs.size_of(type)
        return self._size - inputs.size_of(type)

    def of(self, case: Case) -> tuple[list[int], list[int]]:
        operands = [self._inputs[each] for each in enumerate(case.op.operand_types)]
        return [*operands, self.fill], self._results[case.op]

    def table(self) -> Array:
        table = np.zeros((inputs.ROWS, self._size), np.uint8)
        for (position, type), at in self._inputs.items():
            table[:, at : at + inputs.size_of(type)] = inputs.column(type, position)
        return table


def _lanes(table: Array, at: int, type: Attribute) -> Array:
    """By row, lane and byte."""
    size, lane = inputs.size_of(type), inputs.lane_size(type)
    return table[:, at : at + size].reshape(len(table), size // lane, lane)


def _difference(
    case: Case, layout: _Layout, meant: Array, refilled: Array, real: Array
) -> Finding | None:
    operands, results = layout.of(case)
    is_wrong, has_value = np.zeros(len(meant), bool), False
    for at, type in zip(results, case.op.result_types, strict=False):
        ours, again, theirs = (_lanes(t, at, type) for t in (meant, refilled, real))
        if len(ours) and np.array_equal(ours, theirs):
            has_value = True
            continue
        is_defined = (ours == again).all(-1)
        both_nan = inputs.is_nan(ours, type) & inputs.is_nan(theirs, type)
        is_wrong |= (is_defined & (ours != theirs).any(-1) & ~both_nan).any(-1)
        has_value |= is_defined.any()
    if not has_value:
        return Finding(
            "unknown", "its meaning is undefined on all the inputs that were tried"
        )
    if not is_wrong.any():
        return None
    row = is_wrong.argmax()

    def bits(
        table: Array, places: list[int], of: Sequence[Attribute]
    ) -> list[list[int]]:
        lanes = (_lanes(table, at, t)[row] for at, t in zip(places, of, strict=False))
        return [[int.from_bytes(lane.tobytes(), "little") for lane in e] for e in lanes]

    return _refutation(
        case,
        "the instruction gives another result",
        bits(meant, operands, case.op.operand_types),
        meaning=bits(meant, results, case.op.result_types),
        instruction=bits(real, results, case.op.result_types),
    )


def _refutation(
    case: Case, reason: str, operands: list[list[int]], **results: list[list[int]]
) -> Finding:
    op, body = case.op, Region()
    lines = {
        "types": f"({join(op.operand_types)}) -> ({join(op.result_types)})",
        "inputs": join(list(map(_value, op.operand_types, operands))),
        **{
            side: join(list(map(_value, op.result_types, results[side])))
            for side in results
        },
    }
    body.add_block(case.instruction)
    type = FunctionType.from_lists(op.operand_types, op.result_types)
    program = to_text(func.FuncOp(sym_name="f", function_type=type, body=body.clone()))
    body.detach_block(case.instruction)
    notes = (
        [
            "on these inputs",
            *(f"{name + ':':13}{text}" for name, text in lines.items()),
        ],
        ["this IR shows it", *program.strip().splitlines()],
    )
    return Finding("refuted", reason, tuple(map("\n    ".join, notes)))


def _value(type: Attribute, lanes: list[int]) -> str:
    element: Any = types.elem(type)
    text = ", ".join(repr(dense.number_of(bits, element)) for bits in lanes)
    return f"[{text}]" if type in Vector else text
