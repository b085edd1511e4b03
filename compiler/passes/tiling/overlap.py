"""Whether two memrefs share memory: known from the IR, or else asked when it runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import product
from math import prod
from typing import Any

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AnyFloat,
    IndexType,
    IntegerType,
    MemRefType,
    NoneAttr,
    StridedLayoutAttr,
    VectorType,
)
from xdsl.ir import Attribute, BlockArgument, OpResult, SSAValue

from odsgen.compiler.passes.tiling.accesses import Access, is_allocated, viewed
from odsgen.compiler.passes.tiling.building import Builder
from odsgen.generated import prelude
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.types import type_functions as types

Pair = tuple[SSAValue, SSAValue]


def may_alias_pairs(accesses: Sequence[Access]) -> list[Pair] | None:
    """The memrefs that must be apart, and may not be; None if that cannot be asked."""
    written = dict.fromkeys(access.memref for access in accesses if access.writes)
    touched = dict.fromkeys(access.memref for access in accesses)
    pairs: list[Pair] = []
    for one, other in product(written, touched):
        is_handled = one is other or (other, one) in pairs
        if is_handled or _are_apart(_root(one), _root(other)):
            continue
        if not (_has_extent(one.type) and _has_extent(other.type)):
            return None
        if types.space(one.type) != types.space(other.type):
            return None
        pairs.append((one, other))
    return pairs


def _root(memref: SSAValue) -> SSAValue:
    while source := viewed(memref):
        memref = source
    return memref


def _kind(root: SSAValue) -> str:
    if is_allocated(root):
        return "own"
    if isinstance(root.owner, prelude.AddressOf):
        return "global"
    if not isinstance(root, BlockArgument):
        return "unknown"
    function = root.block.parent_op()
    if not isinstance(function, prelude.Callable) or root.block.prev_block:
        return "unknown"
    # A closure's argument may be the very buffer that it captures.
    if not traits_of(type(function)).isolated:
        return "unknown"
    attributes: Any = function.get_attr_or_prop("arg_attrs")
    is_own = attributes and "llvm.noalias" in attributes.data[root.index].data
    return "own" if is_own else "argument"


def _are_apart(one: SSAValue, other: SSAValue) -> bool:
    kinds = {_kind(one), _kind(other)}
    if one is other or "unknown" in kinds:
        return False
    if kinds == {"global"}:
        assert isinstance(one, OpResult) and isinstance(other, OpResult)
        return prelude.AddressOf(one.op).symbol != prelude.AddressOf(other.op).symbol
    return "own" in kinds


def _element_bytes(type: Attribute) -> int | None:
    """Where it is the same on every target."""
    element = types.elem(type)
    scalar = element.element_type if isinstance(element, VectorType) else element
    if not isinstance(scalar, IntegerType | IndexType | AnyFloat):
        return None
    if scalar is not element and types.scalable(element):
        return None
    size: int = -(-types.bits(element) // 8)
    return size if size.bit_count() == 1 else None


def _has_extent(type: Attribute) -> bool:
    if not isinstance(type, MemRefType) or _element_bytes(type) is None:
        return False
    return isinstance(type.layout, NoneAttr | StridedLayoutAttr)


def all_apart(builder: Builder, pairs: Sequence[Pair]) -> SSAValue:
    """The differences wrap round, so this is also right where `index` cuts addresses short."""
    memrefs = dict.fromkeys(memref for pair in pairs for memref in pair)
    extents = {memref: _extent(builder, memref) for memref in memrefs}
    answers = []
    for one, other in (order for pair in pairs for order in (pair, pair[::-1])):
        (start, size), (other_start, _) = extents[one], extents[other]
        distance = builder.arith("subi", other_start, start)
        answers.append(builder.at_least(distance, size))
    return reduce(builder.both, answers)


def _extent(builder: Builder, memref: SSAValue) -> tuple[SSAValue, SSAValue]:
    """Its lowest address, and its length in bytes."""
    type: Any = memref.type
    element, shape = _element_bytes(type), types.shape(type)
    assert element is not None
    arith = builder.arith
    (start,) = builder.op("memref.extract_aligned_pointer_as_index", [memref])
    if isinstance(type.layout, NoneAttr):
        size = builder.value(element * prod(n for n in shape if n != DYNAMIC_INDEX))
        for n in (n for n, length in enumerate(shape) if length == DYNAMIC_INDEX):
            size = arith("muli", size, *builder.op("memref.dim", [memref, n]))
        return start, size
    base = MemRefType(type.element_type, [], memory_space=type.memory_space)
    results = [base, *[types.INDEX] * (1 + 2 * len(shape))]
    _, first, *rest = builder.op("memref.extract_strided_metadata", [memref], results)
    count = builder.value(1)
    for length, stride in zip(rest[: len(shape)], rest[len(shape) :], strict=True):
        reach = arith("muli", arith("subi", length, 1), stride)
        backwards, forwards = arith("minsi", reach, 0), arith("maxsi", reach, 0)
        first = arith("addi", first, backwards)
        count = arith("addi", count, arith("subi", forwards, backwards))
    start = arith("addi", start, arith("muli", first, element))
    return start, arith("muli", count, element)
