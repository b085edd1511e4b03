"""The prelude's traits. Each is xDSL's own, or a subclass of it, where xDSL has one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from xdsl import traits as xdsl
from xdsl.dialects.builtin import StringAttr, UnregisteredOp
from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.expressions.scope import Scope
from odsgen.generator.runtime.fields.declarations import Formula
from odsgen.generator.runtime.support.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types import type_sets

AlwaysSpeculatable = xdsl.AlwaysSpeculatable
Commutative = xdsl.Commutative
ConstantLike = xdsl.ConstantLike
IsolatedFromAbove = xdsl.IsolatedFromAbove
NoMemoryEffect = xdsl.NoMemoryEffect
NoTerminator = xdsl.NoTerminator
Pure = xdsl.Pure
RecursiveMemoryEffects = xdsl.RecursiveMemoryEffect
ReturnLike = xdsl.ReturnLike
SymbolTable = xdsl.SymbolTable
Terminator = xdsl.IsTerminator

# A verifier of whole modules checks these faster, and at a better place.
STRUCTURAL = (IsolatedFromAbove, SymbolTable, Terminator)


def is_terminator(op: Operation | None) -> bool:
    return bool(op and op.has_trait(Terminator, value_if_unregistered=False))


class Trait(xdsl.OpTrait):
    """The base of the traits that xDSL lacks, users' own among them."""


class Dual(Trait):
    """Takes builtin types or LLVM's, and is retyped in place."""


class Unrollable(Trait):
    """Also takes vectors with leading dimensions."""


class Convergent(Trait):
    """May not be moved across control flow that differs from lane to lane."""


class ImplicitTerminator(Trait):
    """The custom form leaves out a terminator that carries nothing."""


class SameVariadicOperandSize(Trait):
    """Its lists of operands are equally long, so it stores no segment sizes."""


class SameVariadicResultSize(Trait):
    """The same, of results."""


class ShortNested(Trait):
    """A type whose parameters leave out the name of its own dialect."""


class Typed(Trait):
    """An attribute whose parameter `type` is printed after it, as a number's type is."""


class _SameTypes(Trait):
    def verify(self, op: Operation) -> None:
        found = (*op.operand_types, *op.result_types)
        if len(set(found)) > 1:
            raise VerifyException(
                f"{op.name} is {type(self).__name__}, so it needs one type"
                f" for its operands and its result, not {join(found)}"
            )


class Idempotent(_SameTypes):
    """f(f(x)) is f(x), or f(x, x) is x."""


class Involution(_SameTypes):
    """f(f(x)) is x."""


class Elementwise(Trait):
    def verify(self, op: Operation) -> None:
        operands = [type for type in op.operand_types if _has_lanes(type)]
        results = [type for type in op.result_types if _has_lanes(type)]
        if not operands and not results:
            return
        if not operands or len(results) < len(op.results):
            raise VerifyException(
                f"{op.name} is elementwise, so its results must be vectors or tensors"
                " exactly when an operand is"
            )
        shaped = operands + results
        if not all(_same_shape(shaped[0], other) for other in shaped[1:]):
            raise VerifyException(
                f"{op.name} is elementwise, so it needs one shape, not {join(shaped)}"
            )


def _has_lanes(type: Any) -> bool:
    return type in type_sets.Vector or type in type_sets.Tensor


def _same_shape(left: Any, right: Any) -> bool:
    if left is right:
        return True
    if left in type_sets.Vector or right in type_sets.Vector:
        return types.mask(left) == types.mask(right)
    if left in type_sets.Unranked or right in type_sets.Unranked:
        return True
    pairs = zip(types.shape(left), types.shape(right), strict=False)
    return types.rank(left) == types.rank(right) and all(
        one == other or min(one, other) < 0 for one, other in pairs
    )


class SingleBlock(Trait):
    def verify(self, op: Operation) -> None:
        for region in op.regions:
            if region.first_block is not region.last_block:
                count = len(region.blocks)
                raise VerifyException(
                    f"{op.name} needs regions of one block, not {count}"
                )


class GraphRegion(Trait):
    """In its regions a value may be used before it is defined, even in a cycle."""

    def verify(self, op: Operation) -> None:
        SingleBlock().verify(op)


class HasParent(xdsl.HasParent):
    """By name, so that it holds for xDSL's class of the parent too."""

    names: tuple[str, ...]

    def __init__(self, *names: str) -> None:
        object.__setattr__(self, "op_types", ())
        object.__setattr__(self, "names", names)

    def verify(self, op: Operation) -> None:
        parent = op.parent_op()
        if parent is not None and parent.name not in self.names:
            wanted = " or ".join(self.names)
            raise VerifyException(
                f"{op.name} expects parent op {wanted}, not {parent.name}"
            )


class Symbol(xdsl.SymbolOpInterface):
    def verify(self, op: Operation) -> None:
        visibility = op.get_attr_or_prop("sym_visibility") or StringAttr("public")
        if visibility not in [*map(StringAttr, ("public", "private", "nested"))]:
            wanted = '"public", "private" or "nested"'
            raise VerifyException(
                f"{op.name} needs the visibility {wanted}, not {visibility}"
            )
        parent = op.parent_op()
        if (
            parent
            and not isinstance(parent, UnregisteredOp)
            and not parent.has_trait(SymbolTable)
        ):
            raise VerifyException(
                f"{op.name} is a symbol, so its parent must be a symbol table,"
                f" which {parent.name} is not"
            )


class Effect(NamedTuple):
    """A `reads`, `writes`, `allocates` or `frees` clause."""

    verb: str
    on: str | None = None
    """An operand or a result; None is memory at large."""
    when: Formula | None = None

    def may_happen(self, scope: Scope) -> bool:
        """A condition with no value here, such as one on a constant, may well hold."""
        try:
            return self.when is None or bool(self.when(scope))
        except (Unknown, *UNDEFINED):
            return True


class DeclaredEffects(xdsl.MemoryEffect):
    _KINDS: ClassVar = {
        "reads": xdsl.MemoryEffectKind.READ,
        "writes": xdsl.MemoryEffectKind.WRITE,
        "allocates": xdsl.MemoryEffectKind.ALLOC,
        "frees": xdsl.MemoryEffectKind.FREE,
    }

    @classmethod
    def get_effects(cls, op: Any) -> set[xdsl.EffectInstance]:
        parts = op._definition.parts(op)
        effects: Sequence[Effect] = op._definition.effects
        return {
            xdsl.EffectInstance(cls._KINDS[effect.verb], value)
            for effect in effects
            if effect.may_happen(Scope(parts))
            for value in (parts.values[effect.on] if effect.on else [None])
        }
