"""Writes a function as LLVM IR in which all the lanes of a subgroup run it in lockstep.

Each value has an array with one item for each lane, and each lane has the number of the
step that it is at. The lanes at the earliest step run it, a stretch of ops at a time. A
stretch ends wherever one lane could see what another does.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TypeGuard, cast

from xdsl.ir import Block, Operation, SSAValue

from odsgen.compiler.backend.llvm_ir.attributes import processor_words
from odsgen.compiler.backend.llvm_ir.instructions import Instructions, is_immediate
from odsgen.compiler.backend.llvm_ir.spelling import global_name, spell_type
from odsgen.compiler.backend.llvm_ir.writer import function_head, separate_edges
from odsgen.compiler.ir.edges import edges
from odsgen.compiler.passes.lanes.schedule import Step, schedule
from odsgen.generated import llvm
from odsgen.generator.runtime.ops.memory_effects import CHANGES, READS, effects_of
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter

_DONE = -1


def _together(name: str) -> str:
    return global_name(f"{name}.lanes")


def _stretches(block: Block) -> Iterator[list[Operation]]:
    """Each holds reads, or one write, and starts with any op that looks at other lanes."""
    stretch: list[Operation] = []
    seen = 0
    op: Operation
    for op in block.ops:
        effects = effects_of(op) & (READS | CHANGES)
        clashes = (effects and seen & CHANGES) or (effects & CHANGES and seen)
        if stretch and (clashes or traits_of(type(op)).convergent):
            yield stretch
            stretch, seen = [], 0
        stretch.append(op)
        seen |= effects
    yield stretch


class _Names(Instructions):
    """Each stretch has names of its own for the values that it loads and computes."""

    def __init__(self, converter: TypeConverter, label: str) -> None:
        super().__init__(converter)
        self._label = label

    def name(self, item: SSAValue | Block | Operation) -> str:
        found = super().name(item)
        is_own = not (isinstance(item, SSAValue) and is_immediate(item))
        return f"%{self._label}.{found[1:]}" if is_own else found


class _Writer:
    def __init__(
        self, op: llvm.FuncOp, converter: TypeConverter, functions: Collection[str]
    ) -> None:
        self._op = op
        self._converter = converter
        self._functions = functions
        self._lanes: int = converter.target.get("subgroup_size")
        self._all = f"<{self._lanes} x i32>"
        separate_edges(op.body)
        self._steps = {step: at for at, step in enumerate(schedule(op.body))}
        self._arguments = op.body.blocks[0].args
        self._arrays: dict[object, str] = {a: f"%in{a.index}" for a in self._arguments}
        self._parameters = "".join(f", ptr {name}" for name in self._arrays.values())
        self._allocas: list[str] = []
        self._lines: list[str] = []
        self._label = ""
        self._labels = 0

    def text(self) -> str:
        for step, at in self._steps.items():
            self._lines.append(f"step{at}:")
            self._label = f"step{at}"
            self._step(step)
            self._lines.append("br label %choose")
        cases = " ".join(f"i32 {at}, label %step{at}" for at in self._steps.values())
        lanes, all = self._lanes, self._all
        processor = "".join(f"{word} " for word in processor_words(self._op))
        lines = [
            f"define internal void {_together(self._op.sym_name)}(i64 %called, ptr %out{self._parameters}) {processor}{{",
            "%lane = alloca i32",
            f"%steps = alloca {all}",
            *self._allocas,
            "%wide = bitcast i64 %called to <64 x i1>",
            f"%present = shufflevector <64 x i1> %wide, <64 x i1> poison, {all} <{', '.join(f'i32 {n}' for n in range(lanes))}>",
            f"%start = select <{lanes} x i1> %present, {all} zeroinitializer, {all} splat (i32 {_DONE})",
            f"store {all} %start, ptr %steps",
            "br label %choose",
            "choose:",
            f"%each = load {all}, ptr %steps",
            f"%step = call i32 @llvm.vector.reduce.umin({all} %each)",
            f"%one = insertelement {all} poison, i32 %step, i32 0",
            f"%spread = shufflevector {all} %one, {all} poison, {all} zeroinitializer",
            f"%here = icmp eq {all} %each, %spread",
            f"%bits = bitcast <{lanes} x i1> %here to i{lanes}",
            f"%active = {'bitcast' if lanes == 64 else 'zext'} i{lanes} %bits to i64",
            "%first = call i64 @llvm.cttz(i64 %active, i1 true)",
            f"switch i32 %step, label %done [ {cases} ]",
            *self._lines,
            "done:",
            "ret void",
        ]
        return "\n  ".join(lines) + "\n}\n\n" + self._for_callers()

    def _for_callers(self) -> str:
        """The function under its own name: all lanes start with the same arguments."""
        result = cast("llvm.FuncType", self._op.function_type).result
        lines = []
        for at, type in enumerate(spell_type(a.type) for a in self._arguments):
            lines.append(f"%in{at} = alloca {type}, i32 {self._lanes}")
            for lane in range(self._lanes):
                item = f"%in{at}.{lane}"
                lines.append(f"{item} = getelementptr {type}, ptr %in{at}, i32 {lane}")
                lines.append(f"store {type} %a{at}, ptr {item}")
        returned = "i8" if result == llvm.VoidType() else spell_type(result)
        lines += [
            f"%out = alloca {returned}, i32 {self._lanes}",
            f"call void {_together(self._op.sym_name)}(i64 -1, ptr %out{self._parameters})",
            f"%result = load {returned}, ptr %out",
            "ret void" if result == llvm.VoidType() else f"ret {returned} %result",
        ]
        head = function_head(self._op, [f"%a{a.index}" for a in self._arguments])
        return "\n  ".join([f"define {head} {{", *lines]) + "\n}\n"

    def _step(self, step: Step) -> None:
        if step.is_wait:
            head = f"{self._all} splat (i32 {self._steps[Step(step.block)]})"
            name = f"%{self._label}.next"
            self._lines += [
                f"{name} = select <{self._lanes} x i1> %here, {head}, {self._all} %each",
                f"store {self._all} {name}, ptr %steps",
            ]
            return
        for stretch in _stretches(step.block):
            call = next(filter(self._is_called_together, stretch), None)
            at = stretch.index(call) if call else len(stretch)
            self._for_each_lane(stretch[:at], call)
            if call:
                out = self._array(call.results[0]) if call.results else "null"
                arrays = "".join(
                    f", ptr {self._arrays[call, n]}" for n in range(len(call.operands))
                )
                callee = _together(str(call.callee))
                self._lines.append(
                    f"call void {callee}(i64 %active, ptr {out}{arrays})"
                )
                self._for_each_lane(stretch[at + 1 :], None)

    def _is_called_together(self, op: Operation) -> TypeGuard[llvm.CallOp]:
        return isinstance(op, llvm.CallOp) and op.callee in self._functions

    def _array(self, value: SSAValue, key: object = None) -> str:
        key = key or value
        if key not in self._arrays:
            self._arrays[key] = name = f"%array{len(self._arrays)}"
            type = spell_type(value.type)
            self._allocas.append(f"{name} = alloca {type}, i32 {self._lanes}")
        return self._arrays[key]

    def _item(self, array: str, type: str) -> str:
        """The address of the running lane's item."""
        name, lane = f"%item{len(self._lines)}", f"%{self._label}.lane"
        self._lines.append(f"{name} = getelementptr {type}, ptr {array}, i64 {lane}")
        return name

    def _keep(self, value: SSAValue, array: str, names: _Names) -> None:
        item = self._item(array, spell_type(value.type))
        self._lines.append(f"store {names.typed(value)}, ptr {item}")

    def _go_to(self, step: int) -> None:
        """Ends the running lane's turn."""
        item = self._item("%steps", "i32")
        self._lines += [f"store i32 {step}, ptr {item}", f"br label %{self._label}.end"]

    def _for_each_lane(
        self, ops: Sequence[Operation], call: llvm.CallOp | None
    ) -> None:
        """The arguments of a call that follows are put into arrays of their own."""
        self._labels += 1
        before, label = self._label, f"lanes{self._labels}"
        self._label, names = label, _Names(self._converter, label)
        self._lines += [
            f"br label %{label}",
            f"{label}:",
            f"%{label}.left = phi i64 [ %active, %{before} ], [ %{label}.rest, %{label}.end ]",
            f"%{label}.lane = call i64 @llvm.cttz(i64 %{label}.left, i1 true)",
            f"%{label}.number = trunc i64 %{label}.lane to i32",
            f"store i32 %{label}.number, ptr %lane",
        ]
        self._compute(ops, call, names)
        if ops and traits_of(type(ops[-1])).terminator:
            self._leave(ops[-1], names)
        else:
            self._lines.append(f"br label %{label}.end")
        self._lines += [
            f"{label}.end:",
            f"%{label}.less = sub i64 %{label}.left, 1",
            f"%{label}.rest = and i64 %{label}.left, %{label}.less",
            f"%{label}.more = icmp ne i64 %{label}.rest, 0",
            f"br i1 %{label}.more, label %{label}, label %{label}.done",
            f"{label}.done:",
        ]
        self._label = f"{label}.done"

    def _compute(
        self, ops: Sequence[Operation], call: llvm.CallOp | None, names: _Names
    ) -> None:
        inside = set(ops)
        wanted = (value for op in (*ops, call) if op for value in op.operands)
        for value in dict.fromkeys(wanted):
            if value.owner not in inside and not is_immediate(value):
                held, array = spell_type(value.type), self._array(value)
                name, item = names.name(value), self._item(array, held)
                self._lines.append(f"{name} = load {held}, ptr {item}")
                self._lines.append(f"{name}.all = getelementptr i8, ptr {array}, i32 0")
        for op in ops:
            if traits_of(type(op)).terminator:
                break
            self._lines += names.lines(op)
            for result in op.results:
                is_used_later = any(use.operation not in inside for use in result.uses)
                if is_used_later and not is_immediate(result):
                    self._keep(result, self._array(result), names)
        for at, value in enumerate(call.operands if call else ()):
            self._keep(value, self._array(value, (call, at)), names)

    def _leave(self, last: Operation, names: _Names) -> None:
        if isinstance(last, llvm.ReturnOp):
            for value in last.operands:
                self._keep(value, "%out", names)
            self._go_to(_DONE)
            return
        self._lines += names.lines(last)
        assert last.parent is not None
        own = self._steps[Step(last.parent)]
        for block, values in dict(edges(last)).items():
            self._lines.append(f"{names.name(block)[1:]}:")
            for argument, value in zip(block.args, values, strict=True):
                self._keep(value, self._array(argument), names)
            step = Step(block, is_wait=self._steps[Step(block)] <= own)
            self._go_to(self._steps[step])


def write_in_lockstep(
    op: Operation, converter: TypeConverter, functions: Collection[str]
) -> str:
    """`functions` are all that are written so, and so are called by all lanes at once."""
    assert isinstance(op, llvm.FuncOp)
    return _Writer(op, converter, functions).text()
