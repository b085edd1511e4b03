"""Sees the memory of other libraries' arrays as NumPy's, without a copy."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np

from odsgen.compiler.execution.scalars import Array


class Memory:
    """The base of an array: it describes the memory, and holds its owner."""

    def __init__(self, owner: object, **interface: Any) -> None:
        self.owner = owner
        self.__array_interface__ = {"version": 3} | interface


def as_array(value: Any) -> Array:
    """It is read-only if its source is. Raises TypeError for what is no array."""
    if isinstance(value, np.ndarray):
        return value
    # The buffer protocol goes first, since it always tells whether memory may be written.
    with suppress(TypeError, ValueError, BufferError):
        return np.asarray(memoryview(value))
    if not hasattr(value, "__dlpack__"):
        raise TypeError(
            "it must be a NumPy array, or offer DLPack or the buffer protocol,"
            f" which {type(value).__name__} does not"
        )
    try:
        array = np.from_dlpack(value)
    except (BufferError, RuntimeError) as fault:
        raise TypeError(f"its memory cannot be used through DLPack: {fault}") from None
    if array.flags.writeable or _knows_read_only(value):
        return array
    writable = {"data": (array.ctypes.data, False)}
    return np.asarray(Memory(array, **array.__array_interface__ | writable))


def _knows_read_only(producer: Any) -> bool:
    """Before DLPack 1.0 only writable memory is exported, but NumPy marks it read-only."""
    try:
        producer.__dlpack__(max_version=(1, 0))
    except TypeError:
        return False
    return True
