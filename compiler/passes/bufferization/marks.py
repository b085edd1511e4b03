"""The attributes by which memrefs that were tensors are told from the user's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import (
    MemRefType,
    TensorType,
    UnitAttr,
    UnrankedMemRefType,
    UnrankedTensorType,
)
from xdsl.ir import Attribute, Operation, OpResult

from odsgen.generator.runtime.ops.segments import read_sizes, sizes_attribute

TENSOR = "odsgen.tensor"
"""On a function's argument, which is only read, or on its result, which the caller frees."""
OWNED = "odsgen.owned"
"""On an op whose results are still to be freed: all of them, or those that it lists."""


def is_tensor(type: Attribute) -> bool:
    return isinstance(type, TensorType | UnrankedTensorType)


def is_buffer(type: Attribute) -> bool:
    return isinstance(type, MemRefType | UnrankedMemRefType)


def mark_owned(op: Operation, results: Sequence[OpResult]) -> None:
    if results:
        is_all = len(results) == len(op.results)
        listed = [result.index for result in results]
        op.attributes[OWNED] = UnitAttr() if is_all else sizes_attribute(listed)


def owned_results(op: Operation) -> Sequence[OpResult]:
    if OWNED not in op.attributes:
        return ()
    listed = read_sizes(op.attributes[OWNED])
    return [r for r in op.results if listed is None or r.index in listed]


def tensor_positions(attributes: Sequence[Any] | None) -> frozenset[int]:
    """From a function's `arg_attrs` or `res_attrs`."""
    return frozenset(at for at, a in enumerate(attributes or ()) if TENSOR in a.data)
