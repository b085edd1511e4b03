"""The last step of `--one-shot-bufferize`: replaces each op on tensors by ops on memrefs.

It goes from definitions to uses, since a view's layout follows from its source's. Until all is
done, a cast makes a tensor of each new buffer, for the ops that are still to come.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Attribute, Operation, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.passes.bufferization import buffers, signatures
from odsgen.compiler.passes.bufferization.accesses import tensors
from odsgen.compiler.passes.bufferization.analysis import Analysis
from odsgen.compiler.passes.bufferization.flows import (
    find_flows,
    in_order,
    leaves_function,
    split_edges,
    where_defined,
)
from odsgen.compiler.passes.bufferization.marks import is_tensor, mark_owned
from odsgen.compiler.passes.dead_code import remove_dead_code
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generated import bufferization, memref, prelude
from odsgen.generator.runtime.expressions.constants import is_constant
from odsgen.generator.runtime.ir.casts import CAST, new_cast
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import (
    block_arguments,
    op_name,
    replace_uses,
    walk,
)
from odsgen.generator.runtime.ir.xdsl_internals import set_name, set_type
from odsgen.generator.runtime.ops.definition import DefinedOp
from odsgen.generator.runtime.ops.interfaces import answer
from odsgen.generator.runtime.rewriting.rewriter import REWRITER, Rewriter
from odsgen.generator.runtime.rewriting.rewriter import rewriter as current_rewriter
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.runtime.support.environment import (
    SYMBOLS,
    UNDEFINED,
    Unknown,
    using,
)

_HOW = Note(
    "an op on tensors must be `DestinationStyle` and take memrefs too,"
    " or implement `bufferization.Bufferizable`, or be lowered by a pass"
)
_FAULTS = (VerifyException, Unknown, *UNDEFINED)

Buffers = dict[int, SSAValue]
"""By the position of the operand."""
Builder = Callable[[Operation, Buffers], Sequence[Any]]


def bufferize(module: Operation, env: PassEnvironment) -> None:
    remove_dead_code(module)
    split_edges(walk(module), lambda block: bool(tensors(block.args)))
    ops = in_order(module)
    conversion = _Conversion(ops)
    with using(SYMBOLS, {}):
        for op in ops:
            try:
                conversion.convert(op)
            except _FAULTS as fault:
                message = f"cannot bufferize this {op_name(op)}: {fault}"
                notes = () if isinstance(op, bufferization.Bufferizable) else (_HOW,)
                raise error(message, place_of(op), *notes) from None
    remove_dead_code(module)
    for op in walk(module):
        if op.name != CAST and tensors((*op.operands, *op.results)):
            message = f"`on_buffers` has made this {op_name(op)}, which has tensors"
            raise error(message, place_of(op))


class _Conversion:
    def __init__(self, ops: Sequence[Operation]) -> None:
        self._flows = find_flows(ops, is_tensor)
        self._inputs = {
            v for f in self._flows.values() for to in f.values() for v in to
        }
        self._plan = Analysis(ops, self._flows)
        self._slices: dict[SSAValue, Attribute] = {}
        """The type of each one's view."""
        self._constants = buffers.Constants()

    def convert(self, op: Operation) -> None:
        signatures.convert_function_types(op)
        if op not in self._plan.accesses:
            self._retype(op)
            return
        given = self._operands(op)
        if idle := [given[at] for at in given if (op, at) in self._plan.idle]:
            self._replace(Rewriter(op), idle)
        elif isinstance(op, bufferization.Bufferizable):
            self._rebuild(op, given, _as_stated)
        elif any(map(is_constant, op.results)):
            self._rebuild(op, given, lambda op, _: [self._constants.buffer(op)])
        elif self._only_passes(op):
            self._pass_on(op, given)
        else:
            self._rebuild(op, given, self._as_it_is)

    def _only_passes(self, op: Operation) -> bool:
        is_flow = op in self._flows or not self._inputs.isdisjoint(op.results)
        return is_flow or isinstance(op, prelude.Call) or leaves_function(op)

    def _operands(self, op: Operation) -> Buffers:
        """The buffer of each tensor, or the copy that the op is to have."""
        found = {}
        for at, tensor in enumerate(op.operands):
            if not is_tensor(tensor.type):
                continue
            if not isinstance(tensor, OpResult) or tensor.op.name != CAST:
                raise VerifyException(f"its operand {at} has no buffer")
            found[at] = buffer = tensor.op.operands[0]
            if (op, at) in self._plan.copied:
                is_read = at in self._plan.accesses[op].reads
                make = buffers.copy if is_read else buffers.alike
                found[at] = make(buffer, Rewriter(op))
        return found

    def _retype(self, op: Operation) -> None:
        """Gives buffers to the op's block arguments and results, in place."""
        is_boundary = isinstance(op, prelude.Callable | prelude.Call)
        for value in tensors((*block_arguments(op), *op.results)):
            if not (value in self._inputs or is_boundary):
                raise VerifyException(f"it does not say where its {value.type} is from")
            with where_defined(value) as rewriter:
                cast = rewriter.insert(new_cast([], [value.type]))
            replace_uses(value, cast.results[0])
            cast.operands = [value]
            view = self._slices.get(self._plan.within.get(value, value))
            set_type(value, view or signatures.on_buffers(value.type))

    def _pass_on(self, op: Operation, given: Buffers) -> None:
        if isinstance(op, prelude.Call):
            mark_owned(op, tensors(op.results))
        self._retype(op)
        for at, buffer in given.items():
            inputs = self._flows.get(op, {}).get(at)
            type = (
                inputs[0].type
                if inputs
                else signatures.on_buffers(op.operands[at].type)
            )
            op.operands[at] = buffers.fit(buffer, type, Rewriter(op))

    def _rebuild(self, op: Operation, given: Buffers, build: Builder) -> None:
        try:
            self._replace(*_attempt(op, given, build))
        except _FAULTS:
            # It may just not take the layout of a slice.
            plain = {
                at: buffers.fit(
                    buffer, signatures.on_buffers(op.operands[at].type), Rewriter(op)
                )
                for at, buffer in given.items()
            }
            rewriter, results = _attempt(op, plain, build)
            for at in self._plan.accesses[op].writes:
                if plain[at] is not given[at] and plain[at] in results:
                    rewriter.build(memref.CopyOp, plain[at], given[at])
                    results[results.index(plain[at])] = given[at]
            self._replace(rewriter, results)

    def _as_it_is(self, op: Operation, given: Buffers) -> Sequence[Any]:
        """The same op on memrefs, without the results that were its destinations."""
        updated = [given[at] for at in self._plan.accesses[op].writes]
        if not isinstance(op, DefinedOp) or len(updated) != len(tensors(op.results)):
            raise VerifyException("it does not say what it is on buffers")
        # A `lower` clause is tried too late for a second attempt.
        if op._definition.spec.lowerings and any(
            map(buffers.has_steps, given.values())
        ):
            raise VerifyException("it may need the elements of a row side by side")
        made = buffers.same_op(op, given)
        _move_regions(op, current_rewriter().insert(made))
        try:
            made.verify_local()
        except VerifyException:
            _move_regions(made, op)
            raise
        written, others = iter(updated), iter(made.results)
        return [next(written if is_tensor(t) else others) for t in op.result_types]

    def _replace(self, rewriter: Rewriter, results: Sequence[Any]) -> None:
        op, values = rewriter.root, list(results)
        if len(values) != len(op.results):
            raise VerifyException(
                f"it gives {len(values)} results, not {len(op.results)}"
            )
        for old in tensors(op.results):
            buffer = values[old.index]
            if not buffers.can_hold(buffer, old.type):
                raise VerifyException(f"it gives no memref of the shape of {old.type}")
            if old in self._plan.copied_slices:
                buffer = buffers.copy(buffer, rewriter)
            elif old in self._plan.within:
                self._slices[old] = buffer.type
            set_name(buffer, buffer.name_hint or old.name_hint)
            values[old.index] = rewriter.cast(buffer, old.type)
        if not self._plan.accesses[op].is_borrowed:
            buffers.mark_new(rewriter.created, results)
        rewriter.replace(op, values)


def _attempt(
    op: Operation, given: Buffers, build: Builder
) -> tuple[Rewriter, list[Any]]:
    rewriter = Rewriter(op)
    try:
        with using(REWRITER, rewriter):
            return rewriter, list(build(op, given))
    except _FAULTS:
        rewriter.abandon()
        raise


def _as_stated(op: Operation, given: Buffers) -> Sequence[Any]:
    body = answer(bufferization.Bufferizable(op), "on_buffers")
    return current_rewriter().inline(body, *given.values())


def _move_regions(source: Operation, target: Operation) -> None:
    for old, new in zip(source.regions, target.regions, strict=True):
        old.move_blocks(new)
