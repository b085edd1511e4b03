"""An op's attribute as an argument of an intrinsic."""

from __future__ import annotations

from typing import Any

from odsgen.generator.runtime.expressions.constants import Constant
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.ops.definition import Definition


def immediate(scope: Scope, name: str) -> Any:
    """A `Constant` with its type, or a bool, or a string, which LLVM takes as metadata."""
    parts = scope._parts
    assert parts is not None
    assert isinstance(parts.definition, Definition)
    attr = parts.definition.attributes[name]
    stored: Any = parts.attributes.get(name)
    value = attr.read(stored)
    if isinstance(value, bool | str):
        return value
    if integer := attr.kind.integer_type():
        return Constant(value.value, integer)
    return Constant(
        value, attr.kind.type if isinstance(attr.kind, kinds.Number) else stored.type
    )
