"""The sorts of the language's functions and members, read from the runtime's annotations."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from functools import cache, reduce
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from attrs import frozen

from odsgen.generator.model import sorts
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime import ods  # Importing it declares them all.
from odsgen.generator.runtime.support.language import FUNCTIONS, MEMBERS, Declaration
from odsgen.generator.runtime.types.type_sets import TypeSet

__all__ = ["FUNCTIONS", "MEMBERS", "Signature", "members", "signature"]

_SORTS: dict[object, Sort] = {
    Any: sorts.ANY,
    bool: sorts.BOOL,
    int: sorts.INT,
    float: sorts.FLOAT,
    str: sorts.STRING,
    ods.Attribute: sorts.TYPE,
    TypeSet: sorts.SET,
    ods.SSAValue: sorts.VALUE,
    ods.Constant: sorts.VALUE,
    ods.Operation: sorts.OP,
    ods.Region: sorts.REGION,
    ods.Block: sorts.BLOCK,
    "attribute": sorts.ATTRIBUTE,
    "choices": sorts.CHOICES,
    "enum": sorts.ENUM,
    "type": sorts.TYPE,
    "same": sorts.ANY,
}


@frozen
class Signature:
    python: str
    """The function's name in the runtime."""
    parameters: Mapping[str, Sort]
    required: int
    """How many of the first parameters have no default."""
    result: Sort
    generic: tuple[str, ...]
    """The parameters that share a type variable with the result."""

    def result_for(self, given: Mapping[str, Sort]) -> Sort:
        if not self.generic:
            return self.result
        first = given[self.generic[0]]
        if self.result == self.parameters[self.generic[0]]:
            each = (Sort(given[name].name, given[name].item) for name in self.generic)
            return reduce(lambda a, b: sorts.common(a, b) or sorts.ANY, each)
        return sorts.list_of(first) if self.result.item else first.item or first


@cache
def signature(declared: Declaration) -> Signature:
    """A parameter that has a default and no sort is only for callers in Python."""
    run = declared.run
    hints = get_type_hints(run, include_extras=True)
    result = hints.pop("return", run)
    parameters, required = {}, 0
    for name, parameter in inspect.signature(run).parameters.items():
        is_required = parameter.default is parameter.empty
        if is_required or _sort(hints[name]):
            parameters[name] = _required_sort(declared, hints[name])
            required += is_required
    generic = (
        name for name in parameters if _variable(hints[name]) & _variable(result)
    )
    sort = _required_sort(declared, result)
    return Signature(run.__name__, parameters, required, sort, tuple(generic))


@cache
def members(owner: str) -> Mapping[str, Signature]:
    """Those that everything has whose sort has that name."""
    return {
        name: signature(declared)
        for name, declared in MEMBERS.items()
        if any(_SORTS[kind].name == owner for kind in _choices(declared.owner))
    }


def _choices(hint: Any) -> Sequence[Any]:
    is_union = get_origin(hint) in (Union, UnionType)
    return [h for h in get_args(hint) if h is not NoneType] if is_union else [hint]


def _sort(hint: Any) -> Sort | None:
    if isinstance(hint, TypeVar):
        return sorts.FLOAT if hint.__constraints__ else sorts.ANY
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _SORTS[arguments[1]]
    if origin in (Union, UnionType):
        found = [_sort(choice) or sorts.ANY for choice in _choices(hint)]
        return reduce(lambda a, b: sorts.common(a, b) or sorts.ANY, found)
    if origin:
        item = _sort(arguments[0])
        return item and sorts.list_of(item)
    return _SORTS.get(hint)


def _required_sort(declared: Declaration, hint: Any) -> Sort:
    if sort := _sort(hint):
        return sort
    raise TypeError(f"{declared.run.__name__}: the language has no sort for {hint}")


def _variable(hint: Any) -> set[object]:
    parts = hint, *get_args(hint)
    return {part for part in parts if isinstance(part, TypeVar) or part == "same"}
