"""Quick questions about lanes, which need no analysis."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from xdsl.ir import Attribute, Operation

from odsgen.compiler.target.machine_description import fact
from odsgen.generated import prelude
from odsgen.generator.runtime.bases.parametric import DialectAttribute
from odsgen.generator.runtime.targets import Description


@cache
def has_trait(op_class: type[Operation], trait: type) -> bool:
    return op_class.has_trait(trait, value_if_unregistered=False)


def is_gpu(target: Description) -> bool:
    return bool(fact(target, "is_gpu"))


def simulates_lanes(target: Description) -> bool:
    return "simulates_lanes" in target and bool(target.get("simulates_lanes"))


def is_uniform_type(type: Attribute) -> bool:
    return isinstance(type, DialectAttribute) and any(
        isinstance(trait, prelude.Uniform) for trait in type._described().spec.traits
    )


def may_vary(ops: Sequence[Operation]) -> bool:
    """Whether any of the ops can be where a difference between lanes begins."""
    one_of_each = {type(op): op for op in ops}
    return any(
        has_trait(op_class, prelude.LaneVarying) or isinstance(op, prelude.Lanewise)
        for op_class, op in one_of_each.items()
    )
