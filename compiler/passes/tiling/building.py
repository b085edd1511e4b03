"""Makes ops by their names, so that the module's own classes are the ones used."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.context import Context
from xdsl.dialects.builtin import IndexType, IntegerAttr, i1, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

INDEX = IndexType()
_UNSIGNED_AT_LEAST = IntegerAttr(9, i64)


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
        operands: Sequence[SSAValue],
        types: Sequence[Attribute],
        **properties: Attribute,
    ) -> Operation:
        op_class = self._context.get_op(name)
        return self.insert(
            op_class.create(
                operands=operands, result_types=types, properties=properties
            )
        )

    def index(self, name: str, *operands: SSAValue | int) -> SSAValue:
        return self.op(name, list(map(self.value, operands)), [INDEX]).results[0]

    def value(self, given: SSAValue | int) -> SSAValue:
        if not isinstance(given, int):
            return given
        if given not in self._constants:
            op = self.op("arith.constant", [], [INDEX], value=IntegerAttr(given, INDEX))
            self._constants[given] = op.results[0]
        return self._constants[given]

    def at_least(self, left: SSAValue, right: SSAValue) -> SSAValue:
        op = self.op("arith.cmpi", [left, right], [i1], predicate=_UNSIGNED_AT_LEAST)
        return op.results[0]

    def both(self, left: SSAValue, right: SSAValue) -> SSAValue:
        return self.op("arith.andi", [left, right], [i1]).results[0]

    def loop_around(self, inner: Operation, operands: Sequence[SSAValue]) -> Operation:
        """A new loop in the place of `inner`, which becomes its body."""
        body = Block(arg_types=[INDEX])
        op_class = self._context.get_op("scf.for")
        loop = self.at(inner).insert(
            op_class.create(operands=operands, regions=[Region(body)])
        )
        assert inner.parent is not None
        inner.parent.detach_op(inner)
        end = self._context.get_op("scf.yield").create()
        end.location = body.args[0].location = inner.location
        body.add_ops([inner, end])
        return loop
