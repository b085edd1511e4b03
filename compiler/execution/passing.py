"""Checks Python's values and writes them into argument slots.

This runs on every call, so each writer has a short path for the usual value. The full
path behind it takes the rest, and words the errors.
"""

from __future__ import annotations

import ctypes
import numbers
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from odsgen.compiler.execution.arrays import as_array
from odsgen.compiler.execution.scalars import Array, Complex, Float, Pointer, Scalar
from odsgen.compiler.execution.shaped import Memref, Unranked, Vector, check_shape
from odsgen.compiler.execution.signature import Slot

Writer = Callable[[memoryview, Any], Array | None]
"""Gives the NumPy array that it passed in the place of another library's."""

_READ_ONLY = "the array is read-only, and the function may write it"
_KNOWN_GEOMETRIES = 256
# Whether strided arrays overlap is NP-complete. NumPy tries this many candidates in milliseconds.
_OVERLAP_WORK = 100_000
# NumPy's ABI puts the data pointer first in an array. `array.ctypes.data` takes longer
# than all the rest of a call.
_DATA_FIELD = object.__basicsize__
_word_at = ctypes.c_size_t.from_address
# These are buffers too, but of the address itself.
_C_POINTERS = (
    ctypes.c_void_p,
    ctypes.c_char_p,
    ctypes.c_wchar_p,
    ctypes._Pointer,
    ctypes._CFuncPtr,  # type: ignore[attr-defined]
    type(ctypes.byref(ctypes.c_int())),
)


def argument_writer(slot: Slot, offset: int, written: bool, aligned_to: int) -> Writer:
    if isinstance(slot, Pointer):
        return _pointer_writer(slot, offset, written, aligned_to)
    if isinstance(slot, Unranked):
        return _unranked_writer(slot, offset, written)
    if isinstance(slot, Memref):
        return _memref_writer(slot, offset, written, aligned_to)
    if isinstance(slot, Vector):
        return _vector_writer(slot, offset)
    return _scalar_writer(slot, offset)


def tensor_writer(memref: Any, write_memref: Writer) -> Writer:
    """A tensor is a value, so an array that the function cannot take as it lies is copied."""

    def write(memory: memoryview, value: Any) -> Array | None:
        if not isinstance(value, list | tuple | int | float | complex):
            array = as_array(value)
        elif isinstance(memref.element, Complex):
            array = np.array(value, memref.element.dtype)
        else:
            array = memref.store(value)
        is_aligned = _word_at(id(array) + _DATA_FIELD).value % memref.element.size == 0
        if not (array.flags.c_contiguous and array.dtype.isnative and is_aligned):
            array = array.astype(array.dtype.newbyteorder("="), order="C")
        write_memref(memory, array)
        return None if array is value else array

    return write


def require_apart(array: Any, other: Any, position: int) -> None:
    """`position` is that of the other. A bare address has no extent to compare."""
    if not isinstance(array, np.ndarray) or not isinstance(other, np.ndarray):
        return
    try:
        if not np.shares_memory(array, other, _OVERLAP_WORK):  # type: ignore[arg-type]
            return
        fault = "overlaps"
    except np.exceptions.TooHardError:
        fault = "may overlap"
    raise ValueError(
        f"the array {fault} argument {position + 1}, which `llvm.noalias` forbids"
        " where one of them may be written; pass a copy"
    )


def _scalar_writer(scalar: Scalar, offset: int) -> Writer:
    def write_any(memory: memoryview, value: Any) -> None:
        memory[offset : offset + scalar.size] = scalar.encode(value)

    if scalar.code is None:
        return write_any
    pack = struct.Struct(f"<{scalar.code}").pack_into
    usual = {scalar.dtype.type, float if isinstance(scalar, Float) else int}

    def write(memory: memoryview, value: Any) -> None:
        if type(value) in usual:
            try:
                return pack(memory, offset, value)
            except (struct.error, OverflowError):
                pass
        write_any(memory, value)

    return write


def _vector_writer(vector: Vector, offset: int) -> Writer:
    element, end = vector.element, offset + vector.size

    def write(memory: memoryview, value: Any) -> None:
        if hasattr(value, "__dlpack__"):
            value = as_array(value)
            if element.is_numpy_type:
                _check_dtype(value, element)
            elif value.dtype.type.__module__ == "ml_dtypes":
                value = value.astype(np.float32)
        memory[offset:end] = vector.store(value).tobytes()

    return write


def _memref_writer(
    memref: Memref, offset: int, written: bool, aligned_to: int
) -> Writer:
    pack = memref.descriptor.pack_into
    alignment = max(memref.element.size, aligned_to)
    lead = (memref.offset or 0) * memref.item_size
    address_mask = (1 << 8 * memref.pointer_size) - 1
    ndarray = np.ndarray
    # The descriptor's integers, for each dtype, shape and strides that were found right.
    known: dict[tuple[Any, ...], tuple[int, ...]] = {}

    def write(memory: memoryview, array: Any) -> Array | None:
        if not isinstance(array, ndarray):
            write(memory, converted := as_array(array))
            return converted
        geometry = array.dtype, array.shape, array.strides
        integers = known.get(geometry)
        if integers is None:
            if len(known) >= _KNOWN_GEOMETRIES:
                known.clear()
            integers = known[geometry] = _descriptor_integers(memref, array)
        if written and not array.flags.writeable:
            raise ValueError(_READ_ONLY)
        first = _word_at(id(array) + _DATA_FIELD).value
        base = first - lead & address_mask if lead else first
        if base % alignment and array.size:
            raise ValueError(f"the array is not aligned to {alignment} bytes")
        pack(memory, offset, base, base, *integers)
        return None

    return write


def _unranked_writer(memref: Unranked, offset: int, written: bool) -> Writer:
    rank_at = offset + memref.size - memref.rank.size

    @cache
    def ranked_writer(axes: int) -> Writer:
        return _memref_writer(memref.for_array(axes), offset, written, 1)

    def write(memory: memoryview, value: Any) -> Array | None:
        array = as_array(value)
        ranked_writer(array.ndim)(memory, array)
        memref.rank.pack_into(memory, rank_at, array.ndim - len(memref.lanes))
        return None if array is value else array

    return write


def _pointer_writer(
    pointer: Pointer, offset: int, written: bool, aligned_to: int
) -> Writer:
    write_address = _scalar_writer(pointer, offset)

    def write(memory: memoryview, value: Any) -> Array | None:
        if isinstance(value, _C_POINTERS):
            value = ctypes.cast(value, ctypes.c_void_p).value
        if isinstance(value, numbers.Number | None):
            return write_address(memory, value)
        array = as_array(value)
        if not array.flags.forc:
            raise ValueError("the array has gaps, which a pointer cannot describe")
        if array.dtype.hasobject:
            raise TypeError("the array holds Python objects")
        if written and not array.flags.writeable:
            raise ValueError(_READ_ONLY)
        if array.ctypes.data % aligned_to:
            raise ValueError(f"the array is not aligned to {aligned_to} bytes")
        write_address(memory, array.ctypes.data)
        return array

    return write


def _descriptor_integers(memref: Memref, array: Array) -> tuple[int, ...]:
    _check_dtype(array, memref.element)
    check_shape(array.shape, memref.shape)
    sizes = array.shape[: len(memref.sizes)]
    strides = list(memref.fresh_strides(sizes))
    # NumPy's stride means nothing along an axis that is never stepped.
    stepped = [axis for axis, size in enumerate(array.shape) if size > 1 and array.size]
    for axis, declared in enumerate(memref.strides or ()):
        if declared is None and axis in stepped:
            strides[axis] = array.strides[axis] // memref.item_size
    expected = memref.byte_strides(strides)
    for axis in stepped:
        if array.strides[axis] == expected[axis]:
            continue
        if memref.strides is None:
            raise ValueError(
                f"the array is not C-contiguous: its strides are {array.strides} bytes; "
                "pass `numpy.ascontiguousarray` of it, or give the memref a strided layout"
            )
        raise ValueError(
            f"the array's stride along axis {axis} is {array.strides[axis]} bytes, "
            f"which the layout does not allow for items of {memref.item_size}"
        )
    memref.check_reach(sizes, strides)
    return (memref.offset or 0, *sizes, *strides)


def _check_dtype(array: Array, element: Scalar) -> None:
    if not element.is_stored_as(array.dtype):
        wanted = " or ".join(map(str, element.storage))
        bits = "" if element.is_numpy_type else f" holding the bits of {element.name}"
        raise TypeError(f"the array's dtype is {array.dtype}, not {wanted}{bits}")
