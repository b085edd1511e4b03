"""Checks every item of a dialect or a library, and what they must not share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.sources import Declared, Namespace
from odsgen.generator.model import library
from odsgen.generator.model.definitions import Enum, Op, Parametric
from odsgen.generator.model.library import Interface, Module, TraitDefinition
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.syntax import tree

_T = TypeVar("_T")


def check_item(checker: Checker, declared: Declared) -> Any:
    """None where a mistake leaves nothing of it."""
    with checker:
        try:
            return checker.whole(declared)
        except RecursionError:
            message = (
                "this depends on too long a chain of definitions, or an endless one"
            )
            raise error(message, declared.item.name.span) from None
    return None


def check_module(
    checker: Checker, namespace: Namespace, only: Sequence[Declared] = ()
) -> Module:
    checked = [
        (declared, check_item(checker, declared))
        for declared in only or namespace.items
        if declared.keyword != "family"
    ]
    _require_distinct(checker, checked)
    found = [
        each
        for _, result in checked
        for each in (result if isinstance(result, tuple) else [result])
    ]

    def of(kind: type[_T]) -> tuple[_T, ...]:
        return tuple(each for each in found if isinstance(each, kind))

    return Module(
        namespace.home,
        namespace.is_dialect,
        namespace.doc,
        tuple(file.path for file in namespace.files),
        of(Op),
        of(Parametric),
        of(Enum),
        of(Interface),
        of(TraitDefinition),
        of(library.Function),
        of(library.Extension),
        of(library.PatternRule),
        of(library.TypeRule),
        of(library.Target),
        of(library.Facts),
        of(library.Pass),
        of(library.Meaning),
    )


def check_unused_families(checker: Checker, namespace: Namespace) -> None:
    """The others were checked with each op that uses them."""
    for declared in namespace.items:
        if declared.keyword == "family" and ("used", declared) not in checker.memo:
            check_item(checker, declared)


def _require_distinct(
    checker: Checker, checked: Sequence[tuple[Declared, Any]]
) -> None:
    python, rules, attributes, extended = (Distinct(checker) for _ in range(4))
    _require_no_twins(checker, [d.item.name for d, _ in checked if d.keyword == "op"])
    for declared, found in checked:
        name = declared.item.name
        if declared.keyword == "rewrite":
            rules.add(name)
        for each in found or () if declared.keyword == "extend" else ():
            if isinstance(each, library.Meaning):
                continue
            pair = f"{each.implementation.interface.name} for {each.op}"
            extended.add(tree.Name(pair, name.span))
        if isinstance(found, Op | Parametric | Enum | Interface | TraitDefinition):
            is_free = python.add(name, found.ref.name)
        # A copy of the name, since `add` takes the same one twice for no clash.
        copy = tree.Name(*name)
        if isinstance(found, Op) and is_free and python.add(copy, found.builder):
            for raw in found.intrinsics:
                if raw.raw and raw.raw_name:
                    short = raw.raw_name.removeprefix(f"{found.ref.home.name}.")
                    python.add(tree.Name(short, raw.span), raw.raw.name)
        if isinstance(found, Enum) and found.is_attribute:
            attributes.add(tree.Name(found.storage, name.span))
        elif isinstance(found, Parametric) and not found.is_type:
            attributes.add(tree.Name(f"#{found.name}", name.span))


def _require_no_twins(checker: Checker, names: Sequence[tree.Name]) -> None:
    """`a.b` beside `a_b` is more often a slip than meant, so one of them must be quoted."""
    seen: dict[str, tree.Name] = {}
    for name in (name for name in names if '"' not in name.span.text):
        first = seen.setdefault(name.text.replace(".", "_"), name)
        if first.text != name.text:
            message = (
                f"`{name.text}` and `{first.text}` differ only in `.` and `_`;"
                " if both are meant, quote one"
            )
            checker.report(message, name.span, Note("the other is here", first.span))
