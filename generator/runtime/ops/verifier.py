"""Verifies one generated op against its definition."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Block, Operation, Region
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.functions import join, types_of
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields.declarations import RegionSlot, SuccessorSlot
from odsgen.generator.runtime.ir.walk import op_name
from odsgen.generator.runtime.ops.definition import Definition
from odsgen.generator.runtime.ops.segments import Segments, nested
from odsgen.generator.runtime.ops.signature import Signature
from odsgen.generator.runtime.support.diagnostics import did_you_mean


def verify(definition: Definition, op: Operation, with_regions: bool = True) -> None:
    """Everything but the STRUCTURAL traits. A builder's regions are not filled yet."""
    name, spec = definition.name, definition.spec
    if not definition.properties.issuperset(op.properties):
        stray = min(op.properties.keys() - definition.properties)
        hint = did_you_mean(stray, definition.attributes)
        raise VerifyException(f"{name} has no attribute `{stray}`{hint}")
    parts = definition.parts(op)
    for attr in spec.attributes:
        attr.check_kind(name, op.properties.get(attr.name))
    for lists in definition.nested:
        nested(name, lists, parts.values[lists.name], op.properties)
    if not with_regions:
        for region in spec.regions:
            del parts.values[region.name]
    signature = definition.check_types(parts)
    scope = Scope(parts)
    for attr in spec.attributes:
        if attr.allowed:
            attr.check_range(name, op.properties.get(attr.name), scope)
    for successor in spec.successors:
        _verify_successor(definition, successor, parts)
    for slot in spec.regions if with_regions else ():
        for found in parts.values[slot.name]:
            _verify_region(signature, slot, found, parts)
    for trait in definition.checked_traits:
        trait.verify(op)
    for check in spec.checks:
        check.run(name, scope)


def _verify_region(
    signature: Signature, slot: RegionSlot, region: Region, parts: Parts
) -> None:
    owner = f"the region `{slot.name}` of {signature.name}"
    entry = region.first_block
    if entry is None:
        if slot.arity != "?" and (slot.arguments or slot.ends):
            raise VerifyException(
                f"{signature.name} needs a block in its region `{slot.name}`"
            )
        return
    if slot.arguments is not None:
        groups = Segments(owner, "argument", slot.arguments).split(entry.args, {})
        for argument in slot.arguments:
            types = types_of(groups[argument.name])
            signature.check_slot(argument, types, parts, Scope(parts))
    for block in region.blocks if slot.ends else ():
        last = block.last_op
        if last is None or (op_name(last) != slot.ends and _leaves_region(last)):
            found = f", not {op_name(last)}" if last else ""
            raise VerifyException(
                f"{signature.name} needs its region `{slot.name}` to end with {slot.ends}{found}"
            )


def _leaves_region(last: Operation) -> bool:
    # By name, since the prelude's own traits are generated on top of this runtime.
    traits = (type(trait).__name__ for trait in last.traits)
    return not last.successors and "NoReturn" not in traits


def _verify_successor(
    definition: Definition, slot: SuccessorSlot, parts: Parts
) -> None:
    blocks: Sequence[Block] = parts.values[slot.name]
    names = slot.operands or ()
    operands = [found for found in definition.spec.operands if found.name in names]
    listed = [value for found in operands for value in parts.values[found.name]]
    passed = [listed] * len(blocks)
    if operands and operands[0].sizes:
        lists = parts.values[operands[0].name]
        passed = nested(definition.name, operands[0], lists, parts.attributes)
        if len(passed) != len(blocks):
            raise VerifyException(
                f"{definition.name} needs one size in `{operands[0].sizes}` for each of `{slot.name}`"
            )
    for block, values in zip(blocks, passed, strict=True):
        if types_of(values) != block.arg_types:
            raise VerifyException(
                f"{definition.name} passes ({join(types_of(values))}) to `{slot.name}`,"
                f" a block that takes ({join(block.arg_types)})"
            )
