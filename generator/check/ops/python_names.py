"""What Python calls ops, types and attributes whose names differ in little."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from odsgen.generator.check.sources import Declared, Namespace
from odsgen.generator.runtime.support import python_names

_Spell = Callable[[str], str]


def class_of(declared: Declared) -> str:
    """Beside `relu`, `relu_` is `Relu_Op`."""
    return _among_its_kind(declared, _stem) + declared.keyword.title()


def builder_of(declared: Declared) -> str:
    return _among_its_kind(declared, python_names.global_name)


def _stem(name: str) -> str:
    return python_names.class_name(name, "")


def _among_its_kind(declared: Declared, spell: _Spell) -> str:
    namespace = declared.file.namespace
    if namespace.home.is_builtin:  # They have thousands of names, and no two alike.
        return spell(declared.name)
    return _spellings(namespace, declared.keyword, spell)[declared.name]


@lru_cache(maxsize=64)
def _spellings(namespace: Namespace, keyword: str, spell: _Spell) -> dict[str, str]:
    names = (each.name for each in namespace.items if each.keyword == keyword)
    return python_names.told_apart(names, spell)
