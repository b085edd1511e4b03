"""Checks only as much of the built-in definitions as it takes to describe a few ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.driver import finish, start
from odsgen.generator.check.modules import check_module
from odsgen.generator.check.sources import Declared, Namespace
from odsgen.generator.model.library import Library, Module
from odsgen.generator.runtime.support.limits import room_to_recurse

_ABOUT_OPS = ("rewrite", "convert", "extend", "pass")


def check_ops(names: Sequence[str]) -> Library:
    """Modules with those built-in ops, their terminators, and the rules that name them."""
    with room_to_recurse():
        checker = start([])
        return finish(checker, modules_about(checker, names))


def modules_about(checker: Checker, names: Sequence[str]) -> list[Module]:
    items: dict[Namespace, dict[Declared, None]] = {}
    for declared in (d for name in names for d in _related(checker, name)):
        items.setdefault(declared.file.namespace, {})[declared] = None
    return [check_module(checker, n, list(some)) for n, some in items.items()]


def _related(checker: Checker, name: str) -> Iterator[Declared]:
    declared = checker.sources.op(name)
    if declared is None:
        return
    yield declared
    for region in checker.head(declared).regions:
        if terminator := region.ends and checker.sources.op(region.ends):
            yield terminator
    word = declared.name.rpartition(".")[2]
    prelude = checker.sources.builtin("prelude")
    for other in (*declared.file.namespace.items, *(prelude.items if prelude else ())):
        if other.keyword in _ABOUT_OPS and other.mentions(word):
            yield other
