"""Formats on the host what an emulated kernel gives to `printf`.

Only the format tells the types of the arguments, so the host asks the guest for one after another.
"""

from __future__ import annotations

import ctypes
import re
import struct
from collections.abc import Callable
from enum import IntEnum

from odsgen.compiler.execution.linking import LIBC
from odsgen.generator.runtime.support.diagnostics import error

_CONVERSION = re.compile(rb"%([-+ #0-9.*]*)(hh|h|ll|l|j|z|t|)(.?)", re.DOTALL)


class Request(IntEnum):
    """The low byte of what the parent says during a `printf`. The other seven are an operand."""

    RETURN = 0  # the result
    INT = 1  # these three are answered by the next argument, in eight bytes
    LONG_LONG = 2
    DOUBLE = 3
    TEXT = 4  # an address; answered by DONE with the length, and the bytes


def formatted(
    format: bytes,
    pointer_size: int,
    argument: Callable[[Request], bytes],
    text_at: Callable[[int], bytes],
) -> bytes:
    def integer(size: int, is_signed: bool) -> int:
        bits = argument(Request.LONG_LONG if size == 8 else Request.INT)
        return int.from_bytes(bits[:size], "little", signed=is_signed)

    def converted(match: re.Match[bytes]) -> bytes:
        options, length, letter = match.groups()
        options = re.sub(rb"\*", lambda _: b"%d" % integer(4, True), options)
        # A negative precision is none.
        options = re.sub(rb"\.-\d+", b"", options)
        sizes = {b"hh": 1, b"h": 2, b"": 4, b"ll": 8, b"j": 8}
        value: object
        match letter.decode("latin-1"):
            case "%":
                return b"%"
            case "d" | "i" | "o" | "u" | "x" | "X":
                size = sizes.get(length, pointer_size)
                value = ctypes.c_longlong(integer(size, letter in b"di"))
                letter = b"ll" + letter
            case "a" | "A" | "e" | "E" | "f" | "F" | "g" | "G":
                value = ctypes.c_double(*struct.unpack("<d", argument(Request.DOUBLE)))
            case "c" if not length:
                value = integer(4, True)
            case "p":
                value = ctypes.c_void_p(integer(pointer_size, False))
            case "s" if not length:
                value = text_at(integer(pointer_size, False))
            case _:
                unknown = match[0].decode(errors="replace")
                raise error(f"under qemu, `printf` has no conversion `{unknown}`")
        return _on_host(b"%" + options + letter, value)

    return _CONVERSION.sub(converted, format)


def _on_host(conversion: bytes, value: object) -> bytes:
    size = LIBC.snprintf(None, ctypes.c_size_t(0), conversion, value) + 1
    text = ctypes.create_string_buffer(size)
    LIBC.snprintf(text, ctypes.c_size_t(size), conversion, value)
    return text.raw[:-1]
