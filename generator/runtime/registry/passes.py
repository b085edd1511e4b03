"""What a `pass` item becomes. `compiler/passes/` runs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from xdsl.ir import Operation
from xdsl.traits import OpTrait

if TYPE_CHECKING:
    from odsgen.generator.runtime.expressions.externs import Extern
    from odsgen.generator.runtime.ops.interfaces import Interface
    from odsgen.generator.runtime.rewriting.rules import Rule
    from odsgen.generator.runtime.rewriting.type_converter import TypeRule

RulesByRoot = Mapping[str, Callable[[], Sequence["Rule"]]]


class Pass(NamedTuple):
    """It has a `function`, or `steps`, or else rules."""

    name: str
    """With dashes, as on the command line."""
    summary: str
    place: str
    function: Extern | None = None
    steps: Callable[[], Sequence[Pass | str]] | None = None
    """A string names a pass that is declared nowhere, such as one of xDSL's."""
    lowers: Sequence[str] = ()
    lowered_interfaces: Callable[[], Sequence[type[Interface]]] = tuple
    rules: RulesByRoot = MappingProxyType({})
    interface_rules: Callable[[], Sequence[tuple[type, Rule]]] = tuple
    """Each with an interface or a trait."""
    type_rules: Callable[[], Sequence[TypeRule]] = tuple
    spares: Callable[[Operation], bool] | None = None
    """The ops that it may leave all the same, since it will run again."""

    def rules_for(self, op: Operation) -> list[Rule]:
        """Those that name it, and then those of its interfaces and traits."""
        general = (rule for mark, rule in self.interface_rules() if _has(op, mark))
        return [*self.rules.get(op.name, tuple)(), *general]


def _has(op: Operation, mark: type) -> bool:
    if issubclass(mark, OpTrait):
        return op.has_trait(mark, value_if_unregistered=False)
    return isinstance(op, mark)
