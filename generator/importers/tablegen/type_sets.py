"""Turns a condition on a type into the set of `.ods` that says it most plainly."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.context import Context
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.predicates import (
    Translator,
    Untranslatable,
    condition_on,
)
from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import (
    ANY,
    FALSE,
    SELF,
    TRUE,
    Term,
    all_of,
    any_of,
    atom,
    call,
    each,
    isa,
    listed,
    member,
    negated,
    number_of,
    union,
    weakened,
)
from odsgen.generator.runtime.types.type_functions import scalar_named

_CONTAINERS = {
    "Vector": "vector_of",
    "MemRef": "memref_of",
    "Tensor": "tensor_of",
    "Complex": "complex_of",
}
_BROAD = ("Shaped", "Unranked", "LLVMType")
_LONGEST_UNNAMED = 30
_ELEMENT = member(SELF, "elem")
_RANKED = negated(isa(SELF, "Unranked"))
_SCALABLE = member(SELF, "scalable")


class TypeSets:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._conditions: dict[str, Term] = {}

    def condition(self, constraint: Record) -> Term:
        if constraint.name not in self._conditions:
            built = self._built(constraint)
            found = condition_on(self._context, constraint, "type")
            self._conditions[constraint.name] = isa(SELF, built) if built else found
        return self._conditions[constraint.name]

    def _built(self, constraint: Record) -> Term | None:
        """The one type that a buildable constraint stands for."""
        try:
            node = cpp.parse(constraint["builderCall"] or "")
            return Translator(self._context, {}).value(node, "type").term
        except Untranslatable:
            return None

    def allowed(self, condition: Term, named: Record | None = None) -> Term:
        """The set, under the name of its TableGen constraint if it is long."""
        known = weakened(condition)
        known = TRUE if known == FALSE else known
        if known in self._context.aliases:
            return self._context.aliases[known][0]
        found = self._set(known)
        named = named if named and not named.is_anonymous else self._names.get(known)
        if named is None or len(str(found)) <= _LONGEST_UNNAMED:
            return found
        name = self._context.new_name(named.name)
        item = Item(name, named)
        item.head = f"alias {name} = {found}"
        self._context.aliases[known] = atom(name), item
        return atom(name)

    def intersection(self, sets: Sequence[Term]) -> Term:
        choices = [set(found.split("|")) for found in sets]
        for found, members in zip(sets, choices, strict=True):
            if all(members <= other for other in choices):
                return found
        return _narrowed(sets[0], [isa(SELF, other) for other in sets[1:]])

    @cached_property
    def _names(self) -> dict[Term, Record]:
        """Named constraints by their meaning, since a predicate has lost its parts' names."""
        # These are only looked at, so what they would need is not missed.
        aside = copy(self._context)
        aside.missing = set()
        records = reversed(self._context.records.instances("TypeConstraint"))
        sets = TypeSets(aside)
        return {weakened(sets.condition(r)): r for r in records if not r.is_anonymous}

    def _set(self, condition: Term) -> Term:
        if condition.form == "or":
            return _merged([self._set(part) for part in condition.parts])
        tests = [test for test in condition.split("and") if test != TRUE]
        kinds = sorted(filter(_is_kind, tests), key=lambda t: t.parts[1].text in _BROAD)
        choices = [test for test in tests if test.form == "or" and _has_kind(test)]
        if choices and (not kinds or kinds[0].parts[1].text in _BROAD):
            rest = [test for test in tests if test != choices[0]]
            if all(map(_is_kind, choices[0].parts)):
                return _merged(
                    [self._set(all_of([k, *rest])) for k in choices[0].parts]
                )
            return _narrowed(self.allowed(choices[0]), rest)
        if not kinds:
            return _narrowed(ANY, tests)
        base = kinds[0].parts[1]
        tests = [_given(kinds[0], test) for test in tests if test != kinds[0]]
        tests = [test for test in all_of(tests).split("and") if test != TRUE]
        if base.text in _CONTAINERS:
            return self._container(base.text, tests)
        return _narrowed(base, tests)

    def _container(self, kind: str, tests: list[Term]) -> Term:
        inner = [test for test in tests if _is_about_element(test)]
        elements = self.allowed(all_of(inner).replaced(_ELEMENT, SELF))
        implied = [isa(SELF, "Shaped"), *inner]
        ranks = next(filter(None, (_choices(test, "rank") for test in tests)), [])
        rank = ranks[0] if len(ranks) == 1 else None
        if rank is not None:
            implied += (t for t in tests if _choices(t, "rank") == ranks)
            implied += (t for t in tests if _follows_from_rank(t, int(rank.text)))
        if rank is not None or kind != "Tensor":
            implied.append(_RANKED)
        rest = [test for test in tests if test not in implied]
        if kind == "Vector" and (exact := _exact_vectors(elements, rank, rest)):
            return exact
        if elements == ANY and rank is None:
            return _narrowed(atom(kind), rest)
        keywords = {} if rank is None else {"rank": rank}
        return _narrowed(call(_CONTAINERS[kind], elements, **keywords), rest)


def readable(term: Term) -> Term:
    """With choices about one thing as one test, and short names for what loops bind."""

    def change(found: Term) -> Term | None:
        if found.form == "atom" and found.text.startswith("each_"):
            return atom(found.text.removeprefix("each_"))
        if (
            found.form != "or"
            or len({part[:2] + part.parts[:1] for part in found.parts}) > 1
        ):
            return None
        first, choices = found.parts[0], [part.parts[-1:] for part in found.parts]
        if first.is_call("isa"):
            return isa(readable(first.parts[0]), union(sum(choices, ())))
        if first.form == "==" and len(choices) > 2:
            return call("contains", listed(sum(choices, ())), readable(first.parts[0]))
        return None

    return term.mapped(change)


def is_one_type(allowed: Term) -> bool:
    return allowed.form == "atom" and (
        "<" in allowed.text or scalar_named(allowed.text) is not None
    )


def _is_kind(test: Term) -> bool:
    return test.is_call("isa") and test.parts[0] == SELF


def _given(fact: Term, test: Term) -> Term:
    """The test, without its own checks of what is known already."""
    if test.form not in ("and", "or"):
        return TRUE if test == fact else test
    join = all_of if test.form == "and" else any_of
    return join(_given(fact, part) for part in test.parts)


def _has_kind(test: Term) -> bool:
    return any(map(_is_kind, test.walk()))


def _is_about_element(test: Term) -> bool:
    return not test.replaced(_ELEMENT, ANY).mentions(SELF)


def _narrowed(base: Term, tests: Sequence[Term]) -> Term:
    if not tests:
        return base
    body = readable(all_of(tests)).replaced(SELF, atom("T"))
    return each("where", atom("T"), base, body)


def _choices(test: Term, field: str) -> list[Term]:
    """The numbers in `T.field == 1 or T.field == 2`."""
    parts = test.split("or")
    fits = all(
        part.form == "==" and part.parts[0] == member(SELF, field) for part in parts
    )
    numbers = [part.parts[1] for part in parts] if fits else []
    return numbers if all(number.text.isdigit() for number in numbers) else []


def _follows_from_rank(test: Term, rank: int) -> bool:
    if test.form not in (">", ">=") or test.parts[0] != member(SELF, "rank"):
        return False
    least = number_of(test.parts[1])
    return least is not None and rank >= least + (test.form == ">")


def _exact_vectors(elements: Term, rank: Term | None, tests: list[Term]) -> Term | None:
    """The list of them, where the tests leave only a few."""
    members = elements.split("|")
    scalable = _SCALABLE in tests
    sizes = [test for test in tests if test not in (_SCALABLE, negated(_SCALABLE))]
    if not all(map(is_one_type, members)) or (len(sizes), len(tests)) != (1, 2):
        return None
    lanes = _choices(sizes[0], "lanes") if rank == atom(1) else []
    if (sizes[0].form, sizes[0].parts[:1]) == ("==", (member(SELF, "shape"),)):
        lanes = [*sizes[0].parts[1].parts] if len(sizes[0].parts[1].parts) == 1 else []
    if not lanes:
        return None
    if len(lanes) == len(members) == 1:
        return atom(f"vector<{f'[{lanes[0]}]' if scalable else lanes[0]}x{elements}>")
    keywords = {"scalable": TRUE} if scalable else {}
    return call("vectors", elements, lanes=union(lanes), **keywords)


def _merged(sets: list[Term]) -> Term:
    """Their union, with `like(S)` for S and its vectors and tensors."""
    parts = list(union(sets).split("|"))
    for vectors in [part for part in parts if part.is_call("vector_of")]:
        elements = vectors.parts[0]
        alike = [vectors, call("tensor_of", elements), *elements.split("|")]
        if len(vectors.parts) == 1 and all(part in parts for part in alike):
            parts = [
                call("like", elements) if part in alike else part for part in parts
            ]
    return union(parts)
