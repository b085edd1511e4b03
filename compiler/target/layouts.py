"""The sizes and alignments of types, as LLVM's layout strings and DLTI's specs give them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from xdsl.dialects import builtin
from xdsl.ir import Attribute

from odsgen.generated import llvm

ENDIANNESS = builtin.StringAttr("dlti.endianness")

# What holds where a string is silent.
_DEFAULT = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128"
_FLOATS = {16: builtin.f16, 32: builtin.f32, 64: builtin.f64, 80: builtin.f80, 128: builtin.f128}  # fmt: skip
_PART = re.compile(r"([pif])(\d{0,8})((?::\d{1,8})+)")


class Layout(NamedTuple):
    endianness: str | None
    types: dict[tuple[str, int], tuple[int, ...]]
    """By LLVM's letter, and a width or an address space. The numbers are DLTI's."""

    @classmethod
    def of_string(cls, text: str) -> Layout:
        types: dict[tuple[str, int], tuple[int, ...]] = {}
        for found in map(_PART.fullmatch, f"{_DEFAULT}-{text}".split("-")):
            if found:
                first, *rest = map(int, found[3][1:].split(":"))
                numbers: tuple[int, ...] = (first, [first, *rest][-1])
                if found[1] == "p":
                    abi, *rest = rest or [first]
                    numbers = (first, abi, *rest, *[abi, first][len(rest) :])
                types[found[1], int(found[2] or 0)] = numbers
        return cls("big" if "E" in text.split("-") else "little", types)

    @classmethod
    def of_spec(cls, spec: Any) -> Layout:
        endianness, types = None, {}
        for entry in spec.entries:
            if entry.key == ENDIANNESS:
                endianness = entry.value.data
            elif key := _key_of(entry.key):
                types[key] = tuple(entry.value.get_values())
        return cls(endianness, types)

    @property
    def is_default(self) -> bool:
        """Stock's importer writes this, less `f32`, for LLVM IR that states no layout."""
        default = Layout.of_string("")
        del default.types["f", 32]
        return self == default

    def entries(self) -> Iterator[tuple[Attribute, Attribute]]:
        for key, numbers in self.types.items():
            type = builtin.VectorType(builtin.i64, [len(numbers)])
            dense = builtin.DenseIntOrFPElementsAttr.from_list(type, numbers)
            yield _type_of(*key), dense

    def differences(self, real: Layout) -> Iterator[tuple[str, str, object, object]]:
        """What would put data elsewhere in memory: the subject, the fact and both values."""
        if self.endianness not in (None, real.endianness):
            yield "endianness", "the byte order", self.endianness, real.endianness
        for key, numbers in self.types.items():
            facts = ["size", "alignment"] if key[0] == "p" else ["alignment"]
            for fact, own, other in zip(facts, numbers, real._of(*key), strict=False):
                if own != other:
                    type = str(_type_of(*key))
                    yield type, f"the {fact} of {type}", own, other

    def _of(self, letter: str, number: int) -> tuple[int, ...]:
        """By LLVM's rules for a type that is not listed."""
        if found := self.types.get((letter, number)):
            return found
        if letter == "p":
            return self.types["p", 0]
        if letter == "f":
            return (1 << (number - 1).bit_length(),)
        widths = sorted(width for kind, width in self.types if kind == "i")
        return self.types["i", next((w for w in widths if w > number), widths[-1])]


def _key_of(type: Any) -> tuple[str, int] | None:
    if isinstance(type, builtin.IntegerType):
        return "i", type.bitwidth
    if type.name == "llvm.ptr":
        return "p", int("".join(filter(str.isdigit, str(type))) or 0)
    return next((("f", bits) for bits, float in _FLOATS.items() if float == type), None)


def _type_of(letter: str, number: int) -> Attribute:
    if letter == "p":
        return llvm.PtrType(number)
    is_float = letter == "f" and number in _FLOATS
    return _FLOATS[number] if is_float else builtin.IntegerType(number)
