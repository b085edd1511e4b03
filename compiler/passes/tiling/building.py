"""Makes ops by their names, so that the module's own classes are the ones used."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerAttr, i1, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.generator.runtime.ir.walk import detach, erase
from odsgen.generator.runtime.types.type_functions import INDEX

_UGE = IntegerAttr(9, i64)


class Builder:
    """Inserts before one op, with that op's location."""

    def __init__(self, context: Context, before: Operation) -> None:
        self._context = context
        self._before = before
        self._constants: dict[int, SSAValue] = {}

    def at(self, before: Operation) -> Builder:
        return Builder(self._context, before)

    def insert(self, op: Operation) -> Operation:
        assert self._before.parent is not None
        op.location = self._before.location
        self._before.parent.insert_op_before(op, self._before)
        return op

    def op(
        self,
        name: str,
        operands: Sequence[SSAValue | int],
        types: Sequence[Attribute] = (INDEX,),
        **properties: Attribute,
    ) -> Sequence[SSAValue]:
        values, op_class = list(map(self.value, operands)), self._context.get_op(name)
        op = op_class.create(operands=values, result_types=types, properties=properties)
        return self.insert(op).results

    def arith(self, name: str, *operands: SSAValue | int) -> SSAValue:
        """An op of that dialect that gives an `index`."""
        return self.op(f"arith.{name}", operands)[0]

    def value(self, given: SSAValue | int) -> SSAValue:
        if not isinstance(given, int):
            return given
        if given not in self._constants:
            number = IntegerAttr(given, INDEX)
            (self._constants[given],) = self.op("arith.constant", [], value=number)
        return self._constants[given]

    def at_least(self, left: SSAValue, right: SSAValue) -> SSAValue:
        return self.op("arith.cmpi", [left, right], [i1], predicate=_UGE)[0]

    def both(self, left: SSAValue, right: SSAValue) -> SSAValue:
        return self.op("arith.andi", [left, right], [i1])[0]

    def loop_around(
        self, inner: Operation, bounds: Sequence[SSAValue | int]
    ) -> Operation:
        """A new loop in the place of `inner`, which becomes its body."""
        body = Block(arg_types=[INDEX])
        body.args[0].location = inner.location
        loop = self._loop(inner, bounds, body)
        body.add_ops([detach(inner), self._end(inner)])
        return loop

    def loop_for(self, old: Operation, bounds: Sequence[SSAValue | int]) -> Operation:
        """A standard loop that takes the place and the body of another."""
        body = old.regions[0].detach_block(0)
        assert body.last_op is not None
        erase(body.last_op)
        body.add_op(self._end(old))
        return self._loop(old, bounds, body)

    def _loop(
        self, before: Operation, bounds: Sequence[SSAValue | int], body: Block
    ) -> Operation:
        create, operands = self._context.get_op("scf.for").create, map(
            self.value, bounds
        )
        return self.at(before).insert(
            create(operands=[*operands], regions=[Region(body)])
        )

    def _end(self, near: Operation) -> Operation:
        return self._context.get_op("scf.yield").create(location=near.location)
