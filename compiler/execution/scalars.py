"""Numbers between Python and a kernel's memory."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from odsgen.compiler.execution import floats
from odsgen.compiler.execution.floats import FloatFormat

Array = NDArray[Any]


class Scalar(ABC):
    """A type of number. A value of the wrong kind is a TypeError; out of range, a ValueError."""

    name: str
    width: int
    size: int
    # The dtypes of the arrays that a kernel can use in place. Results get the first.
    storage: tuple[np.dtype[Any], ...]
    # The dtype that holds these numbers; not their storage, where NumPy lacks the type.
    dtype: np.dtype[Any]
    # The `struct` module's code for the type, if it has one.
    code: str | None

    @abstractmethod
    def encode(self, value: Any) -> bytes: ...

    @abstractmethod
    def decode(self, data: bytes) -> Any: ...

    @property
    def is_numpy_type(self) -> bool:
        return self.dtype == self.storage[0]

    def is_stored_as(self, dtype: np.dtype[Any]) -> bool:
        return dtype in self.storage

    def store(self, values: Array) -> Array:
        """The numbers of an array of any dtype, as a kernel holds them."""
        if self.is_numpy_type and values.dtype in self.storage:
            return values.view(self.dtype)
        data = b"".join(map(self.encode, values.ravel().tolist()))
        return np.frombuffer(data, self.storage[0]).reshape(values.shape)

    def load(self, stored: Array) -> Array:
        """A new array of the numbers that a kernel left in `stored`."""
        if self.is_numpy_type and self.dtype.kind != "b":
            return stored.copy()
        return self._each(self.decode, stored, self.dtype)

    def reported(self, stored: Array) -> Any:
        """The same as Python's numbers in nested lists, with every bit."""
        return self.load(stored).tolist()

    def _each(
        self, read: Callable[[bytes], Any], stored: Array, dtype: DTypeLike
    ) -> Array:
        data, size = stored.tobytes(), self.size
        values = [read(data[at : at + size]) for at in range(0, len(data), size)]
        return np.array(values, dtype).reshape(stored.shape)


class Integer(Scalar):
    def __init__(self, name: str, width: int, signed: bool, unsigned: bool) -> None:
        """A signless integer is both `signed` and `unsigned`: it takes either range."""
        self.name = name
        self.size = 1 << ((width - 1) // 8).bit_length()
        self.width = width
        self.lowest = -(1 << width - 1) if signed else 0
        self.highest = (1 << width - (not unsigned)) - 1
        self.is_boolean = width == 1 and signed and unsigned
        self.code = None
        kinds = "i" * signed + "u" * unsigned
        if self.size > 8:
            self.storage, self.dtype = (np.dtype(f"V{self.size}"),), np.dtype(object)
        elif self.is_boolean:
            self.storage, self.dtype = (np.dtype(bool),), np.dtype(bool)
        elif width == 8 * self.size:
            self.storage = tuple(np.dtype(f"{kind}{self.size}") for kind in kinds)
            self.dtype = self.storage[0]
            self.code = ("bhiq" if signed else "BHIQ")[self.size.bit_length() - 1]
        else:
            # LLVM takes the spare bits of an odd width to be zero, even if it is negative.
            self.storage = (np.dtype(f"u{self.size}"),)
            self.dtype = np.dtype(np.int64 if signed or width < 32 else object)

    def encode(self, value: Any) -> bytes:
        is_truth = isinstance(value, bool | np.bool_)
        if not (self.width == 1 if is_truth else isinstance(value, int | np.integer)):
            expected = "a boolean" if self.is_boolean else "an integer"
            raise TypeError(f"{brief(value)} is not {expected}")
        number = int(value)
        if not self.lowest <= number <= self.highest:
            raise ValueError(
                f"{brief(number)} is out of range for {self.name}, "
                f"which takes {self.lowest} to {self.highest}"
            )
        return (number & (1 << self.width) - 1).to_bytes(self.size, "little")

    def decode(self, data: bytes) -> int:
        bits = int.from_bytes(data, "little") & (1 << self.width) - 1
        if self.is_boolean:
            return bool(bits)
        negative = self.lowest < 0 and bits >> self.width - 1
        return bits - (1 << self.width) if negative else bits


class Float(Scalar):
    def __init__(self, name: str, format: FloatFormat, size: int) -> None:
        self.name = name
        self.size = size
        self.width = format.width
        self.format = format
        self.code = {"f16": "e", "f32": "f", "f64": "d"}.get(format.type.name)
        if self.code:
            self.dtype = np.dtype(self.code)
            self.storage = (self.dtype,)
        elif format == floats.BFLOAT:
            self.storage, self.dtype = (np.dtype(np.uint16),), np.dtype(np.float32)
        else:
            self.dtype = np.dtype(np.longdouble)
            host = np.finfo(np.longdouble).nmant, self.dtype.itemsize
            same = host == (format.layout.fraction_bits, size)
            self.storage = (self.dtype if same else np.dtype(f"V{size}"),)

    def is_stored_as(self, dtype: np.dtype[Any]) -> bool:
        is_own = self.width <= 64 and dtype == self.format.dtype
        return is_own or dtype in self.storage

    def store(self, values: Array) -> Array:
        is_float = values.dtype.char in "efd" or values.dtype.name == "bfloat16"
        if self.width <= 64 and is_float and values.dtype not in self.storage:
            with np.errstate(all="ignore"):
                rounded = values.astype(self.format.dtype)
                # Otherwise the slow way names the number that is out of range.
                if np.array_equal(np.isinf(rounded), np.isinf(values)):
                    return rounded.view(self.storage[0])
        return super().store(values)

    def load(self, stored: Array) -> Array:
        if self.width <= 64:
            return stored.view(self.format.dtype).astype(self.dtype)
        return super().load(stored)

    def encode(self, value: Any) -> bytes:
        if isinstance(value, np.integer):
            value = int(value)
        kinds = int | float | np.floating | Fraction | Decimal
        if isinstance(value, bool) or not isinstance(value, kinds):
            raise TypeError(f"{brief(value)} is not a number")
        try:
            return self.format.to_bits(value).to_bytes(self.size, "little")
        except OverflowError:
            message = f"{brief(value)} is out of range for {self.name}"
            raise ValueError(message) from None

    def decode(self, data: bytes) -> float | np.longdouble:
        return self.format.from_bits(int.from_bytes(data, "little"))

    def reported(self, stored: Array) -> Any:
        def shortest(data: bytes) -> Decimal | float:
            return self.format.shortest(int.from_bytes(data, "little"))

        if self.width > 64:
            return self._each(shortest, stored, object).tolist()
        return super().reported(stored)


class SmallFloat(Scalar):
    """Of 8, 6 or 4 bits, each in a byte of its own."""

    def __init__(self, name: str) -> None:
        import ml_dtypes

        self.name, self.width, self.size, self.code = name, int(name[1]), 1, None
        self._own = np.dtype(
            getattr(ml_dtypes, f"float{self.width}_{name[2:].lower()}")
        )
        self._largest = float(ml_dtypes.finfo(self._own).max)  # type: ignore[no-untyped-call]
        self.storage, self.dtype = (np.dtype(np.uint8), self._own), np.dtype(np.float32)

    def store(self, values: Array) -> Array:
        if values.dtype == self._own:
            return values.view(np.uint8)
        return super().store(values)

    def encode(self, value: Any) -> bytes:
        if type(value) is self._own.type:
            return bytes(value.tobytes())
        double = Float(self.name, floats.DOUBLE, 8).encode(value)
        number = np.frombuffer(double)
        with np.errstate(all="ignore"):
            rounded = number.astype(self._own)
        is_kept = np.array_equal(rounded.astype(float), number, equal_nan=True)
        if not is_kept and not (abs(number) <= self._largest and np.isfinite(rounded)):
            raise ValueError(f"{brief(value)} is out of range for {self.name}")
        return rounded.tobytes()

    def decode(self, data: bytes) -> float:
        return float(np.frombuffer(data, self._own)[0])


class Complex(Scalar):
    """Of floats of 16 to 64 bits. JSON has it as a list of its two parts."""

    def __init__(self, name: str, part: Float) -> None:
        self.name = name
        self.part = part
        self.size, self.width = 2 * part.size, 2 * part.width
        self.dtype = np.dtype(f"c{max(self.size, 8)}")
        self.storage = (self.dtype if self.size >= 8 else np.dtype(f"V{self.size}"),)
        self.code = None

    def encode(self, value: Any) -> bytes:
        if isinstance(value, complex | np.complexfloating):
            value = [value.real, value.imag]
        parts = value if isinstance(value, list) and len(value) == 2 else [value, 0]
        return b"".join(map(self.part.encode, parts))

    def decode(self, data: bytes) -> complex:
        halves = data[: self.part.size], data[self.part.size :]
        return complex(*map(self.part.decode, halves))

    def reported(self, stored: Array) -> Any:
        numbers = self.load(stored)
        return np.stack([numbers.real, numbers.imag], -1).tolist()


class Pointer(Integer):
    """An address. None is null."""

    def __init__(self, name: str, size: int) -> None:
        super().__init__(name, 8 * size, signed=False, unsigned=True)

    def encode(self, value: Any) -> bytes:
        return super().encode(0 if value is None else value)
