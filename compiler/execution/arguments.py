"""Reads the values that `odsgen run` is given: JSON, or `@file.npy`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from reprlib import repr as brief
from typing import Any

import numpy as np

from odsgen.compiler.execution.scalars import Array, Scalar
from odsgen.compiler.execution.signature import Signature
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, error
from odsgen.generator.runtime.support.files import note_input


class _Number(Decimal):
    """Exact, so that it is rounded once, to its own type."""

    def __repr__(self) -> str:
        return f"{self:g}"


def parse_arguments(texts: Sequence[str], signature: Signature) -> list[Any]:
    """A number, nested lists or an array for each text, checked against its type."""
    # Whether a value suits its type does not depend on the size of a pointer.
    slots = signature.slots(pointer_size=8)
    if len(texts) != len(signature.arguments):
        message = signature.wrong_count(len(texts))
        raise error(f"{message}; give one `--arg` for each", signature.place)

    values, faults = [], []
    for position, (text, slot) in enumerate(zip(texts, slots, strict=False)):
        try:
            value = _read_array(text[1:]) if text.startswith("@") else _parse_json(text)
            if isinstance(slot, Scalar):
                value = value[()] if isinstance(value, np.ndarray) else value
                slot.encode(value)
            else:
                slot.store(value)
            values.append(value)
        except (TypeError, ValueError) as fault:
            message = signature.wrong_argument(position, fault)
            faults.append(Diagnostic(message, signature.place))
    if faults:
        raise Error(*faults)
    return values


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text, parse_float=_Number)
    except InvalidOperation:
        raise ValueError(
            f"{brief(text)} has an exponent that is out of range"
        ) from None
    except (json.JSONDecodeError, RecursionError):
        raise ValueError(
            f"{brief(text)} is not JSON; write a number, `true`, `false`, "
            "a list such as `[1, 2]`, or `@file.npy`"
        ) from None


def _read_array(path: str) -> Array:
    try:
        with open(path, "rb") as file:
            note_input(path, file)
            array: Array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as fault:
        raise ValueError(f"cannot read {path}: {fault.strerror}") from None
    except Exception:
        # NumPy evaluates the header, so a damaged one raises nearly anything.
        raise ValueError(f"{path} is not a .npy file of numbers") from None
    if array.dtype.kind not in "biufc":
        raise ValueError(f"{path} holds {array.dtype}, not numbers or booleans")
    return array
