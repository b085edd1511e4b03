"""Lets an emulated kernel use the host's libm, as no cross libc is installed.

The guest's stub packs its arguments into cells and sends them here. A function compiled
for the host, which can pass types that ctypes cannot, makes the real call.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.machine import host_machine
from odsgen.compiler.execution.floats import DOUBLE, EXTENDED, QUAD
from odsgen.compiler.execution.linking import EntryPoint, host_address, link
from odsgen.compiler.target import Target
from odsgen.compiler.target.machine_description import fact
from odsgen.compiler.target.target import host_target

# Cell 0 is the result, and the parameters follow. The guest's runtime sends them all.
CELL_SIZE = 16
CELLS_SIZE = 4 * CELL_SIZE

# F is the float that the name's suffix picks; a star marks an output, passed by pointer.
_MATH = {
    "F F": "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 "
    "expm1 fabs floor lgamma log log10 log1p log2 logb nearbyint rint round roundeven "
    "sin sinh sqrt tan tanh tgamma trunc",
    "F F F": "atan2 copysign fdim fmax fmaximum fmaximum_num fmin fminimum fminimum_num "
    "fmod hypot nextafter pow remainder",
    "F F F F": "fma",
    "F F i32": "ldexp scalbn",
    "F F *i32": "frexp",
    "F F *F": "modf",
    "void F *F *F": "sincos",
    "i32 F": "ilogb",
    "long F": "lrint lround",
    "i64 F": "llrint llround",
}
_MATH_TYPES = {name: types for types, names in _MATH.items() for name in names.split()}


class Forwarded(NamedTuple):
    """A function by its names in the guest and on the host, with its LLVM types."""

    name: str
    host_name: str
    result: str
    parameters: tuple[str, ...]


def forwarded(name: str, target: Target) -> Forwarded | None:
    """How to forward the guest's function, if the host has its like."""
    found = _math(name, target)
    if found is None:
        return None
    uses_f80 = EXTENDED.llvm in (found.result, *found.parameters)
    if uses_f80 and _long_double(host_target()) != EXTENDED.llvm:
        return None
    return found if host_address(found.host_name) else None


def _long_double(target: Target) -> str:
    formats = {"f80": EXTENDED, "f128": QUAD, "": DOUBLE}
    return formats[fact(target, "c_types", "long_double")].llvm


def _math(name: str, target: Target) -> Forwarded | None:
    floats = {"": "double", "f": "float", "l": _long_double(target), "f128": "fp128"}
    for suffix, float_type in floats.items():
        stem = name.removesuffix(suffix)
        if name.endswith(suffix) and stem in _MATH_TYPES:
            types = _MATH_TYPES[stem].replace("F", float_type)
            types = types.replace("long", f"i{target.get('pointer_bits')}")
            result, *parameters = types.split()
            host_name = stem + {"fp128": "f128", "double": ""}.get(float_type, suffix)
            return Forwarded(name, host_name, result, tuple(parameters))
    return None


def guest_stub(number: int, function: Forwarded, word: str) -> str:
    parameters, before, after = [], [], []
    for cell, type in enumerate(function.parameters, 1):
        before.append(_cell(cell))
        if type.startswith("*"):
            parameters.append(f"ptr %p{cell}")
            after.append(f"%v{cell} = load {type[1:]}, ptr %c{cell}")
            after.append(f"store {type[1:]} %v{cell}, ptr %p{cell}, align 1")
        else:
            parameters.append(f"{type} %p{cell}")
            before.append(f"store {type} %p{cell}, ptr %c{cell}")
    result = function.result
    if result == "void":
        after.append("ret void")
    else:
        after += [f"%result = load {result}, ptr %cells", f"ret {result} %result"]
    return _function(
        f"{_extended(result)} @{function.name}({', '.join(parameters)})",
        f"%cells = alloca [{CELLS_SIZE} x i8], align {CELL_SIZE}",
        *before,
        f"call void @odsgen.forward({word} {number}, ptr %cells)",
        *after,
    )


class HostFunctions:
    """Answers the calls of `guest_stub`s, by their numbers."""

    def __init__(self, functions: Sequence[Forwarded]) -> None:
        self._entries = []
        if functions:
            declarations = dict.fromkeys(map(_declaration, functions))
            ir = "".join([*declarations, *map(_host_thunk, functions)])
            self._code = link(codegen.object_code(ir, host_machine(), 0))
            addresses = (self._code.address(f"serve.{f.name}") for f in functions)
            self._entries = [EntryPoint(address) for address in addresses]

    def answer(self, number: int, cells: bytes) -> bytes:
        memory = ctypes.create_string_buffer(cells, CELLS_SIZE)
        self._entries[number](memory)
        return memory.raw


def _declaration(function: Forwarded) -> str:
    types = ("ptr" if type.startswith("*") else type for type in function.parameters)
    return f"declare {function.result} @{function.host_name}({', '.join(types)})\n"


def _host_thunk(function: Forwarded) -> str:
    lines, arguments = [], []
    for cell, type in enumerate(function.parameters, 1):
        lines.append(_cell(cell))
        if type.startswith("*"):
            arguments.append(f"ptr %c{cell}")
        else:
            lines.append(f"%v{cell} = load {type}, ptr %c{cell}, align 1")
            arguments.append(f"{type} %v{cell}")
    result = function.result
    call = f"call {result} @{function.host_name}({', '.join(arguments)}) nobuiltin"
    if result == "void":
        lines.append(call)
    else:
        lines += [f"%result = {call}", f"store {result} %result, ptr %cells, align 1"]
    return _function(f"void @serve.{function.name}(ptr %cells)", *lines, "ret void")


def _cell(cell: int) -> str:
    return f"%c{cell} = getelementptr i8, ptr %cells, i32 {cell * CELL_SIZE}"


def _extended(type: str) -> str:
    # C's `int`. Some ABIs have it sign-extended in its register, and the others ignore this.
    return "signext i32" if type == "i32" else type


def _function(heading: str, *lines: str) -> str:
    return "\n  ".join([f"define {heading} {{", *lines]) + "\n}\n"
