"""Context variables, by which an expression asks about more than its own op.

Those of a higher layer stand beside their class: `TARGET`, `REWRITER` and `CONVERTER`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from xdsl.ir import Operation


_T = TypeVar("_T")


class Unknown(Exception):
    """The answer is not to be had here: no target, no constant, no parent yet."""


# How an expression fails on values that it has no meaning for, such as an absent
# operand, a division by zero or an index past the end.
UNDEFINED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)

INDEX_BITS: ContextVar[int] = ContextVar("index_bits", default=64)
SPELLING: ContextVar[Callable[[Any], str] | None] = ContextVar("spelling", default=None)
"""How values, types and blocks read in text, where that is not as in a message."""
SYMBOLS: ContextVar[dict[Operation, dict[str, Operation]] | None] = ContextVar(
    "symbols", default=None
)
FINDINGS: ContextVar[dict[Any, Any] | None] = ContextVar("findings", default=None)
"""What verifiers have worked out, while a whole module is verified and so cannot change."""


@contextmanager
def using(variable: ContextVar[_T], value: _T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def need(variable: ContextVar[_T | None]) -> _T:
    value = variable.get()
    if value is None:
        raise Unknown(f"there is no {variable.name} here")
    return value
