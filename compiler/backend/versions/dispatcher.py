"""LLVM IR for the function that takes a versioned function's name, and calls the best version.

Which registers carry a vector depends on the features. So the dispatcher passes vectors in
memory, to a thunk that has the version's features.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute

from odsgen.compiler.backend.llvm_ir.attributes import parameter
from odsgen.compiler.backend.llvm_ir.spelling import global_name, spell_type
from odsgen.compiler.backend.llvm_ir.writer import call_site_words, linkage_words
from odsgen.compiler.backend.versions.detection import CHOOSE, processor_attributes
from odsgen.compiler.target import Target
from odsgen.dialects.llvm.constants import members_of
from odsgen.generated import llvm

_CHOSEN = "@odsgen.version"
_NOT_YET = -1
CHOSEN_VERSION = f"{_CHOSEN} = internal global i32 {_NOT_YET}\n"


def versioned_name(name: str, target: Target) -> str:
    return name + "." + re.sub(r"[^\w.]", "_", target.name, flags=re.ASCII)


def vectors_in(type: Attribute) -> list[VectorType]:
    if isinstance(type, llvm.ArrayType | llvm.StructType):
        members = dict.fromkeys(members_of(type))
        return [vector for member in members for vector in vectors_in(member)]
    return [type] if isinstance(type, VectorType) else []


def write_dispatcher(function: Any, targets: Sequence[Target]) -> str:
    """With its thunks. The targets are numbered as CHOOSE numbers them."""
    writer = _Writer(function)
    thunks = (line for t in targets if writer.has_vectors for line in writer.thunk(t))
    return "\n".join([*thunks, *writer.dispatcher(targets), ""])


class _Writer:
    def __init__(self, function: Any) -> None:
        type = function.function_type
        self._function = function
        self._result = spell_type(type.result)
        self._returns = self._result != "void"
        self._typed_result = " ".join([*call_site_words(function), self._result])
        self._vectors = {
            n: spell_type(t) for n, t in enumerate(type.inputs) if vectors_in(t)
        }
        self.has_vectors = bool(self._vectors or vectors_in(type.result))
        arguments = [
            parameter(spell_type(t), function.arg_attrs, n, f"%a{n}")
            for n, t in enumerate(type.inputs)
        ]
        self._arguments = ", ".join(arguments)
        in_memory = [
            f"ptr %m{n}" if n in self._vectors else own
            for n, own in enumerate(arguments)
        ]
        self._thunk_arguments = ", ".join(in_memory + ["ptr %result"] * self._returns)

    def _symbol(self, target: Target, suffix: str = "") -> str:
        return global_name(versioned_name(self._function.sym_name, target) + suffix)

    def _thunk_head(self, target: Target) -> str:
        return f"void {self._symbol(target, '.in_memory')}({self._thunk_arguments})"

    def _call(self, target: Target, name: str) -> str:
        call = f"call {self._typed_result} {self._symbol(target)}({self._arguments})"
        return f"  {name} = {call}" if self._returns else f"  {call}"

    def thunk(self, target: Target) -> Iterator[str]:
        yield f"define internal {self._thunk_head(target)} {processor_attributes(target)} {{"
        for n, type in self._vectors.items():
            yield f"  %a{n} = load {type}, ptr %m{n}"
        yield self._call(target, "%value")
        if self._returns:
            yield f"  store {self._result} %value, ptr %result"
        yield "  ret void\n}"

    def dispatcher(self, targets: Sequence[Target]) -> Iterator[str]:
        result, symbol = self._result, global_name(self._function.sym_name)
        head = " ".join([*linkage_words(self._function), self._typed_result, symbol])
        yield f"define {head}({self._arguments}) {{"
        yield "entry:"
        if self.has_vectors and self._returns:
            yield f"  %result = alloca {result}"
        for n, type in self._vectors.items():
            yield f"  %m{n} = alloca {type}"
            yield f"  store {type} %a{n}, ptr %m{n}"
        # Threads that race here all store the same number.
        cases = " ".join(f"i32 {n}, label %version{n}" for n in range(1, len(targets)))
        yield f"  %known = load atomic i32, ptr {_CHOSEN} monotonic, align 4"
        yield f"  switch i32 %known, label %version0 [ i32 {_NOT_YET}, label %ask {cases} ]"
        yield "ask:"
        yield f"  %chosen = call i32 {CHOOSE}()"
        yield f"  store atomic i32 %chosen, ptr {_CHOSEN} monotonic, align 4"
        yield f"  switch i32 %chosen, label %version0 [ {cases} ]"
        for n, target in enumerate(targets):
            yield f"version{n}:"
            if not self.has_vectors:
                yield self._call(target, f"%value{n}")
            else:
                yield f"  call {self._thunk_head(target)}"
                if self._returns:
                    yield f"  %value{n} = load {result}, ptr %result"
            yield f"  ret {result} %value{n}" if self._returns else "  ret void"
        yield "}"
