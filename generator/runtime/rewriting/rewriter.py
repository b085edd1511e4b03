"""Builds the ops that are to replace one op, and takes them back if the rule declines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.constants import Constant, make_attribute
from odsgen.generator.runtime.expressions.scope import Parts
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.ir.casts import new_cast
from odsgen.generator.runtime.ir.locations import locate_new_op
from odsgen.generator.runtime.ir.walk import erase, walk
from odsgen.generator.runtime.ir.xdsl_internals import operands_of, successors_of
from odsgen.generator.runtime.ops import builder
from odsgen.generator.runtime.ops.definition import (
    DefinedOp,
    Definition,
    ParentDialect,
    definition_of,
)
from odsgen.generator.runtime.support.diagnostics import error, plural
from odsgen.generator.runtime.support.environment import UNDEFINED, need
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types import type_functions as types

_Op = TypeVar("_Op", bound=DefinedOp)
_Any = TypeVar("_Any", bound=Operation)

# The kinds whose attribute has the constant's own type.
_WHOLE_CONSTANTS = (kinds.ATTRIBUTE, kinds.TYPED, kinds.ELEMENTS)

REWRITER: ContextVar[Rewriter | None] = ContextVar("rewriter", default=None)


class Rewriter:
    def __init__(self, root: Operation, default_constant: Any) -> None:
        """`default_constant` is the op class for constants that no nearer dialect has."""
        self.root = root
        self.created: list[Operation] = []
        self.refusal = ""
        """Why the last replacement that was tried did not verify."""
        self.stage = ""
        self._default_constant = default_constant
        self._position: Operation | Block = root

    def move_to(self, position: Operation | Block) -> None:
        """New ops go before that op, or at the end of that block."""
        self._position = position

    def insert(self, op: _Any) -> _Any:
        op.location = self.root.location
        if isinstance(self._position, Block):
            self._position.add_op(op)
        else:
            assert self._position.parent is not None
            self._position.parent.insert_op_before(op, self._position)
        self.created.append(op)
        return op

    def build(self, op_class: type[_Op], /, *arguments: Any, **fields: Any) -> _Op:
        """As the op's builder does, but an operand may also be a number."""
        definition = op_class._definition
        if arguments:
            spec = definition.spec
            named: tuple[Any, ...] = (*spec.operands, *spec.attributes)
            fields.update(
                zip((field_name(p.name) for p in named), arguments, strict=False)
            )
        op = op_class.__new__(op_class)
        builder.construct(op, definition, fields, self)
        return self.insert(op)

    def value(
        self, op_class: type[DefinedOp], /, *arguments: Any, **fields: Any
    ) -> SSAValue:
        return self.build(op_class, *arguments, **fields).results[0]

    def cast(self, value: SSAValue, to: Attribute) -> SSAValue:
        """By an `unrealized_conversion_cast`, unless the value has that type."""
        if value.type == to:
            return value
        return self.insert(new_cast([value], [to])).results[0]

    def adapt(self, definition: Definition, parts: Parts) -> None:
        """A chance to change an op's operands and result types before it is built."""

    def constant(
        self, value: Any, type: Attribute, near: ParentDialect | None = None
    ) -> SSAValue:
        """From the `ConstantLike` op of the dialect `near`, or else of the root's."""
        own = definition_of(self.root)
        dialects = filter(None, [near, own.dialect if own else None])
        for op_class in (c for dialect in dialects for c in dialect.constant_classes):
            try:
                return self._constant(op_class, value, type)
            except (VerifyException, *UNDEFINED):
                continue
        if hasattr(self._default_constant, "_definition"):
            return self._constant(self._default_constant, value, type)
        foreign: Operation = self._default_constant(make_attribute(value, type))
        return self.insert(foreign).results[0]

    def _constant(
        self, op_class: type[DefinedOp], value: Any, type: Attribute
    ) -> SSAValue:
        definition = op_class._definition
        attr = definition.spec.attributes[0]
        if isinstance(attr.kind, kinds.Number) and not isinstance(value, Attribute):
            # A dialect's own type has no width, so there the attribute's decides.
            own = attr.kind.type if "." in type.name else types.elem(type)
            wrapped: Any = make_attribute(value, own)
            value = wrapped.value.data
        elif attr.generic or attr.kind in _WHOLE_CONSTANTS:
            value = make_attribute(value, type)
        fields = {
            field_name(attr.name): value,
            field_name(definition.spec.results[0].name): type,
        }
        op = op_class.__new__(op_class)
        builder.construct(op, definition, fields)
        return self.insert(op).results[0]

    def results(self, replacement: Any) -> Sequence[SSAValue]:
        """The values that a rule's right side stands for, one for each of the root's."""
        items = flatten(replacement)
        wanted = self.root.results
        _require_inserted(items)
        for made in self.created:
            for op in walk(made) if made.regions else (made,):
                _require_inserted(operands_of(op))
                if made.regions or successors_of(made):
                    locate_new_op(op, made.location)
        if len(items) != len(wanted):
            found = plural(len(items), "result")
            raise VerifyException(f"the replacement has {found}, not {len(wanted)}")
        if any(item is old for item in items for old in wanted):
            raise VerifyException("the op would be replaced by its own result")
        return [
            self._fit(item, old.type) for item, old in zip(items, wanted, strict=True)
        ]

    def _fit(self, item: Any, type: Attribute) -> SSAValue:
        if not isinstance(item, SSAValue):
            constant = item if isinstance(item, Constant) else Constant(item)
            item = self.constant(constant.value, constant.type or type)
        return self.fit(item, type)

    def fit(self, value: SSAValue, type: Attribute) -> SSAValue:
        if value.type is not type and value.type != type:
            raise VerifyException(
                f"the replacement has the type {value.type}, not {type}"
            )
        return value

    def abandon(self) -> None:
        while self.created:
            erase(self.created.pop())
        self._position = self.root


def _require_inserted(values: Iterable[Any]) -> None:
    for value in values:
        if isinstance(value, OpResult) and value.op.parent is None:
            raise error(
                f"the replacement uses a {value.op.name} that is in no block;"
                " build it with the rewriter"
            )


def flatten(replacement: Any) -> list[Any]:
    if isinstance(replacement, Operation):
        return list(replacement.results)
    if isinstance(replacement, tuple | list) and not isinstance(replacement, Constant):
        return [item for part in replacement for item in flatten(part)]
    return [replacement]


def rewriter() -> Rewriter:
    return need(REWRITER)


def build(op_class: type[DefinedOp], /, **fields: Any) -> Any:
    """An op in a rule's right side: its result where it has just one, else the op."""
    op = need(REWRITER).build(op_class, **fields)
    results = op_class._definition.spec.results
    return op.results[0] if len(results) == 1 and not results[0].arity else op
