"""Compiled functions that Python calls in its own process."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable
from typing import Any

from odsgen.compiler.execution.linking import POINTER_SIZE, EntryPoint, LoadedCode, link
from odsgen.compiler.execution.passing import (
    argument_writer,
    require_apart,
    tensor_writer,
)
from odsgen.compiler.execution.returning import results_reader
from odsgen.compiler.execution.signature import (
    SLOT_ALIGNMENT,
    Signature,
    entry_symbol,
    lay_out,
    round_up,
)
from odsgen.generator.runtime.support.diagnostics import Error


class Library:
    """An object file for this CPU, loaded for as long as it or one of its functions lives."""

    def __init__(self, object_code: bytes) -> None:
        self._code = link(object_code)

    def function(self, signature: Signature) -> Callable[..., Any]:
        """A callable that checks its arguments, and runs the code without the GIL."""
        try:
            signature.slots(POINTER_SIZE)
        except Error as unpassable:
            function = _refusing(unpassable)
        else:
            function = _calling(self._code, signature)
        function.__name__ = function.__qualname__ = signature.name
        count = len(signature.arguments)
        arguments = signature.spelled(range(count))
        results = signature.spelled(range(count, count + len(signature.results)))
        function.__doc__ = f"@{signature.name}({arguments}) -> ({results})"
        return function


def entry_point(code: LoadedCode, signature: Signature) -> Callable[[int], None]:
    try:
        entry = EntryPoint(code.address(entry_symbol(signature.name)))
    except KeyError:
        raise signature.no_entry_point() from None
    # The code stays loaded while its entry point can be called.
    entry.__dict__["code"] = code
    return entry


def _refusing(reason: Error) -> Callable[..., Any]:
    def function(*arguments: Any) -> Any:
        raise Error(*reason.diagnostics)

    return function


def _calling(code: LoadedCode, signature: Signature) -> Callable[..., Any]:
    entry = entry_point(code, signature)
    slots = signature.slots(POINTER_SIZE)
    offsets, size = lay_out(slots, POINTER_SIZE)
    count = len(signature.arguments)
    written, alignments = signature.written, signature.alignments
    writers = [
        argument_writer(slots[at], offsets[at], at in written, alignments.get(at, 1))
        for at in range(count)
    ]
    for at in signature.tensors.intersection(range(count)):
        writers[at] = tensor_writer(slots[at], writers[at])
    positions, exclusive = range(count), signature.exclusive_pairs()
    read_results = results_reader(slots, offsets, count, code)
    # Each call in progress has a frame to itself; finished calls leave theirs here.
    idle_frames: list[tuple[memoryview, Any]] = []

    def function(*arguments: Any) -> Any:
        if len(arguments) != count:
            raise TypeError(signature.wrong_count(len(arguments)))
        try:
            memory, address = frame = idle_frames.pop()
        except IndexError:
            memory, address = frame = _new_frame(offsets, size)
        try:
            for position in positions:
                array = writers[position](memory, arguments[position])
                if array is not None:
                    arguments = (
                        *arguments[:position],
                        array,
                        *arguments[position + 1 :],
                    )
            if exclusive:
                for other, position in exclusive:
                    require_apart(arguments[position], arguments[other], other)
        except (TypeError, ValueError) as fault:
            kind = TypeError if isinstance(fault, TypeError) else ValueError
            raise kind(signature.wrong_argument(position, fault)) from None
        entry(address)
        results = read_results(memory, arguments)
        idle_frames.append(frame)
        return results

    return function


def _new_frame(offsets: list[int], size: int) -> tuple[memoryview, ctypes.c_void_p]:
    block = bytearray(size + SLOT_ALIGNMENT)
    start = ctypes.addressof(ctypes.c_char.from_buffer(block))
    address = round_up(start, SLOT_ALIGNMENT)
    memory = memoryview(block)[address - start :]
    struct.pack_into(f"{len(offsets)}P", memory, 0, *(address + at for at in offsets))
    return memory, ctypes.c_void_p(address)
