"""Compiles calls of one intrinsic, remembers the answers, and reads the assembly."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.importers.intrinsics.features import Features
from odsgen.generator.importers.intrinsics.hints import Family, Mode, parse_types
from odsgen.generator.importers.intrinsics.llvm_types import Type, Types
from odsgen.generator.importers.intrinsics.records import Intrinsic

Probe = Callable[[Sequence[str], str, str, str], Sequence[str | None]]
"""From modules, a triple, a CPU and features: each one's assembly, or None if it fails."""

_INSTRUCTION = re.compile(r"(?m)^[ \t]+([A-Za-z@][^\n]*)")
_CALL = re.compile(r"(?:bl?|callq?|calll|jmp|tail|jal|brasl)\s+[A-Za-z_]\w{2,}")
_CALL_COST = 100


class Call(NamedTuple):
    types: Types
    constants: Mapping[int, int]


class Code(NamedTuple):
    lines: tuple[str, ...]
    mnemonics: tuple[str, ...]
    """Each once, without the moves that only pass arguments."""
    cost: int

    @staticmethod
    def of(lines: Sequence[str], family: Family) -> Code:
        words = dict.fromkeys(line.split()[0] for line in lines)
        mnemonics = tuple(w for w in words if not re.fullmatch(family.moves, w))
        calls = any(map(_CALL.match, lines))
        cost = max(len(mnemonics), 1) + calls * _CALL_COST
        return Code(tuple(lines), mnemonics, cost)

    def is_as_direct_as(self, reference: Code, family: Family) -> bool:
        """Whether it is still the instruction, and no expansion, call or detour."""
        if family.expands and self.cost > reference.cost:
            return False
        ours, theirs = (
            family.foreign and re.search(family.foreign, "\n".join(code.lines))
            for code in (self, reference)
        )
        return bool(theirs or not ours)


class Prober:
    def __init__(self, intrinsic: Intrinsic, probe: Probe, cache: Path | None) -> None:
        self.intrinsic = intrinsic
        self.family = intrinsic.family
        self._probe = probe
        self._path = cache and cache / f"{intrinsic.record}.json"
        self._answers: dict[str, list[str] | None] = {}
        if self._path:
            with suppress(OSError, ValueError, TypeError):
                self._answers = dict(json.loads(self._path.read_bytes()))
        self._saved = len(self._answers)

    def save(self) -> None:
        if self._path and len(self._answers) > self._saved:
            with suppress(OSError):
                staged = self._path.with_suffix(f".{os.getpid()}")
                staged.write_text(json.dumps(self._answers))
                staged.replace(self._path)

    def one(self, call: Call, mode: Mode, features: Features) -> Code | None:
        return self.each([call], mode, features)[0]

    def each(
        self, calls: Sequence[Call], mode: Mode, features: Features
    ) -> list[Code | None]:
        modules = [self._function(call, mode, 0) for call in calls]
        answers = self._ask(modules, mode, features)
        return [
            None if lines is None else Code.of(lines, self.family) for lines in answers
        ]

    def all_compile(
        self, calls: Sequence[Call], mode: Mode, features: Features
    ) -> bool:
        """In one module, which is several times cheaper than one each."""
        module = "".join(self._function(call, mode, n) for n, call in enumerate(calls))
        return self._ask([module], mode, features)[0] is not None

    def _ask(
        self, modules: Sequence[str], mode: Mode, features: Features
    ) -> list[list[str] | None]:
        machine = self.family.machine(mode, features)
        keys = [_digest(*machine, module) for module in modules]
        pairs = zip(keys, modules, strict=True)
        if new := {key: module for key, module in pairs if key not in self._answers}:
            compiled = self._probe(list(new.values()), *machine)
            for key, text in zip(new, compiled, strict=True):
                self._answers[key] = None if text is None else instructions(text)
        return [self._answers[key] for key in keys]

    def _function(self, call: Call, mode: Mode, number: int) -> str:
        signature = self.intrinsic.signature(call.types)
        assert signature is not None
        results, params = signature
        arguments, passed, lines = [], [], []
        for at, type in enumerate(params):
            value = _literal(type, call.constants.get(at), at)
            arguments.append(f"{type.llvm} {value}")
            if carrier := self.family.carriers.get(type.elem):
                passed.append(f"{parse_types(carrier[0])[0].llvm} %c{at}")
                lines.append(f"%a{at} = call {type.llvm} @{carrier[1]}({passed[-1]})")
            elif at not in call.constants:
                passed.append(arguments[-1])
        result = ", ".join(type.llvm for type in results) or "void"
        result = f"{{ {result} }}" if len(results) > 1 else result
        called = f"call {result} @llvm.{self.intrinsic.name}({', '.join(arguments)})"
        if results and (carrier := self.family.carriers.get(results[0].elem)):
            lines.append(f"%c = {called}")
            result = parse_types(carrier[0])[0].llvm
            called = f"call {result} @{carrier[2]}({results[0].llvm} %c)"
        lines += (
            [f"%r = {called}", f"ret {result} %r"] if results else [called, "ret void"]
        )
        head = f"define {result} @f{number}({', '.join(passed)}) nounwind"
        return "\n".join([f"{head} {mode.attributes} {{", *lines, "}\n"])


def _literal(type: Type, value: int | None, at: int) -> str:
    if value is None:
        return f"%a{at}"
    if type.is_integer:
        return f"splat ({type.elem} {value})" if type.lanes else str(value)
    return "zeroinitializer"


def instructions(assembly: str) -> list[str]:
    """Those of the first function."""
    first = re.split(r"func_end0|\.amdgpu_metadata", assembly)[0]
    return [" ".join(line.split()) for line in _INSTRUCTION.findall(first)]


def _digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=10).hexdigest()
