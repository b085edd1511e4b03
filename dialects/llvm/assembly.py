"""Checks the constraint string of inline assembly against its text, operands and results."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import Attribute, TypeAttribute

from odsgen.generator.runtime.expressions.functions import text as spelled
from odsgen.generator.runtime.support.diagnostics import plural
from odsgen.generator.runtime.types import type_functions as types

_COUNTED = "|".join(rf"@{length}\w{{{length}}}" for length in range(1, 10))
_CODE = rf"\{{[^{{}}]+\}}|\d++|\^\w\w|{_COUNTED}|[A-Za-z<>!? ]"
# LLVM reads a leading `!` as a label of `callbr`, and takes each flag once, `*` first.
_CONSTRAINT = re.compile(
    rf"(?!!)(?P<role>[=~]?)(?P<flags>\*?(?:&%?|%&?)?)(?P<codes>(?:{_CODE}|\|)+)",
    re.ASCII,
)
_REFERENCE = re.compile(
    r"\$(?:[$(|)]|(\d+)|\{(\d+)(?::\w+)?\}|\{:\w+\}|(?P<bad>.?))", re.DOTALL
)
# A code of several letters is one target's own, and may be memory too.
_MEMORY_CODES = tuple("moV<>QA^@")
_ADDRESSES = ("llvm.ptr", "memref")
_ORDER = {"=": 0, "": 1, "~": 2}
_ROLES = {"=": "an output", "": "an input", "~": "a clobber"}


class _Constraint(NamedTuple):
    role: str
    is_indirect: bool
    alternatives: list[list[str]]
    """The codes between each `|` and the next."""

    @property
    def takes_operand(self) -> bool:
        return not self.role or self.is_indirect

    @property
    def is_memory(self) -> bool:
        return all(
            any(code.startswith(_MEMORY_CODES) for code in part)
            for part in self.alternatives
        )


def _parse(text: str) -> list[_Constraint]:
    found: list[_Constraint] = []
    for word in text.split(",") if text else ():
        match = _CONSTRAINT.fullmatch(word)
        if word.startswith("+"):
            raise ValueError(
                f"LLVM has no `{word}`; write `={word[1:]}`, and tie an input to it by number"
            )
        if not match or (
            match["role"] == "~" and not re.fullmatch(r"~\{[^{}]+\}", word)
        ):
            raise ValueError(
                f"`{word}` is not a constraint, such as `=r`, `r`, `0` or `~{{memory}}`"
            )
        role, flags = match["role"], match["flags"]
        if "&" in flags and role != "=":
            raise ValueError(
                f"only an output can be clobbered early, and `{word}` is none"
            )
        if found and _ORDER[role] < _ORDER[found[-1].role]:
            raise ValueError(
                f"`{word}` is {_ROLES[role]} after {_ROLES[found[-1].role]};"
                " outputs come first, then inputs, then clobbers"
            )
        parts = [re.findall(_CODE, part) for part in match["codes"].split("|")]
        found.append(_Constraint(role, "*" in flags, parts))
    return found


def _check_ties(parsed: Sequence[_Constraint]) -> None:
    """A tie holds between the alternatives in one place. LLVM alone can judge its types."""
    tied: dict[tuple[int, int | None], int] = {}
    for number, each in enumerate(parsed):
        has_several = len(each.alternatives) > 1
        for at, part in enumerate(each.alternatives):
            for tie in (int(code[:9]) for code in part if code.isdigit()):
                if each.role:
                    raise ValueError("only an input can be tied to an output")
                if tie >= number or parsed[tie].role != "=":
                    raise ValueError(
                        f"an input is tied to output {tie}, and there is no such output"
                    )
                if has_several and len(parsed[tie].alternatives) <= max(at, 1):
                    raise ValueError(
                        f"an input has more alternatives than output {tie}"
                    )
                place = tie, at if has_several else None
                if has_several and tied.get(place) == number:
                    raise ValueError(f"an input is tied twice to output {tie}")
                if tied.setdefault(place, number) != number:
                    raise ValueError(f"two inputs are tied to output {tie}")


def _check(
    text: str,
    constraints: str,
    operands: Sequence[Attribute],
    results: Sequence[Attribute],
    pointees: Sequence[Attribute | None],
) -> None:
    parsed = [each for each in _parse(constraints) if each.role != "~"]
    results = [result for result in results if result.name != "llvm.void"]
    takers = [each for each in parsed if each.takes_operand]
    if len(takers) != len(operands):
        raise ValueError(
            f"its constraints have {plural(len(takers), 'input')}, but it has {plural(len(operands), 'operand')}"
        )
    outputs = [at for at, each in enumerate(parsed) if not each.takes_operand]
    values = [m for result in results for m in getattr(result, "members", [result])]
    is_struct = any(hasattr(result, "members") for result in results)
    if len(outputs) != len(values) or (is_struct and len(values) < 2):
        hint = "; several outputs are the members of one !llvm.struct" * (
            len(outputs) > 1 or is_struct
        )
        raise ValueError(
            f"its constraints have {plural(len(outputs), 'output')}, but it has {plural(len(values), 'result')}{hint}"
        )
    _check_ties(parsed)
    for each, type, pointee in zip(takers, operands, pointees, strict=True):
        _check_pointee(each, type, pointee)
    for match in _REFERENCE.finditer(text):
        if match["bad"] is not None:
            raise ValueError(
                f"`{match[0]}` names no operand; write `$$` for a dollar sign"
            )
        if (number := match[1] or match[2]) and int(number[:9]) >= len(parsed):
            raise ValueError(
                f"its text names `{match[0]}`, but its constraints have {plural(len(parsed), 'operand')}"
            )


def _check_pointee(
    each: _Constraint, type: Attribute, pointee: Attribute | None
) -> None:
    if pointee is not None and not isinstance(pointee, TypeAttribute):
        raise ValueError(f"an `elementtype` is a type, not {pointee}")
    if not each.is_indirect:
        if pointee is not None:
            raise ValueError(
                "only an operand whose constraint has `*` takes an `elementtype`"
            )
    elif type.name not in _ADDRESSES:
        raise ValueError(f"a constraint with `*` takes a pointer, not {type}")
    elif not (each.is_memory or pointee or type.name == "memref"):
        raise ValueError(
            "a register with `*` needs the type of what is pointed to;"
            " give it as in `operand_attrs = [{elementtype = i32}]`"
        )


def fault(
    text: str,
    constraints: str,
    operands: Sequence[Attribute],
    results: Sequence[Attribute],
    pointees: Sequence[Attribute | None],
) -> str:
    """What is wrong, or "" where nothing is."""
    try:
        _check(text, constraints, operands, results, pointees)
    except ValueError as found:
        return str(found)
    return ""


def fault_of(op: Any) -> str:
    given = _given_pointees(op)
    if len(given) > len(op.operands):
        return "`operand_attrs` has more dictionaries than it has operands"
    return fault(
        op.asm_string, op.constraints, op.operand_types, op.result_types, given
    )


def _given_pointees(op: Any) -> list[Attribute | None]:
    found = [each.data.get("elementtype") for each in op.operand_attrs or ()]
    # Stock MLIR takes the first dictionary of an op with no result to be the result's.
    if not op.results and len(found) == len(op.operands) + 1 and found[0] is None:
        return found[1:]
    return found + [None] * (len(op.operands) - len(found))


def pointees(op: Any) -> list[Attribute | None]:
    """The `elementtype` of each operand whose constraint has `*`, which LLVM needs."""
    takers = [each for each in _parse(op.constraints) if each.takes_operand]
    found = zip(takers, op.operand_types, _given_pointees(op), strict=True)
    byte = types.integer(8)
    return [
        given or getattr(type, "element_type", byte) if each.is_indirect else None
        for each, type, given in found
    ]


def spell_operands(op: Any) -> str:
    return ", ".join(
        spelled(operand.type)
        + (f" elementtype({spelled(type)}) " if type else " ")
        + spelled(operand)
        for operand, type in zip(op.operands, pointees(op), strict=True)
    )
