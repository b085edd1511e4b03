"""One call of a kernel in a process that is thrown away afterwards."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Protocol

import numpy as np

from odsgen.compiler.execution.scalars import Array, Scalar
from odsgen.compiler.execution.shaped import Memref, Vector, View, byte_range
from odsgen.compiler.execution.signature import Signature, Slot, lay_out
from odsgen.generator.runtime.support.diagnostics import error

Report = dict[str, list[Any]]

_LARGEST_RESULT = 1 << 32


class Process(Protocol):
    """Where the kernel runs."""

    pointer_size: int

    def allocate(self, size: int) -> int:
        """The address of new, well-aligned memory; 0 if there is not enough."""

    def write(self, address: int, data: bytes) -> None: ...

    def read(self, address: int, size: int) -> bytes: ...

    def call(self, slots: int) -> None: ...


def exchange(
    process: Process, signature: Signature, arguments: Sequence[Any]
) -> Report:
    """The results and the memref arguments after the call, as numbers and lists."""
    slots = signature.slots(process.pointer_size)
    offsets, size = lay_out(slots, process.pointer_size)
    count = len(signature.arguments)
    if len(arguments) != count:
        raise error(signature.wrong_count(len(arguments)), signature.place)

    frame = bytearray(size)
    address = process.allocate(size)
    pointers = np.array([address + at for at in offsets], f"<u{process.pointer_size}")
    frame[: pointers.nbytes] = pointers.tobytes()
    for position, (slot, at) in enumerate(zip(slots[:count], offsets, strict=False)):
        try:
            frame[at : at + slot.size] = _send(process, slot, arguments[position])
        except (TypeError, ValueError) as fault:
            message = signature.wrong_argument(position, fault)
            raise error(message, signature.place) from None
    process.write(address, bytes(frame))
    process.call(address)
    returned = process.read(address, size)

    report: Report = {"results": [], "buffers": []}
    for position, (slot, at) in enumerate(zip(slots, offsets, strict=True)):
        is_buffer = isinstance(slot, Memref) and position not in signature.tensors
        if position >= count or is_buffer:
            value = _reported(process, signature, slot, returned[at : at + slot.size])
            report["buffers" if position < count else "results"].append(value)
    return report


def _send(process: Process, slot: Slot, value: Any) -> bytes:
    if isinstance(slot, Scalar):
        return slot.encode(value)
    stored = slot.store(value)
    if isinstance(slot, Vector):
        return stored.tobytes()

    ranked = slot.for_array(stored.ndim)
    sizes = stored.shape[: len(ranked.sizes)]
    strides = ranked.fresh_strides(sizes)
    byte_strides = slot.byte_strides(strides)
    low, high = byte_range(stored.shape, byte_strides, slot.element.size)
    # The kernel may look at what lies before a static offset.
    low = min(low, -(slot.offset or 0) * slot.item_size)
    address = process.allocate(high - low)
    if not address:
        raise ValueError(f"there is no memory for its {high - low} bytes")
    image = bytearray(high - low)
    if stored.size:
        np.ndarray(stored.shape, stored.dtype, image, -low, byte_strides)[...] = stored
    process.write(address, bytes(image))
    return slot.encode(address - low, sizes, strides)


def _fetch(process: Process, signature: Signature, memref: Memref, view: View) -> Array:
    low, high = byte_range(view.shape, view.strides, memref.element.size)
    if min(view.shape, default=0) < 0 or high - low >= _LARGEST_RESULT:
        raise error(
            f"@{signature.name} returned a {memref.name} of the shape "
            f"{list(view.shape)}, which cannot be read",
            signature.place,
        )
    dtype = memref.element.storage[0]
    if low == high:
        return np.empty(view.shape, dtype)
    data = process.read(view.first + low, high - low)
    return np.ndarray(view.shape, dtype, data, -low, view.strides)


def _reported(process: Process, signature: Signature, slot: Slot, data: bytes) -> Any:
    if isinstance(slot, Memref):
        stored = _fetch(process, signature, slot, slot.decode(data))
        return stored if signature.reports_arrays else slot.element.reported(stored)
    element = slot.element if isinstance(slot, Vector) else slot
    shape = slot.shape if isinstance(slot, Vector) else ()
    return element.reported(np.frombuffer(data, element.storage[0]).reshape(shape))


def as_json(report: Report) -> str:
    """`json` writes no number that is longer than a double, so those go through it as strings."""
    return re.sub(r'"([-\d][^"]*)"', r"\1", json.dumps(report, default=_spelled))


def _spelled(number: Decimal) -> str:
    """As Python spells a float."""
    if not -4 <= number.adjusted() < 16:
        return f"{number:e}"
    return f"{number:f}" if "." in f"{number:f}" else f"{number:f}.0"
