"""What a `pass` item becomes. `compiler/passes/` runs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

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
    interface_rules: Callable[[], Sequence[tuple[type[Interface], Rule]]] = tuple
    type_rules: Callable[[], Sequence[TypeRule]] = tuple
