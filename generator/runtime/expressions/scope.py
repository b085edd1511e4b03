"""An op's parts by name, and the view of them that compiled expressions get."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name


class Namespace(Protocol):
    """The names that an op's expressions can use. Its definition supplies them."""

    name: str
    is_raw: bool

    @property
    def readers(self) -> Mapping[str, Callable[[Parts], Any]]: ...


class Parts:
    """What is known of an op that exists, or is being parsed or built."""

    __slots__ = ("attributes", "definition", "generics", "op", "types", "values")

    def __init__(
        self,
        definition: Namespace | None,
        attributes: dict[str, Attribute],
        op: Operation | None = None,
    ) -> None:
        self.definition = definition
        self.op = op
        self.attributes = attributes
        self.values: dict[str, Sequence[Any]] = {}
        """Operands, results, regions and successors."""
        self.types: dict[str, Sequence[Attribute]] = {}
        self.generics: dict[str, Any] = {}


class Typed(NamedTuple):
    """Stands for a value of which only the type is known yet."""

    type: Attribute


class Scope:
    """Names are Python attributes, worked out when first read."""

    def __init__(self, parts: Parts | None = None) -> None:
        self._parts = parts

    def __getattr__(self, name: str) -> Any:
        parts = self._parts
        reader = parts and parts.definition and parts.definition.readers.get(name)
        if not parts or not reader:
            raise Unknown(f"`{name}` is not known here")
        value = vars(self)[name] = reader(parts)
        return value


def scope_with(values: Mapping[str, Any], parts: Parts | None = None) -> Scope:
    scope = Scope(parts)
    vars(scope).update((field_name(name), value) for name, value in values.items())
    return scope


def scope_of(op: Operation) -> Scope:
    definition = getattr(op, "_definition", None)
    return Scope(definition.parts(op) if definition else Parts(None, op.properties, op))


def clause_value(op: Operation, formula: Callable[[Scope], Any], what: str) -> Any:
    """For an expression that the op cannot do without: no value is an error at the op."""
    try:
        return formula(scope_of(op))
    except (Unknown, VerifyException, *UNDEFINED) as fault:
        message = f"{op.name}: {what} has no value here: {fault}"
        raise error(message, place_of(op)) from None


def applies(op: Operation, guard: Callable[[Scope], Any] | None) -> bool:
    """Whether an `intrinsic`, `llvm` or `selects` clause is for this op."""
    return guard is None or bool(clause_value(op, guard, "a clause's condition"))


def operation(scope: Scope) -> Operation:
    if scope._parts is None or scope._parts.op is None:
        raise Unknown("the op does not exist yet")
    return scope._parts.op


def native_only(scope: Scope) -> None:
    """Comes before a question that a raw op's types cannot answer."""
    definition = scope._parts and scope._parts.definition
    if definition and definition.is_raw:
        raise Unknown("a raw op has only LLVM's types")


def parent(op: Operation) -> Operation:
    found = op.parent_op()
    if found is None:
        raise Unknown("the op has no parent yet")
    return found


def field(op: Operation, name: str) -> Any:
    """A part of another op, such as `parent.function_type`."""
    if hasattr(op, "_definition"):
        return getattr(scope_of(op), field_name(name))
    found = op.get_attr_or_prop(name)
    if found is None:
        raise Unknown(f"{op.name} has no `{name}`")
    return found.data if isinstance(found, StringAttr) else found


def arguments(owner: Region | Block) -> tuple[SSAValue, ...]:
    block = owner.first_block if isinstance(owner, Region) else owner
    if block is None:
        raise Unknown("the region is empty")
    return block.args


def yielded(region: Region) -> tuple[SSAValue, ...]:
    """The operands of the terminator of the region's last block."""
    last = region.last_block and region.last_block.last_op
    if not last:
        raise Unknown("the region is empty")
    return tuple(last.operands)


def blocks(region: Region) -> tuple[Block, ...]:
    return tuple(region.blocks)


def is_empty(region: Region) -> bool:
    return region.first_block is None
