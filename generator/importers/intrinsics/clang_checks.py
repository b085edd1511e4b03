"""The constants that clang accepts for a builtin. No table has them, so libclang is asked."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from odsgen.generator.importers.intrinsics.hints import Values
from odsgen.generator.importers.intrinsics.records import Intrinsic
from odsgen.generator.runtime.support.diagnostics import error

_SMALL = range(17)
_TRIED = (*_SMALL, 127, -100, 1 << 20)
# While one constant varies the others must pass, for clang stops at the first fault.
_OTHERS = (4, 0, 1)
_PRELUDE = "struct Any { template <class T> operator T(); } any; void f() {"
_FILE = b"constants.cpp"
_LOCATED = 1


def accepted_constants(
    library: Path, options: Sequence[str], intrinsics: Sequence[Intrinsic]
) -> dict[str, dict[int, Values]]:
    """By intrinsic and parameter, where clang limits the constant."""
    questions = [
        (intrinsic, at, other, value)
        for intrinsic in intrinsics
        for at in intrinsic.immediates
        for other in _OTHERS[: 1 if len(intrinsic.immediates) == 1 else None]
        for value in _TRIED
    ]
    if not questions:
        return {}
    source = "\n".join([_PRELUDE, *(_call(*question) for question in questions), "}"])
    faults = _faults(library, options, source)
    found: dict[str, dict[int, Values]] = {}
    for start in reversed(range(0, len(questions), len(_TRIED))):
        intrinsic, at, _, _ = questions[start]
        said = {v: faults.get(start + n + 2, "") for n, v in enumerate(_TRIED)}
        if values := _limit(said):
            found.setdefault(intrinsic.name, {})[at] = values
    return found


def as_values(numbers: Iterable[int]) -> Values:
    spans: list[range] = []
    for number in sorted(set(numbers)):
        start = spans.pop().start if spans and spans[-1].stop == number else number
        spans.append(range(start, number + 1))
    return tuple(spans)


def _call(intrinsic: Intrinsic, at: int, other: int, value: int) -> str:
    constants = dict.fromkeys(intrinsic.immediates, other) | {at: value}
    arguments = (str(constants.get(n, "any")) for n in range(len(intrinsic.params)))
    return f"{intrinsic.builtin}({', '.join(arguments)});"


def _limit(said: dict[int, str]) -> Values | None:
    passed = [value for value in _SMALL if not said[value]]
    if not passed or not any(said.values()):
        return None
    if any("multiple of" in fault for fault in said.values()):
        return None
    for fault in said.values():
        if ends := re.search(r"valid range \[(-?\d+), (-?\d+)\]", fault):
            return (range(int(ends[1]), int(ends[2]) + 1),)
    return as_values(passed) if len(passed) < len(_SMALL) else None


class _String(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("flags", ctypes.c_uint))


class _File(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("length", ctypes.c_ulong),
    )


def _faults(library: Path, given: Sequence[str], source: str) -> dict[int, str]:
    """The error on each line that has one."""
    try:
        clang = ctypes.CDLL(str(library))
    except OSError as fault:
        raise error(
            f"cannot load libclang: {fault}; install it"
            " (on Debian or Ubuntu: `apt install libclang-22-dev`)"
        ) from None
    for name in ("createIndex", "parseTranslationUnit", "getDiagnostic"):
        getattr(clang, f"clang_{name}").restype = ctypes.c_void_p
    clang.clang_formatDiagnostic.restype = _String
    clang.clang_getCString.restype = ctypes.c_char_p

    options = [*map(str.encode, given), b"-ferror-limit=0", b"-Wno-unused"]
    text = source.encode()
    index = ctypes.c_void_p(clang.clang_createIndex(0, 0))
    unit = ctypes.c_void_p(
        clang.clang_parseTranslationUnit(
            index,
            _FILE,
            (ctypes.c_char_p * len(options))(*options),
            len(options),
            ctypes.byref(_File(_FILE, text, len(text))),
            1,
            0,
        )
    )
    faults = {}
    for number in range(clang.clang_getNumDiagnostics(unit)):
        diagnostic = ctypes.c_void_p(clang.clang_getDiagnostic(unit, number))
        printed = clang.clang_formatDiagnostic(diagnostic, _LOCATED)
        line = clang.clang_getCString(printed).decode(errors="replace")
        if fault_at := re.match(r"[^:]*:(\d+): error: (.*)", line):
            faults[int(fault_at[1])] = fault_at[2]
        clang.clang_disposeString(printed)
    clang.clang_disposeTranslationUnit(unit)
    clang.clang_disposeIndex(index)
    return faults
