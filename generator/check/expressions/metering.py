"""Bounds the work of the expressions that `check` runs, so that it always ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.python import Python, call
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import Place, error
from odsgen.generator.runtime.types.type_sets import TypeSet

MOST_STEPS = 1_000_000
DEEPEST_CALL = 500


class Meter:
    """Counts steps, not seconds, so that a file passes on every machine or on none."""

    def __init__(self) -> None:
        self._left = MOST_STEPS
        self._place: Place = None
        self._depth = 0

    @contextmanager
    def definition(self, place: Place) -> Iterator[None]:
        """Each definition has an allowance of its own."""
        outer = self._left, self._place
        self._left, self._place = MOST_STEPS, place
        try:
            yield
        finally:
            self._left, self._place = outer

    def _spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            message = f"working this out takes more than {MOST_STEPS} steps"
            raise error(message, self._place)

    def weigh(self, value: Any) -> Any:
        """A value costs by its size, so none can grow until memory runs out."""
        if isinstance(value, int):
            self._spend(value.bit_length() >> 7 << 6)
        elif isinstance(value, str):
            self._spend(len(value) >> 4)
        elif isinstance(value, tuple):
            self._spend(len(value))
            for item in value:
                self.weigh(item)
        return value

    def each(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._spend(1)
            yield self.weigh(item)

    def call(self, function: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
        self.weigh((*given, *named.values()))
        if self._depth == DEEPEST_CALL:
            raise error(f"calls nest more than {DEEPEST_CALL} deep here", self._place)
        self._depth += 1
        try:
            found = function(*given, **named)
        finally:
            self._depth -= 1
        self._spend(len(found.members or ()) if isinstance(found, TypeSet) else 1)
        return self.weigh(found)


class MeteredPython(Python):
    """The same code, which reports to a `Meter` that it calls `_meter`."""

    def __init__(self, refer: Callable[[Ref], str]) -> None:
        super().__init__(refer)
        self._codes: dict[int, tuple[Expr, str]] = {}

    def code(self, expr: Expr) -> str:
        """All uses of an alias are one object, which is translated once."""
        if id(expr) not in self._codes:
            self._codes[id(expr)] = expr, super().code(expr)
        return self._codes[id(expr)][1]

    def _invoke(self, callee: str, *arguments: str) -> str:
        return call("_meter.call", callee, *arguments)

    def _items(self, expr: Expr) -> str:
        return f"_meter.each({self.code(expr)})"
