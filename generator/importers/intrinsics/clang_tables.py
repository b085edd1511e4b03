"""Facts from clang's generated tables: each builtin's features, and SVE's and SME's types."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.importers.intrinsics.features import Alternatives, Features
from odsgen.generator.importers.intrinsics.hints import Values
from odsgen.generator.importers.intrinsics.llvm_types import Type, Types
from odsgen.generator.runtime.support.diagnostics import error

_GENERATED = re.compile(
    r"StrOffsets\{\d+ /\* (\w+) \*/, .*?\*/, .*?\*/, \d+(?: /\* (\S*) \*/)?\}"
)
_LISTED = re.compile(
    r'^(?:TARGET_)?BUILTIN\(\s*(\w+),\s*"[^"]*",\s*"[^"]*"(?:,\s*"([^"]*)")?\)', re.M
)
_ELEMENTS = {"Int": "i", "Float": "f", "BFloat": "bf", "MFloat": "i"}


class Use(NamedTuple):
    """One way in which clang calls an intrinsic."""

    needs: Alternatives
    types: Types = ()
    """Types of which the overload has one. Empty where that is not known."""
    ranges: tuple[Values | None, ...] = ()
    """For the builtin's constants, in order."""


def read_table(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text(encoding="utf-8")
    except OSError:
        raise error(
            f"cannot read {folder / name}; install clang's headers"
            " (on Debian or Ubuntu: `apt install libclang-22-dev`)"
        ) from None


@cache
def builtin_features(folder: Path, table: str) -> Mapping[str, Alternatives]:
    """By each builtin's name, which a generated table gives without its prefix."""
    pattern = _GENERATED if table.endswith(".inc") else _LISTED
    found = pattern.findall(read_table(folder, table))
    return {name: parse_guard(guard) for name, guard in found}


@cache
def parse_guard(text: str) -> Alternatives:
    """From clang's spelling, in which `,` is "and" and binds tighter than `|`."""
    tokens = re.findall(r"[(),|]|[^(),|\s]+", text)[::-1]

    def choices() -> set[Features]:
        done: set[Features] = set()
        current = {Features()}
        while tokens and (token := tokens.pop()) != ")":
            if token == "|":
                done, current = done | current, {Features()}
            elif token != ",":
                factor = choices() if token == "(" else {Features([token])}
                current = {one | other for one in current for other in factor}
        return done | current

    return Alternatives(choices())


@cache
def scalable_uses(folder: Path) -> Mapping[str, list[Use]]:
    """How the builtins of SVE and SME call each intrinsic, by its record's name."""
    flags = _numbers(read_table(folder, "arm_sve_typeflags.inc"))
    elements = {v: k[5:] for k, v in flags.items() if re.match(r"EltTy\w+\d", k)}
    uses = defaultdict(list)
    for unit in ("sve", "sme"):
        needs = builtin_features(folder, f"arm_{unit}_builtins.inc")
        ranges = dict(_constants(folder, unit))
        table = read_table(folder, f"arm_{unit}_builtin_cg.inc")
        for builtin, record, word in re.findall(r"MAP1\((\w+), (\w+), (\d+)", table):
            element = elements.get(int(word) & flags["EltTypeMask"])
            stored = (int(word) & flags["MemEltTypeMask"]) // flags["FirstMemEltType"]
            types = _scalable_types(element, stored) if element else ()
            uses[record].append(Use(needs[builtin], types, ranges.get(builtin, ())))
    return dict(uses)


def _numbers(text: str) -> dict[str, int]:
    return {name: int(value) for name, value in re.findall(r"(\w+) = (\d+)", text)}


def _scalable_types(element: str, stored: int) -> Types:
    """The vector of an element such as `Int16` as memory holds it, and its predicate."""
    kind = element.rstrip("0123456789")
    bits = int(element[len(kind) :])
    predicate = Type("i1", 128 // bits, True)
    if kind == "Bool":
        return (predicate,)
    elem = f"i{4 << stored}" if stored else f"{_ELEMENTS[kind]}{bits}"
    return (predicate.with_elem(elem), predicate)


def _constants(
    folder: Path, unit: str
) -> Iterator[tuple[str, tuple[Values | None, ...]]]:
    numbers = _numbers(read_table(folder, "arm_immcheck_types.inc"))
    kinds = {number: name.removeprefix("ImmCheck") for name, number in numbers.items()}
    table = read_table(folder, f"arm_{unit}_sema_rangechecks.inc")
    for builtin, body in re.findall(r"(?s)BI__builtin_s[vm]e_(\w+):(.*?)break", table):
        checks = re.findall(r"\((\d+), (\d+), (\d+)\)", body)
        in_order = sorted(tuple(map(int, check)) for check in checks)
        yield builtin, tuple(_range(kinds[kind], bits) for _, kind, bits in in_order)


def _range(kind: str, bits: int) -> Values | None:
    if ends := re.fullmatch(r"(\d+)_(\d+)", kind):
        return (range(int(ends[1]), int(ends[2]) + 1),)
    listed = {
        "ComplexRot90_270": (90, 270),
        "ComplexRotAll90": (0, 90, 180, 270),
        "2_4_Mul2": (2, 4),
    }
    if kind in listed:
        return tuple(range(value, value + 1) for value in listed[kind])
    lanes = 128 // max(bits, 1)
    span = {
        "Cvt": range(1, bits + 1),
        "Extract": range(16 * lanes),
        "LaneIndex": range(lanes),
        "LaneIndexCompRotate": range(lanes // 2),
        "LaneIndexDot": range(lanes // 4),
        "ShiftLeft": range(bits),
        "ShiftRight": range(1, bits + 1),
        "ShiftRightNarrow": range(1, bits // 2 + 1),
    }.get(kind)
    return (span,) if span and bits else None
