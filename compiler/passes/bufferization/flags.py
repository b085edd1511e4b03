"""For a holder that may be someone else's memory, an `i1` that says whether to free it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, TupleType, i1
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.passes.bufferization.flows import Flows, reachable, where_defined
from odsgen.compiler.passes.bufferization.ownership import Ownership
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.rule_passes.converter import PassConverter
from odsgen.compiler.passes.rule_passes.following import Following
from odsgen.generated import arith, memref
from odsgen.generator.runtime.ir.casts import new_cast
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import set_type
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeRule
from odsgen.generator.runtime.support.diagnostics import error


class Flags:
    def __init__(
        self, ops: Sequence[Operation], ownership: Ownership, flows: Flows
    ) -> None:
        self._ownership = ownership
        self._flows = flows
        self._flags: dict[SSAValue, SSAValue] = {}
        self._unpacked: dict[SSAValue, Operation] = {}
        """For each block argument and result that gets a flag beside it, a cast to the two."""
        # What one operand may become must all have one type.
        siblings: dict[SSAValue, list[SSAValue]] = defaultdict(list)
        for inputs in (to for passed in flows.values() for to in passed.values()):
            for input in inputs:
                siblings[input] += inputs
        unsure = ownership.unsure & ownership.holders
        for value in reachable(unsure - ownership.guessed, siblings.__getitem__):
            self._unpacked[value] = cast = new_cast([], [value.type, i1])
            self._flags[value] = cast.results[1]
        for op in ops:
            for result in filter(unsure.__contains__, op.results):
                if result in ownership.guessed:
                    self._flags[result] = self._by_address(result)

    def of(self, buffer: SSAValue, rewriter: Rewriter) -> SSAValue:
        holder = self._ownership.holder_of(buffer)
        if holder and holder in self._ownership.unsure:
            return self._flags[holder]
        return rewriter.constant(holder is not None, i1)

    def _by_address(self, result: SSAValue) -> SSAValue:
        with where_defined(result) as rewriter:
            flag = rewriter.constant(False, i1)
            own = rewriter.value(memref.ExtractAlignedPointerAsIndexOp, result)
            for source in filter(
                self._ownership.holder_of, self._ownership.sources[result]
            ):
                other = rewriter.value(memref.ExtractAlignedPointerAsIndexOp, source)
                is_it = rewriter.value(arith.CmpiOp, own, other, "eq")
                flag = rewriter.value(
                    arith.SelectOp, is_it, self.of(source, rewriter), flag
                )
        return flag

    def pass_along(self, function: Operation, env: PassEnvironment) -> None:
        """Makes a pair of each buffer and its flag, and splits that as a `pass` would."""
        if not self._unpacked:
            return
        for op, passed in self._flows.items():
            for at, inputs in passed.items():
                if inputs[0] in self._unpacked:
                    buffer, rewriter = op.operands[at], Rewriter(op)
                    cast = new_cast(
                        [buffer, self.of(buffer, rewriter)], [_pair(buffer.type)]
                    )
                    op.operands[at] = rewriter.insert(cast).results[0]
        for value, cast in self._unpacked.items():
            with where_defined(value) as rewriter:
                replace_uses(value, rewriter.insert(cast).results[0])
            cast.operands = [value]
            set_type(value, _pair(value.type))
        pairs = {
            value.type: cast.result_types for value, cast in self._unpacked.items()
        }
        rules = [TypeRule(pair, lambda _, to=to: to) for pair, to in pairs.items()]  # type: ignore[misc]
        following = Following(PassConverter(env.target, rules))
        following.run(function)
        for op, why in following.faults.items():
            message = (
                f"this {op.name} cannot carry the flag that says who frees a buffer"
            )
            raise error(f"{message}: {why}", place_of(op))


def _pair(buffer: Any) -> Attribute:
    return TupleType(ArrayAttr([buffer, i1]))
