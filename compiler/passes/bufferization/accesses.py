"""What an op does to its tensors, from whichever interface it has."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Operation, Region, SSAValue

from odsgen.compiler.passes.bufferization.flows import Flows, leaves_function, numbered
from odsgen.compiler.passes.bufferization.marks import is_tensor
from odsgen.generated import bufferization, linalg, prelude
from odsgen.generator.runtime.expressions.affine_maps import positions
from odsgen.generator.runtime.expressions.constants import is_constant


class Access(NamedTuple):
    """Operands go by their positions."""

    reads: Collection[int] = ()
    takes: Mapping[int, Sequence[SSAValue]] = {}
    """The tensors that go on in the operand's buffer."""
    writes: Collection[int] = ()
    """Those of the taken that the op, or whoever gets them, may change."""
    views: Mapping[int, SSAValue] = {}
    in_step: Collection[tuple[int, int]] = ()
    """A read and a write that may share a buffer: each element is read just before it is written."""
    is_borrowed: bool = False
    is_writable: bool = True
    """These two are about the results that neither take nor view a buffer."""

    @property
    def uses(self) -> set[int]:
        return {*self.reads, *self.takes, *self.views}


def tensors(values: Iterable[Any]) -> list[Any]:
    return [value for value in values if is_tensor(value.type)]


def access_of(op: Operation, flows: Flows) -> Access:
    every = [at for at, value in enumerate(op.operands) if is_tensor(value.type)]
    if isinstance(op, bufferization.Bufferizable | prelude.DestinationStyle):
        with numbered([op], is_tensor) as found:
            return _stated(op, found[op])
    if leaves_function(op):
        return Access(every, dict.fromkeys(every, ()), every)
    passed = flows.get(op, {})
    takes = {at: to for at, to in passed.items() if any(v.first_use for v in to)}
    reads = [at for at in every if at in takes or at not in passed]
    return Access(reads, takes, is_writable=not any(map(is_constant, op.results)))


def _stated(op: Operation, position: Mapping[SSAValue, int]) -> Access:
    def places(values: Iterable[SSAValue] | None) -> list[int]:
        return [position[value] for value in values or () if value in position]

    access, viewed = Access(position.values()), []
    if isinstance(op, bufferization.Bufferizable):
        said = bufferization.Bufferizable(op)
        updated, viewed = places(said.updates), places(said.views)
        access = Access(
            places(said.reads),
            is_borrowed=bool(said.is_borrowed),
            is_writable=bool(said.is_writable),
        )
    else:
        updated = places(prelude.DestinationStyle(op).inits)
        if isinstance(op, linalg.Structured):
            access = _structured(linalg.Structured(op), position)
    results = tensors(op.results)
    views = dict(zip(viewed, results[len(updated) :], strict=False))
    takes = {at: results[nth : nth + 1] for nth, at in enumerate(updated)}
    # A view that is no tensor may be read at any time.
    takes |= {at: [] for at in viewed if at not in views}
    return access._replace(takes=takes, writes=updated, views=views)


def _structured(op: Any, position: Mapping[SSAValue, int]) -> Access:
    operands, loops = [*op.inputs, *op.outputs], list(range(len(op.iterators)))
    once = {
        position[value]: map
        for value, map in zip(operands, op.maps, strict=True)
        if value in position and sorted(positions(map)) == loops
    }
    elements = op.body.block.args if isinstance(op.body, Region) else ()
    ignored = {
        position.get(value)
        for value, element in zip(operands, elements, strict=False)
        if not element.first_use
    }
    outputs = {position[v] for v in op.outputs if v in position} & once.keys()
    return Access(
        [at for at in position.values() if at not in ignored & outputs],
        in_step={
            (read, written)
            for written in outputs
            for read in once.keys() - outputs
            if once[read] == once[written]
        },
    )
