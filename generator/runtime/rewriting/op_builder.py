"""Builds ops at an insertion point, and remembers them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.constants import Constant, make_attribute
from odsgen.generator.runtime.expressions.scope import Parts
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.ir.casts import new_cast
from odsgen.generator.runtime.ops import builder
from odsgen.generator.runtime.ops.definition import (
    DefinedOp,
    Definition,
    ParentDialect,
    definition_of,
)
from odsgen.generator.runtime.support.diagnostics import plural
from odsgen.generator.runtime.support.environment import UNDEFINED
from odsgen.generator.runtime.support.modules import import_built_in
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types import type_functions as types

_Op = TypeVar("_Op", bound=DefinedOp)
_Any = TypeVar("_Any", bound=Operation)

# The kinds whose attribute has the constant's own type.
_WHOLE_CONSTANTS = (kinds.ATTRIBUTE, kinds.TYPED, kinds.ELEMENTS)


class OpBuilder:
    def __init__(self, root: Operation, default_constant: Any = None) -> None:
        """New ops go before `root`, and get its location.

        `default_constant` is the op class for constants that no nearer dialect has.
        """
        self.root = root
        self.created: list[Operation] = []
        """Each op comes before those in its regions."""
        self._default_constant = default_constant
        self._position: Operation | Block = root

    def move_to(self, position: Operation | Block) -> None:
        """New ops go before that op, or at the end of that block."""
        self._position = position

    @contextmanager
    def _at(self, position: Operation | Block) -> Iterator[None]:
        outer, self._position = self._position, position
        try:
            yield
        finally:
            self._position = outer

    def before(self, op: Operation) -> AbstractContextManager[None]:
        """Within the `with`, new ops go before that op."""
        return self._at(op)

    def after(self, op: Operation) -> AbstractContextManager[None]:
        """Within the `with`, new ops go after that op, in the order of their making."""
        return self._at(op.next_op or parent_block(op))

    def at_start(self, block: Block) -> AbstractContextManager[None]:
        """Within the `with`, new ops go before those that the block has."""
        return self._at(block.first_op or block)

    def at_end(self, block: Block) -> AbstractContextManager[None]:
        """Within the `with`, new ops go after all that the block has."""
        return self._at(block)

    def insert(self, op: _Any) -> _Any:
        """Puts an op that is in no block at the insertion point."""
        op.location = self.root.location
        self._place(op)
        self.created.append(op)
        return op

    def _place(self, op: Operation) -> None:
        if isinstance(self._position, Block):
            self._position.add_op(op)
        else:
            parent_block(self._position).insert_op_before(op, self._position)

    def build(self, op_class: type[_Op], /, *arguments: Any, **fields: Any) -> _Op:
        """As the op's builder does, but an operand may also be a number."""
        if arguments:
            spec = op_class._definition.spec
            named: tuple[Any, ...] = (*spec.operands, *spec.attributes)
            fields.update(
                zip((field_name(p.name) for p in named), arguments, strict=False)
            )
        return self._construct(op_class, fields)

    def _construct(self, op_class: type[_Op], fields: dict[str, Any]) -> _Op:
        op = op_class.__new__(op_class)
        builder.construct(op, op_class._definition, fields, self)
        return self.insert(op)

    def value(
        self, op_class: type[DefinedOp], /, *arguments: Any, **fields: Any
    ) -> SSAValue:
        """The first result of a new op."""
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
        default = self._default_constant or import_built_in("arith").ConstantOp
        if hasattr(default, "_definition"):
            return self._constant(default, value, type)
        foreign: Operation = default(make_attribute(value, type))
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

    def fit_all(
        self, items: Any, types: Sequence[Attribute], what: str = "the replacement"
    ) -> list[SSAValue]:
        """Values, ops and constants, in any nesting, as one value of each type."""
        flat = flatten(items)
        if len(flat) != len(types):
            found = plural(len(flat), "value")
            raise VerifyException(f"{what} has {found}, not {len(types)}")
        return [
            self.fit(self._materialize(item, type), type)
            for item, type in zip(flat, types, strict=True)
        ]

    def _materialize(self, item: Any, type: Attribute) -> SSAValue:
        if isinstance(item, SSAValue):
            return item
        constant = item if isinstance(item, Constant) else Constant(item)
        return self.constant(constant.value, constant.type or type)

    def fit(self, value: SSAValue, type: Attribute) -> SSAValue:
        if value.type is not type and value.type != type:
            raise VerifyException(
                f"the replacement has the type {value.type}, not {type}"
            )
        return value


def parent_block(op: Operation) -> Block:
    if op.parent is None:
        raise ValueError(f"this {op.name} is in no block")
    return op.parent


def flatten(items: Any) -> list[Any]:
    if isinstance(items, Operation):
        return list(items.results)
    if isinstance(items, tuple | list) and not isinstance(items, Constant):
        return [item for part in items for item in flatten(part)]
    return [items]
