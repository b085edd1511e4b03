"""What an expression can ask of a type, and how it derives one from another."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ComplexType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    Signedness,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from xdsl.ir import Attribute

from odsgen.generator.runtime.support.environment import INDEX_BITS
from odsgen.generator.runtime.support.language import (
    AnyAttribute,
    AnyType,
    function,
    member_of,
)
from odsgen.generator.runtime.types.builtin_types import WIDEST_INTEGER, checked_type
from odsgen.generator.runtime.types.linear_forms import linear_terms

FLOATS: tuple[type[Attribute], ...] = builtin.AnyFloat.__args__
RANKED = (VectorType, MemRefType, TensorType)
UNRANKED = (UnrankedMemRefType, UnrankedTensorType)
INDEX = IndexType()

_NAMED: dict[str, Attribute] = {kind.name: kind() for kind in FLOATS}
_NAMED |= {"index": INDEX, "none": builtin.NoneType()}
_SIGNEDNESS = {
    "": Signedness.SIGNLESS,
    "s": Signedness.SIGNED,
    "u": Signedness.UNSIGNED,
}
_WIDER = {"f16": "f32", "bf16": "f32", "f32": "f64", "f64": "f128"}
_NARROWER = {"f32": "f16", "f64": "f32", "f128": "f64"}


@cache
def scalar_named(word: str) -> Attribute | None:
    """The type that one word spells, such as `i8`, `ui64`, `bf16` or `index`."""
    match = re.fullmatch(r"([su]?)i([1-9][0-9]{0,7})", word)
    if match and int(match[2]) <= WIDEST_INTEGER:
        return integer(int(match[2]), _SIGNEDNESS[match[1]])
    return _NAMED.get(word)


@function("int", example="int(8) == i8")
@cache
def integer(width: int, signedness: Signedness = Signedness.SIGNLESS) -> Attribute:
    """The signless integer type of that width."""
    if not 0 < width <= WIDEST_INTEGER:
        raise ValueError(f"no integer type has {width} bits")
    return IntegerType(int(width), signedness)


@function(example="vector([4], i8, scalable = true) == vector<[4]xi8>")
def vector(
    dims: Sequence[int] | int,
    element: Attribute,
    scalable: Sequence[bool] | bool = False,
) -> Attribute:
    """A vector type. `scalable` is a flag for each dimension, or one for the last."""
    dims = (dims,) if isinstance(dims, int) else tuple(dims)
    if isinstance(scalable, bool):
        scalable = [scalable and at == len(dims) - 1 for at in range(len(dims))]
    return _vector(dims, element, tuple(scalable))


@lru_cache(maxsize=4096)
def _vector(
    dims: tuple[int, ...], element: Attribute, scalable: tuple[bool, ...]
) -> Attribute:
    if any(size <= 0 for size in dims) or len(dims) != len(scalable):
        raise ValueError(f"a vector cannot have the shape {list(dims)}")
    flags = builtin.ArrayAttr(map(builtin.IntegerAttr.from_bool, scalable))
    return checked_type(VectorType(element, [int(size) for size in dims], flags))


@function()
def memref(dims: Sequence[int], element: Attribute) -> Attribute:
    """A memref type."""
    return checked_type(MemRefType(element, dims))


@function()
def tensor(
    dims: Sequence[int], element: Attribute, encoding: AnyAttribute = None
) -> Attribute:
    """A tensor type."""
    return checked_type(
        TensorType(element, dims, builtin.NoneAttr() if encoding is None else encoding)
    )


@function("tuple", example="tuple([i8, f32]) == tuple<i8, f32>")
def tuple_type(items: Sequence[AnyType]) -> Attribute:
    """A tuple type."""
    return builtin.TupleType(builtin.ArrayAttr(items))


@function(example="leaves(tuple<i8, tuple<f32>>) == [i8, f32]")
def leaves(of: Attribute) -> tuple[Attribute, ...]:
    """The types in a tuple and in the tuples inside it. Any other type is its only leaf."""
    if not isinstance(of, builtin.TupleType):
        return (of,)
    return tuple(leaf for item in of.types for leaf in leaves(item))


@function("complex")
def complex_type(element: AnyType) -> Attribute:
    """A complex type."""
    if not isinstance(element, (IntegerType, *FLOATS)):
        raise ValueError(f"a complex number cannot be made of {element}")
    part: Any = element
    return ComplexType(part)


@function("function")
def function_type(
    inputs: Sequence[Attribute], outputs: Sequence[Attribute]
) -> Attribute:
    """A function type."""
    return FunctionType.from_lists(inputs, outputs)


def _parameter(of: Attribute, name: str, default: Any) -> Any:
    """A dialect's type answers by its own parameter of that name."""
    return vars(of).get(name, default) if "." in of.name else default


@member_of(Attribute)
def elem(of: Attribute) -> Attribute:
    """The element type. A scalar is its own."""
    found: Attribute = getattr(of, "element_type", None) or _parameter(of, "elem", of)
    return found


@member_of(Attribute)
def inputs(of: Any) -> tuple[Attribute, ...]:
    return tuple(of.inputs)


@member_of(Attribute)
def outputs(of: Any) -> tuple[Attribute, ...]:
    return tuple(of.outputs)


@member_of(Attribute, "types")
def item_types(of: Any) -> tuple[Attribute, ...]:
    """Of a tuple."""
    if not hasattr(of, "types"):
        raise ValueError(f"{of} is no tuple")
    return tuple(of.types)


@member_of(Attribute)
def encoding(of: Attribute) -> Any:
    """A ranked tensor's, or None."""
    found = getattr(of, "encoding", None)
    return None if isinstance(found, builtin.NoneAttr) else found


@member_of(Attribute)
def bits(of: Attribute) -> int:
    """The whole width, and the minimum if it is scalable."""
    if isinstance(of, IndexType):
        return INDEX_BITS.get()
    if isinstance(of, ComplexType):
        return 2 * bits(of.element_type)
    if elem(of) is not of:
        return lanes(of) * bits(elem(of))
    if (width := getattr(of, "bitwidth", None)) is None:
        raise ValueError(f"{of} has no width")
    return int(width)


@member_of(Attribute)
def rank(of: Attribute) -> int:
    return len(shape(of))


@member_of(Attribute)
def lanes(of: Attribute) -> int:
    dims = shape(of)
    if DYNAMIC_INDEX in dims:
        raise ValueError(f"{of} has no static size")
    return math.prod(dims)


@member_of(Attribute)
def offset(of: Any) -> int:
    strides(of)
    layout = of.layout
    if isinstance(layout, builtin.AffineMapAttr) and not has_identity_layout(of):
        return _linear_layout(of)[0]
    found = layout.get_offset() if isinstance(layout, builtin.StridedLayoutAttr) else 0
    return DYNAMIC_INDEX if found is None else found


@member_of(Attribute)
def space(of: Any) -> int:
    """A memref's address space."""
    found = of.memory_space
    if isinstance(found, builtin.IntegerAttr):
        return found.value.data
    if not isinstance(found, builtin.NoneAttr):
        raise ValueError(f"the memory space of {of} is not a number")
    return 0


@member_of(Attribute)
def shape(of: Attribute) -> tuple[int, ...]:
    if isinstance(of, RANKED):
        return of.get_shape()
    if isinstance(of, UNRANKED):
        raise ValueError(f"{of} has no rank")
    return tuple(_parameter(of, "shape", ()))


@member_of(Attribute)
def strides(of: Attribute) -> tuple[int, ...]:
    """A memref's strides in elements, each `dynamic` where the type does not say."""
    if not isinstance(of, MemRefType):
        raise ValueError(f"{of} has no strides")
    if isinstance(of.layout, builtin.StridedLayoutAttr):
        steps = of.layout.get_strides()
        return tuple(DYNAMIC_INDEX if step is None else step for step in steps)
    if not has_identity_layout(of):
        return _linear_layout(of)[1:]
    found, step = [], 1
    for size in reversed(of.get_shape()):
        found.append(step)
        step = DYNAMIC_INDEX if size <= 0 or step == DYNAMIC_INDEX else step * size
    return tuple(reversed(found))


@member_of(Attribute)
def scalable(of: Attribute) -> bool:
    return isinstance(of, VectorType) and any(of.get_scalable_dims())


@member_of(Attribute)
def scalable_dims(of: Attribute) -> tuple[bool, ...]:
    return of.get_scalable_dims() if isinstance(of, VectorType) else (False,) * rank(of)


def _linear_layout(of: MemRefType) -> tuple[int, ...]:
    """The offset and the strides that a map such as `(i, j) -> (8 * i + j + 2)` stands for."""
    layout = of.layout
    if isinstance(layout, builtin.AffineMapAttr) and len(layout.data.results) == 1:
        if (found := linear_terms(layout.data.results[0])) is not None:
            return tuple(found.get(at, 0) for at in (None, *range(rank(of))))
    raise ValueError(f"the layout of {of} is not strided")


@function(example="has_identity_layout(memref<4xf32>)")
def has_identity_layout(of: Attribute) -> bool:
    """Whether a memref has the default layout."""
    layout = getattr(of, "layout", None)
    if isinstance(layout, builtin.AffineMapAttr):
        return layout.data == layout.data.identity(layout.data.num_dims)
    return layout is None or isinstance(layout, builtin.NoneAttr)


@function()
def with_elem(of: AnyType, element: Attribute) -> Attribute:
    """The same shape with another element. For a scalar, that element."""
    if isinstance(of, VectorType):
        return vector(of.get_shape(), element, of.get_scalable_dims())
    if isinstance(of, ComplexType):
        return complex_type(element)
    if isinstance(of, (*RANKED, *UNRANKED)):
        old = of.element_type
        parts = [element if part is old else part for part in of.parameters]
        return checked_type(of.new(parts))
    if elem(of) is not of:
        replaced: Attribute = type(of)(**{**of._fields(), "elem": element})
        return replaced
    return element


@function(example="with_shape(tensor<*xf32>, [2, dynamic]) == tensor<2x?xf32>")
def with_shape(of: AnyType, dims: Sequence[int]) -> Attribute:
    """The same type with another shape. It keeps an encoding or a memory space, and no layout."""
    if isinstance(of, TensorType | UnrankedTensorType):
        return tensor(dims, of.element_type, encoding(of))
    if isinstance(of, MemRefType | UnrankedMemRefType):
        space = of.memory_space
        return checked_type(MemRefType(of.element_type, dims, memory_space=space))
    if isinstance(of, VectorType):
        return vector(dims, of.element_type, scalable(of) and of.get_scalable_dims())
    if _parameter(of, "shape", None) is None:
        raise ValueError(f"{of} has no shape")
    replaced: Attribute = type(of)(**{**of._fields(), "shape": dims})
    return replaced


@function()
def with_encoding(of: Attribute, encoding: AnyAttribute = None) -> Attribute:
    """The same ranked tensor with another encoding, or with none."""
    if not isinstance(of, TensorType):
        raise ValueError(f"{of} is no ranked tensor")
    return tensor(of.get_shape(), of.element_type, encoding)


@function(example="mask(vector<4xf32>) == vector<4xi1>")
def mask(of: Attribute) -> Attribute:
    """The same shape with `i1`."""
    return with_elem(of, integer(1))


@function()
def widen(of: Attribute) -> Attribute:
    """The same shape with an element twice as wide."""
    element = elem(of)
    if isinstance(element, IntegerType):
        return with_elem(of, integer(element.bitwidth * 2, element.signedness.data))
    if element.name not in _WIDER:
        raise ValueError(f"no type is twice as wide as {element}")
    return with_elem(of, _NAMED[_WIDER[element.name]])


@function()
def narrow(of: Attribute) -> Attribute:
    """The same shape with an element half as wide."""
    element = elem(of)
    if isinstance(element, IntegerType) and element.bitwidth % 2 == 0:
        return with_elem(of, integer(element.bitwidth // 2, element.signedness.data))
    if element.name not in _NARROWER:
        raise ValueError(f"no type is half as wide as {element}")
    return with_elem(of, _NAMED[_NARROWER[element.name]])
