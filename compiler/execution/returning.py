"""Turns result slots into Python's values, and takes charge of returned memory."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from odsgen.compiler.execution.arrays import Memory
from odsgen.compiler.execution.linking import LIBC
from odsgen.compiler.execution.scalars import Array, Scalar
from odsgen.compiler.execution.shaped import Memref, View
from odsgen.compiler.execution.signature import Slot
from odsgen.compiler.lowering.descriptors import MARK

# Takes the frame and the arguments of a call that has returned.
ResultsReader = Callable[[memoryview, Sequence[Any]], Any]


def results_reader(
    slots: Sequence[Slot], offsets: Sequence[int], argument_count: int, code: object
) -> ResultsReader:
    """Gives None for no result, the value of one, and a tuple of several."""
    readers = [_reader(slot, at) for slot, at in zip(slots, offsets, strict=True)]
    results = list(zip(slots, readers, strict=True))[argument_count:]
    if not results:
        return lambda memory, arguments: None
    if len(results) == 1 and not isinstance(slots[-1], Memref):
        only = readers[-1]
        return lambda memory, arguments: only(memory)

    lent = [at for at in range(argument_count) if isinstance(slots[at], Memref)]
    returns_memory = any(isinstance(slot, Memref) for slot, _ in results)

    def read(memory: memoryview, arguments: Sequence[Any]) -> Any:
        # By `allocated` pointer, what keeps the memory alive.
        owners: dict[int, object] = {MARK: code}
        if returns_memory:
            owners |= {readers[at](memory).allocated: arguments[at] for at in lent}
        values = []
        for slot, read_slot in results:
            value = read_slot(memory)
            if isinstance(slot, Memref):
                value = _array(slot, value, owners, arguments)
            values.append(value)
        return values[0] if len(values) == 1 else tuple(values)

    return read


def _reader(slot: Slot, offset: int) -> Callable[[memoryview], Any]:
    if isinstance(slot, Scalar) and slot.code:
        unpack = struct.Struct(f"<{slot.code}").unpack_from
        return lambda memory: unpack(memory, offset)[0]
    end = offset + slot.size
    return lambda memory: slot.decode(bytes(memory[offset:end]))


def _array(
    memref: Memref, view: View, owners: dict[int, object], arguments: Sequence[Any]
) -> Array:
    if view.allocated not in owners:
        lender = _lender(view, arguments)
        owners[view.allocated] = (
            _Allocation(view.allocated) if lender is None else lender
        )
    owner = owners[view.allocated]
    dtype = memref.element.storage[0]
    if 0 in view.shape:
        return np.empty(view.shape, dtype)
    if isinstance(owner, np.ndarray):
        writable = owner.flags.writeable
    else:
        # A global may be constant, and then writing it would kill the process.
        writable = isinstance(owner, _Allocation)
    layout = {"typestr": dtype.str, "shape": view.shape, "strides": view.strides}
    return np.asarray(Memory(owner, data=(view.first, not writable), **layout))


def _lender(view: View, arguments: Sequence[Any]) -> Array | None:
    """The argument that the view points into. A bare pointer returns no `allocated` to go by."""
    for array in (each for each in arguments if isinstance(each, np.ndarray)):
        low, high = byte_bounds(array)
        if array.size and low <= view.allocated <= high:
            return array
    return None


class _Allocation:
    """Frees memory from `malloc` once no array refers to it."""

    _free = LIBC.free

    def __init__(self, address: int) -> None:
        self._address = address

    def __del__(self) -> None:
        self._free(self._address)
