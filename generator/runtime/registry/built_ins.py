"""The built-in dialects and libraries, by name."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from odsgen.generator.runtime.registry.dialect import Dialect


@cache
def built_in(name: str) -> Dialect:
    dialect: Dialect = import_module(f"odsgen.generated.{name}").DIALECT
    return dialect
