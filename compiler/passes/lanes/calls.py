"""Which functions an op of any dialect may call, and with what."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.calls import arguments_of, callee_of
from odsgen.generated import prelude
from odsgen.generator.runtime.fields.kinds import SYMBOL
from odsgen.generator.runtime.ir.symbols import lookup
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.support.environment import SYMBOLS, Unknown, using


def has_body(function: Operation) -> bool:
    return bool(function.regions and function.regions[0].first_block)


class Calls:
    """An op that is no `Call` is still taken for one by its name or its `callee`."""

    def __init__(self, module: Operation) -> None:
        self._module = module
        self._symbols: dict[Operation, dict[str, Operation]] = {}

    def named(self, op: Operation, attribute: str = "callee") -> Operation | None:
        symbol = op.get_attr_or_prop(attribute)
        if not isinstance(symbol, SymbolRefAttr):
            return None
        try:
            with using(SYMBOLS, self._symbols):
                return lookup(op, SYMBOL.read(symbol))
        except (Unknown, VerifyException):
            return None

    def is_indirect(self, op: Operation) -> bool:
        if isinstance(op, prelude.Call):
            return isinstance(prelude.Call(op).callee, SSAValue)
        is_call = op.name.partition(".")[2] in ("call", "call_indirect")
        return is_call and op.get_attr_or_prop("callee") is None

    @cached_property
    def _addressed(self) -> list[Operation]:
        """The functions that something names without calling them."""
        found = (
            self.named(op, name)
            for op in walk(self._module)
            for name in op.properties
            if name != "callee"
        )
        named = filter(None, dict.fromkeys(found))
        return [op for op in named if has_body(op) and traits_of(type(op)).symbol]

    def callees(self, op: Operation) -> list[Operation]:
        """Those with a body that the op may call."""
        if not self.is_indirect(op):
            with using(SYMBOLS, self._symbols):
                callee = callee_of(op) or self.named(op)
            return [callee] if callee and has_body(callee) else []
        given = tuple(value.type for value in self.arguments(op)[1])
        return [f for f in self._addressed if f.regions[0].blocks[0].arg_types == given]

    def arguments(self, op: Operation) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        """The operand that says which function, if there is one, and the rest."""
        if isinstance(op, prelude.Call):
            callee = prelude.Call(op).callee
            return [callee] if isinstance(callee, SSAValue) else [], arguments_of(op)
        first = int(self.is_indirect(op))
        return op.operands[:first], op.operands[first:]
