"""Finds a dialect's cast and its plain branch, by what their definitions say."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from xdsl.ir import Attribute, Block, Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.generated import prelude
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.ops.definition import definition_of
from odsgen.generator.runtime.registry.built_ins import built_in
from odsgen.generator.runtime.registry.dialect import Dialect


def cast_class(
    call: Operation, old: Attribute, new: Attribute
) -> type[Operation] | None:
    """The first `CastLike` op of the call's dialect that takes those types."""
    given = Block(arg_types=[old]).args
    for op_class in _with_trait(_dialect_of(call), prelude.CastLike):
        try:
            op_class.create(operands=given, result_types=[new]).verify_()
        except VerifyException:
            continue
        return op_class
    return None


def branch_class(callee: Operation) -> type[Operation]:
    """From the callee's dialect, or else from the standard one."""
    found = next(_branches(_dialect_of(callee)), None)
    return found or next(_branches(built_in("cf")))


def _dialect_of(op: Operation) -> Dialect | None:
    definition = definition_of(op)
    return definition.spec.dialect if definition else None


@cache
def _with_trait(dialect: Dialect | None, trait: type) -> list[type[Operation]]:
    return [c for c in (dialect.operations if dialect else ()) if c.has_trait(trait)]


def _branches(dialect: Dialect | None) -> Iterator[type[Operation]]:
    """The ops that do nothing but pass any values to one block."""
    for op_class in _with_trait(dialect, traits.Pure):
        definition = definition_of(op_class)
        assert definition is not None
        spec = definition.spec
        arities = [[slot.arity for slot in s] for s in (spec.successors, spec.operands)]
        is_bare = all(a.optional or a.default is not None for a in spec.attributes)
        if arities == [[""], ["..."]] and spec.successors[0].operands and is_bare:
            yield op_class
