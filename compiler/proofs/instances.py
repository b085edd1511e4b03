"""The types and attributes with which one op verifies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Flag
from functools import cache, partial
from itertools import islice, permutations, product
from typing import Any, NamedTuple

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.proofs.universe import Universe
from odsgen.generator.runtime.bases.enums import EnumKind
from odsgen.generator.runtime.expressions.functions import as_list
from odsgen.generator.runtime.expressions.scope import Scope, Typed
from odsgen.generator.runtime.fields import kinds, list_kinds
from odsgen.generator.runtime.fields.declarations import Attr, Slot
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.semantics.terms import NoMeaning
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_sets import TypeSet, as_set, isa

_ENTRIES = (0, 1, 2, -1, DYNAMIC_INDEX)
_LISTS = [(), *zip(_ENTRIES), *product(_ENTRIES, repeat=2), *permutations(range(3))]
MOST_OPERANDS = 3
_MOST_LISTED = 256

ANY_VALUE: Any = object()
"""An attribute that is symbolic."""


class Instance(NamedTuple):
    """An op's types, by operand or result, and its attributes' values."""

    types: Mapping[str, tuple[Attribute, ...]]
    attributes: Mapping[str, Any]


class _Undecided(Exception):
    def __init__(self, name: str, options: Sequence[Any]) -> None:
        self.name, self.options = name, options


class _Draft(Scope):
    """An op of which each part is decided only when an expression reads it."""

    def __init__(
        self, options: Mapping[str, Callable[[_Draft], Any]], chosen: Mapping[str, Any]
    ) -> None:
        super().__init__()
        self._options, self._chosen = options, chosen

    def __getattr__(self, name: str) -> Any:
        if name not in self._chosen and name in self._options:
            raise _Undecided(name, self._options[name](self))
        if (found := self._chosen.get(name, ANY_VALUE)) is ANY_VALUE:
            raise Unknown(f"`{name}` is not known yet")
        return found


def _slot_options(
    slot: Slot, universe: Universe, counts: Iterable[int] | None, draft: _Draft
) -> list[Any]:
    wanted: Any = slot.type
    if wanted is None:
        wanted = draft._chosen[f"type of {slot.name}"]
    elif isinstance(wanted, str):
        wanted = getattr(draft, field_name(wanted))
    elif callable(wanted):
        wanted = wanted(draft)
    if isinstance(wanted, tuple):
        return [tuple(map(Typed, wanted))]
    each = [Typed(type) for type in _members(wanted, universe)]
    if slot.arity != "...":
        return [None] * bool(slot.arity) + each
    lengths = range(MOST_OPERANDS + 1) if counts is None else counts
    return list(dict.fromkeys((one,) * n for n in lengths for one in each))


def _members(allowed: TypeSet | Attribute, universe: Universe) -> Sequence[Attribute]:
    return as_set(allowed).members or [t for t in universe if isa(t, allowed)]


def _attribute_options(attr: Attr, draft: _Draft) -> list[Any]:
    kind = attr.kind
    found: list[Any]
    if kind is kinds.UNIT:
        return [False, True]
    if kind is kinds.BOOL:
        found = [False, True]
    elif isinstance(kind, EnumKind):
        found = [ANY_VALUE] if issubclass(kind.cases, Flag) else list(kind.cases)
    elif isinstance(kind, kinds.Number):
        found = _few(attr, draft) or [ANY_VALUE]
    elif attr.generic:
        found = [ANY_VALUE]
    elif isinstance(kind, list_kinds.Array) and isinstance(kind.item, kinds.Number):
        found = list(_LISTS)
        if allowed := _few(attr, draft):
            ends = dict.fromkeys(allowed[:3] + allowed[-3:])
            found += product(ends, repeat=2)
            found = [each for each in dict.fromkeys(found) if {*each} <= {*allowed}]
    elif attr.default is not None and not attr.kind.start:
        return [attr.read(None)]
    else:
        raise NoMeaning(f"the values of `{attr.name}` cannot be listed")
    return [None] * attr.optional + found


def _few(attr: Attr, draft: _Draft) -> list[Any]:
    """The integers that it allows, if they are few."""
    try:
        found = (
            list(islice(attr.allowed(draft), _MOST_LISTED + 1)) if attr.allowed else []
        )
    except (Unknown, *UNDEFINED):
        return []
    return found if len(found) <= _MOST_LISTED else []


def _search(
    options: Mapping[str, Callable[[_Draft], Any]],
    chosen: Mapping[str, Any],
    tests: Sequence[Callable[[_Draft], Any]],
) -> Iterator[Mapping[str, Any]]:
    draft = _Draft(options, chosen)
    for at, test in enumerate(tests):
        try:
            if not test(draft):
                return
        except _Undecided as open_:
            for option in open_.options:
                yield from _search(options, {**chosen, open_.name: option}, tests[at:])
            return
        except Unknown:
            continue
        except (VerifyException, *UNDEFINED):
            return
    if chosen.keys() >= options.keys():
        yield chosen


@cache
def instances_of(
    definition: Definition,
    universe: Universe,
    fixed: tuple[tuple[str, Any], ...],
    counts: tuple[tuple[str, range], ...],
) -> list[Instance]:
    """Those that the `verify` clauses allow. Asking them early prunes the search."""
    spec = definition.spec
    slots = (*spec.operands, *spec.results)
    options: dict[str, Callable[[_Draft], Any]] = {}
    for name, allowed in spec.generics.items():
        options[field_name(name)] = partial(lambda t, _: _members(t, universe), allowed)
    for attr in spec.attributes:
        options[field_name(attr.name)] = partial(_attribute_options, attr)
    for slot in slots:
        lengths = dict(counts).get(slot.name)
        options[field_name(slot.name)] = partial(_slot_options, slot, universe, lengths)
    tests = [check.holds for check in spec.checks]
    tests += [partial(lambda n, draft: [getattr(draft, n)], name) for name in options]
    found = []
    for row in spec.overloads.rows if spec.overloads else [{}]:
        given = {
            f"type of {name}" if name in definition.slots else field_name(name): cell
            for name, cell in row.items()
        }
        for chosen in _search(options, given | dict(fixed), tests):
            values = {s.name: chosen[field_name(s.name)] for s in slots}
            values = {n: (v,) if isinstance(v, Typed) else v for n, v in values.items()}
            found.append(
                Instance(
                    {n: tuple(t.type for t in as_list(v)) for n, v in values.items()},
                    {a.name: chosen[field_name(a.name)] for a in spec.attributes},
                )
            )
    return found
