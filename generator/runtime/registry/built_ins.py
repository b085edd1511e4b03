"""The built-in dialects and libraries, by name."""

from __future__ import annotations

from functools import cache

from odsgen.generator.runtime.registry.dialect import Dialect
from odsgen.generator.runtime.support.modules import import_built_in


@cache
def built_in(name: str) -> Dialect:
    dialect: Dialect = import_built_in(name).DIALECT
    return dialect
