"""Makes an op for each overload of a definition, with no other IR around it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product
from typing import Any

from xdsl.ir import Block, Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.generated import llvm
from odsgen.generator.runtime.bases.enums import EnumKind
from odsgen.generator.runtime.expressions.constants import make_attribute
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields import kinds, list_kinds
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_sets import TypeSet

# An open set cannot be gone through, so these stand for it.
_SCALARS = [
    types.scalar_named(name) for name in ("i32", "i64", "f32", "f64", "i1", "index")
]
_SAMPLES: list[Any] = [
    *_SCALARS,
    *(types.vector(4, s) for s in _SCALARS if s),
    llvm.PtrType(),
]
_MOST_TRIES = 512
_MOST_FROM_OPEN_SETS = 8


def members(allowed: Any, samples: Sequence[Any] = _SAMPLES) -> Sequence[Any]:
    if not isinstance(allowed, TypeSet):
        return [allowed]
    if allowed.members is not None:
        return allowed.members
    return [sample for sample in samples if sample in allowed]


def instances(op_class: Any) -> Iterator[Operation]:
    """With each immediate at the least and at the most that it can be."""
    definition: Definition = op_class._definition
    spec = definition.spec
    if spec.regions or spec.successors:
        return
    slots = (*spec.operands, *spec.results)
    is_open = bool(spec.generics) or any(
        isinstance(slot.type, TypeSet) and slot.type.members is None for slot in slots
    )
    ends = [partial(end_of, end=end) for end in (0, -1)]
    for row in spec.overloads.rows if spec.overloads else [{}]:
        choices = islice(product(*map(members, spec.generics.values())), _MOST_TRIES)
        rows = ({**row, **dict(zip(spec.generics, c, strict=True))} for c in choices)
        made = (op for each in rows for op in of_row(op_class, each, ends))
        yield from islice(made, _MOST_FROM_OPEN_SETS if is_open else None)


def of_row(
    op_class: Any, row: dict[str, Any], pickers: Iterable[Callable[..., Any]]
) -> Iterator[Operation]:
    """Each picker gives a value for each attribute."""
    definition: Definition = op_class._definition
    parts = Parts(definition, {})
    parts.generics = row
    seen = []
    for pick in pickers:
        try:
            values = {a.name: pick(a, parts) for a in definition.spec.attributes}
            if values in seen:
                continue
            seen.append(values)
            for attr in definition.spec.attributes:
                stored = attr.store(definition.name, values[attr.name])
                if stored is not None:
                    parts.attributes[attr.name] = stored
        except (Unknown, VerifyException, *UNDEFINED):
            continue
        yield from _with_types(op_class, parts, values)


def end_of(attr: Attr, parts: Parts, end: int) -> Any:
    if attr.allowed:
        allowed = attr.allowed(Scope(parts))
        ends = list(chain.from_iterable(getattr(allowed, "ranges", [allowed])))
        return [ends[end]] if isinstance(attr.kind, list_kinds.Array) else ends[end]
    if attr.generic:
        return make_attribute(1, parts.generics[attr.generic])
    if isinstance(attr.kind, EnumKind):
        return list(attr.kind.cases.__members__.values())[end]
    if attr.kind in (kinds.BOOL, kinds.UNIT):
        return bool(end)
    if not attr.required:
        return None
    if isinstance(attr.kind, kinds.OfType):
        return next(sample for sample in _SAMPLES if attr.kind.holds(sample))
    return {kinds.Number: 0, list_kinds.Array: [0]}.get(type(attr.kind), "name")


def _with_types(
    op_class: Any, parts: Parts, values: dict[str, Any]
) -> Iterator[Operation]:
    definition: Definition = op_class._definition
    signature = definition.signatures[0]
    known: dict[str, Sequence[Any]] = {}
    for slot in signature.slots:
        try:
            expected = signature.expected(slot, parts, Scope(parts), parts.generics)
            known[slot.name] = members(expected)
        except (Unknown, VerifyException):
            known[slot.name] = _SAMPLES if slot in signature.operands else [None]
    for choice in islice(product(*known.values()), _MOST_TRIES):
        fields = {field_name(name): value for name, value in values.items()}
        for slot, found in zip(signature.slots, choice, strict=True):
            listed: Any = found if isinstance(found, tuple) else [found]
            if slot in signature.operands:
                listed = Block(arg_types=listed).args
            fields[field_name(slot.name)] = None if found is None else listed
        op = op_class.__new__(op_class)
        try:
            op._build(**fields)
        except VerifyException:
            continue
        yield op
