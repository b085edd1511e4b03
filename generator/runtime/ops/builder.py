"""Makes an op from Python values: infers its result types, and verifies it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import (
    Attribute,
    Block,
    BlockArgument,
    Operation,
    OpResult,
    Region,
    SSAValue,
)
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.constants import Constant, make_attribute
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields.declarations import Attr, RegionSlot, Slot
from odsgen.generator.runtime.ops import segments, verifier
from odsgen.generator.runtime.ops.definition import DefinedOp, Definition, ParentDialect
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.support.python_names import field_name
from odsgen.generator.runtime.types.type_sets import TypeSet


class Materializer(Protocol):
    """What a rewriter adds to building an op: casts, and ops for constant operands."""

    def adapt(self, definition: Definition, parts: Parts) -> None: ...

    def constant(
        self, value: Any, type: Attribute, near: ParentDialect
    ) -> SSAValue: ...


def construct(
    op: DefinedOp,
    definition: Definition,
    fields: Mapping[str, Any],
    rewriter: Materializer | None = None,
) -> None:
    """Initialise `op`. `fields` goes by Python names; a result's field is its type."""
    spec = definition.spec
    parts = Parts(definition, dict(definition.defaults))
    for attr in spec.attributes:
        given = fields.get(field_name(attr.name))
        if attr.generic and isinstance(given, int | float | list | tuple):
            given = _typed(given, attr, definition, fields)
        if (stored := attr.store(definition.name, given)) is not None:
            parts.attributes[attr.name] = stored
    for slot in spec.operands:
        given = fields.get(field_name(slot.name))
        _take_operand(definition.name, slot, given, parts, rewriter)
    for slot in spec.results:
        if fields.get(field_name(slot.name)) is not None:
            parts.types[slot.name] = _given(Attribute, slot.name, definition, fields)
    if rewriter:
        rewriter.adapt(definition, parts)
    if len(parts.types) < len(spec.operands) + len(spec.results):
        definition.infer_types(parts)
    if rewriter:
        for slot in spec.operands:
            _make_constants(definition, slot, parts, rewriter)
    for slot in spec.results:
        if not slot.arity and slot.name not in parts.types:
            raise VerifyException(
                f"{definition.name} cannot infer the type of `{slot.name}`; pass it by that name"
            )
    for region in spec.regions:
        parts.values[region.name] = _given(Region, region.name, definition, fields) or (
            [] if region.arity == "..." else [new_region(definition, region, parts)]
        )
    for successor in spec.successors:
        parts.values[successor.name] = _given(Block, successor.name, definition, fields)
    Operation.__init__(op, **assemble(definition, parts))
    try:
        if definition.implicit_parts:
            op._complete()
        verifier.verify(definition, op, with_regions=False)
    except VerifyException:
        # The operands must not keep a use by an op that never was.
        op.operands, op.successors = (), []
        if op.parent:  # An `ImplicitBuilder` has taken it already.
            op.parent.detach_op(op)
        for found in op.regions:
            found.parent = None
        raise


def assemble(definition: Definition, parts: Parts) -> dict[str, Any]:
    """The arguments of `Operation.create`."""
    properties = parts.attributes
    return {
        "operands": definition.operands.join(parts.values, properties),
        "result_types": definition.results.join(parts.types, properties),
        "regions": definition.regions.join(parts.values, properties),
        "successors": definition.successors.join(parts.values, properties),
        "properties": properties,
        "location": UNKNOWN_LOC,  # xDSL's default costs an import for each op.
    }


def _typed(
    number: Any, attr: Attr, definition: Definition, fields: Mapping[str, Any]
) -> Attribute:
    """A Python number, for an attribute whose type is that of an operand or a result."""
    table, generic = definition.spec.overloads, attr.generic or ""
    for slot in (*definition.spec.operands, *definition.spec.results):
        is_alike = slot.type == attr.generic or (
            table and all(r.get(slot.name) == r.get(generic, 0) for r in table.rows)
        )
        for given in _as_list(fields.get(field_name(slot.name))) if is_alike else ():
            type = given if isinstance(given, Attribute) else SSAValue.get(given).type
            try:
                return make_attribute(number, type)
            except UNDEFINED as fault:
                raise VerifyException(f"{definition.name}: {fault}") from None
    raise VerifyException(
        f"{definition.name} cannot tell the type of `{attr.name}` from {number!r};"
        " pass an attribute, or the result's type by its name"
    )


def _as_list(given: Any) -> list[Any]:
    single = (SSAValue, Attribute, Operation, Constant, Region, Block, int, float, str)
    if given is None:
        return []
    return [given] if isinstance(given, single) else list(given)


def _given(
    kind: type, name: str, definition: Definition, fields: Mapping[str, Any]
) -> list[Any]:
    """The result types, regions or successors that were passed under that name."""
    items = _as_list(fields.get(field_name(name)))
    for item in items:
        if not isinstance(item, kind):
            wanted = "a type" if kind is Attribute else f"a {kind.__name__}"
            raise TypeError(
                f"{definition.name} needs {wanted} for `{name}`, not {item!r}"
            )
    return items


def _take_operand(
    owner: str, slot: Slot, given: Any, parts: Parts, rewriter: Materializer | None
) -> None:
    # The usual case, without `isinstance`, which is slow on xDSL's abstract classes.
    if type(given) in (OpResult, BlockArgument) and not slot.sizes:
        parts.values[slot.name], parts.types[slot.name] = [given], [given.type]
        return
    if slot.sizes:
        given = segments.flattened(slot, given or (), parts.attributes)
    values: list[Any] = []
    for item in _as_list(given):
        if isinstance(item, Operation):
            values += item.results
        elif isinstance(item, SSAValue) or (rewriter and isinstance(item, Constant)):
            values.append(item)
        elif rewriter and isinstance(item, int | float):
            values.append(Constant(item))
        elif rewriter and type(item) is tuple:
            # A member of an unknown op turns out to be a list only now.
            values += item
        else:
            raise TypeError(
                f"{owner} needs an SSA value for `{slot.name}`, not {item!r}"
            )
    if slot.arity != "..." and len(values) not in ((0, 1) if slot.arity else (1,)):
        raise VerifyException(
            f"{owner} needs one value for `{slot.name}`, not {len(values)}"
        )
    parts.values[slot.name] = values
    if all(value.type is not None for value in values):
        parts.types[slot.name] = [value.type for value in values]


def _make_constants(
    definition: Definition, slot: Slot, parts: Parts, rewriter: Materializer
) -> None:
    values: Any = parts.values[slot.name]
    for at, value in enumerate(values):
        if isinstance(value, Constant):
            if slot.name not in parts.types:
                message = f"{definition.name} cannot infer the type of `{slot.name}`"
                raise VerifyException(message)
            type = parts.types[slot.name][at]
            values[at] = rewriter.constant(value.value, type, definition.dialect)


def new_region(definition: Definition, slot: RegionSlot, parts: Parts) -> Region:
    """An entry block with the declared arguments, where their types are known."""
    if slot.arity:
        return Region()
    found: list[Attribute] = []
    for argument in slot.arguments or ():
        try:
            wanted = definition.signatures[0].expected(argument, parts, Scope(parts))
        except Unknown:
            return Region()
        if isinstance(wanted, tuple):
            found += wanted
        elif not argument.arity:
            if isinstance(wanted, TypeSet):
                return Region()
            found.append(wanted)
    return Region(Block(arg_types=found))
