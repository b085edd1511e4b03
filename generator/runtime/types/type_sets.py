"""Sets of types: finite ones, which list their members, and open ones, which test."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from xdsl.dialects import builtin
from xdsl.dialects.builtin import IntegerType, Signedness, VectorType
from xdsl.ir import Attribute, TypeAttribute

from odsgen.generator.runtime.support.environment import UNDEFINED
from odsgen.generator.runtime.support.language import AnyChoices, function
from odsgen.generator.runtime.support.limits import MAX_OVERLOADS
from odsgen.generator.runtime.types import type_functions as types

Test = Callable[[Attribute], bool]

LLVM_FLOATS = ("bf16", "f16", "f32", "f64", "f80", "f128")


class TypeSet:
    def __init__(
        self, description: str, test: Test, members: tuple[Attribute, ...] | None = None
    ) -> None:
        """With no description, it is described by its members, and only when asked."""
        self._description = description
        self.members = members
        self._test = test
        self.family: str | None = None
        """The name of the dialect's type, if all members are instances of one."""

    def __contains__(self, candidate: Attribute) -> bool:
        return self._test(candidate)

    def __str__(self) -> str:
        return self._description or " | ".join(map(str, self.members or ()))


def finite(members: Iterable[Attribute]) -> TypeSet:
    unique = dict.fromkeys(members)
    return TypeSet("", unique.__contains__, tuple(unique))


def as_set(value: TypeSet | Attribute) -> TypeSet:
    return value if isinstance(value, TypeSet) else finite([value])


def union(*parts: TypeSet | Attribute) -> TypeSet:
    sets = [as_set(part) for part in parts]
    if all(part.members is not None for part in sets):
        return finite(member for part in sets for member in part.members or ())
    return TypeSet(
        " | ".join(map(str, sets)), lambda type: any(type in part for part in sets)
    )


@function()
def isa(candidate: Attribute, allowed: TypeSet | Attribute) -> bool:
    """Whether the type is in the set."""
    return (
        candidate in allowed if isinstance(allowed, TypeSet) else candidate == allowed
    )


def family(name: str) -> TypeSet:
    """Every instance of a dialect's type, such as `!poly.poly`."""
    found = TypeSet(f"!{name}", lambda type: type.name == name)
    found.family = name
    return found


def where(among: TypeSet | Attribute, condition: Test, description: str) -> TypeSet:
    """The members for which the condition has a value, and holds."""
    whole = as_set(among)

    def test(type: Attribute) -> bool:
        try:
            return type in whole and condition(type)
        except UNDEFINED:
            return False

    found = TypeSet(description, test)
    if whole.members is not None:
        found = finite(filter(test, whole.members))
    found.family = whole.family
    return found


def _instances(description: str, *classes: type) -> TypeSet:
    # These are abstract classes, of which `isinstance` is slow.
    fits = cache(lambda kind: issubclass(kind, classes))
    return TypeSet(description, lambda type: fits(type.__class__))


def _integers(description: str, signedness: Signedness) -> TypeSet:
    return TypeSet(
        description,
        lambda type: isinstance(type, IntegerType)
        and type.signedness.data is signedness,
    )


Any = _instances("Any", TypeAttribute, builtin.FixedBitwidthType, builtin.IndexType)
Int = _integers("Int", Signedness.SIGNLESS)
Signed = _integers("Signed", Signedness.SIGNED)
Unsigned = _integers("Unsigned", Signedness.UNSIGNED)
Float = _instances("Float", *types.FLOATS)
Complex = _instances("Complex", builtin.ComplexType)
Function = _instances("Function", builtin.FunctionType)
Tuple = _instances("Tuple", builtin.TupleType)
Vector = _instances("Vector", VectorType)
MemRef = _instances("MemRef", builtin.MemRefType)
Tensor = _instances("Tensor", builtin.TensorType, builtin.UnrankedTensorType)
Unranked = _instances("Unranked", *types.UNRANKED)
Shaped = _instances("Shaped", *types.RANKED, *types.UNRANKED)

OPEN_SETS = {
    str(known): known
    for known in (
        *(Any, Int, Signed, Unsigned, Float, Complex, Function, Tuple),
        *(Vector, MemRef, Tensor, Unranked, Shaped),
    )
}


def _containers(
    name: str, container: TypeSet, elements: TypeSet | Attribute, rank: int | None
) -> TypeSet:
    def test(type: Attribute) -> bool:
        if type not in container or not isa(types.elem(type), elements):
            return False
        return rank is None or (type not in Unranked and types.rank(type) == rank)

    ranked = "" if rank is None else f", rank = {rank}"
    return TypeSet(f"{name}({elements}{ranked})", test)


@function()
def vector_of(elements: TypeSet | Attribute, rank: int | None = None) -> TypeSet:
    """The open set of vectors of those elements, optionally of one rank."""
    return _containers("vector_of", Vector, elements, rank)


@function(example="not isa(memref<4xf32>, memref_of(Float, rank = 2))")
def memref_of(elements: TypeSet | Attribute, rank: int | None = None) -> TypeSet:
    """The open set of memrefs of those elements, optionally of one rank."""
    return _containers("memref_of", MemRef, elements, rank)


@function()
def tensor_of(elements: TypeSet | Attribute, rank: int | None = None) -> TypeSet:
    """The open set of tensors of those elements, optionally of one rank."""
    return _containers("tensor_of", Tensor, elements, rank)


@function()
def complex_of(elements: TypeSet | Attribute) -> TypeSet:
    """The open set of complex types of those elements."""
    return _containers("complex_of", Complex, elements, None)


@function(example="isa(tuple<i8, tuple<i1>>, tuple_of(Int, nested = true))")
def tuple_of(elements: TypeSet | Attribute, nested: bool = False) -> TypeSet:
    """The open set of tuples of those elements, and if `nested`, of such tuples."""
    items = types.leaves if nested else types.item_types
    return TypeSet(
        f"tuple_of({elements}{', nested = true' * nested})",
        lambda type: type in Tuple and all(isa(t, elements) for t in items(type)),
    )


@function(example="isa(tensor<2xi8>, like(Int))")
def like(elements: TypeSet | Attribute) -> TypeSet:
    """The scalars themselves, and vectors and tensors of them."""

    def test(type: Attribute) -> bool:
        shaped = type in Vector or type in Tensor
        return isa(types.elem(type) if shaped else type, elements)

    return TypeSet(f"{elements}, or a vector or tensor of that", test)


@function(example="isa(vector<8xi16>, vectors(i8 | i16, bits = 64 | 128))")
def vectors(
    elements: TypeSet | Attribute,
    bits: AnyChoices = None,
    lanes: AnyChoices = None,
    scalable: bool = False,
) -> TypeSet:
    """The finite set of 1-D vectors of those elements, by `bits` or by `lanes`."""
    if (bits is None) == (lanes is None):
        raise ValueError("`vectors` takes either `bits` or `lanes`")
    members = as_set(elements).members
    if members is None:
        raise ValueError(f"`vectors` needs a finite set; try `vector_of({elements})`")
    sizes: Sequence[int] = lanes if bits is None else bits
    found = []
    for size in [sizes] if isinstance(sizes, int) else sizes:
        for element in members:
            count, rest = divmod(size, 1 if bits is None else types.bits(element))
            if count and not rest:
                found.append(types.vector(count, element, scalable))
        if len(found) > MAX_OVERLOADS:
            raise ValueError(f"`vectors` may list {MAX_OVERLOADS} types, no more")
    return finite(found)


def _is_llvm_type(type: Attribute) -> bool:
    if isinstance(type, VectorType):
        return type.get_num_dims() == 1 and _is_llvm_type(type.element_type)
    return type in Int or type.name in LLVM_FLOATS or type.name.startswith("llvm.")


LLVMType = OPEN_SETS["LLVMType"] = TypeSet("LLVMType", _is_llvm_type)


def has_own_types(source: TypeSet | Attribute) -> bool:
    """Whether it has a dialect's types, which become whatever a `convert` rule says."""
    return "!" in str(source).replace("!llvm.", "")


def lowered_set(source: TypeSet | Attribute) -> TypeSet:
    """The LLVM types that members of `source` can become, on some target."""
    if has_own_types(source):
        return LLVMType

    def test(type: Attribute) -> bool:
        element = types.elem(type) if type in Vector else type
        origins = [element]
        if isinstance(element, IntegerType):
            origins += [types.integer(element.bitwidth, sign) for sign in Signedness]
            origins += [types.INDEX] * (element.bitwidth in (16, 32, 64))
        return type in LLVMType and (
            "." in type.name
            or any(isa(types.with_elem(type, origin), source) for origin in origins)
        )

    return TypeSet(f"the LLVM form of {source}", test)
