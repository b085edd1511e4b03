"""Checks the constraint string of inline assembly against its text, operands and results."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Attribute

from odsgen.generator.runtime import type_functions as types
from odsgen.generator.runtime import type_sets
from odsgen.generator.runtime.diagnostics import plural

_COUNTED = "|".join(rf"@{length}\w{{{length}}}" for length in range(1, 10))
_CODE = rf"\{{[^{{}}]+\}}|\d++|\^\w\w|{_COUNTED}|[A-Za-z<>!?]"
# LLVM reads a leading `!` as a label of `callbr`, and takes each flag once, `*` first.
_CONSTRAINT = re.compile(
    rf"(?!!)(?P<role>[=~]?)(?P<flags>\*?(?:&%?|%&?)?)(?P<codes>(?:{_CODE}|\|)+)",
    re.ASCII,
)
_REFERENCE = re.compile(
    r"\$(?:[$(|)]|(\d+)|\{(\d+)(?::\w+)?\}|\{:\w+\}|(?P<bad>.?))", re.DOTALL
)
_POINTER = re.compile(r"^ptr(?: addrspace\(\d+\))?")
_ORDER = {"=": 0, "": 1, "~": 2}
_ROLES = {"=": "an output", "": "an input", "~": "a clobber"}


class _Constraint(NamedTuple):
    role: str
    is_indirect: bool
    ties: list[int]
    alternatives: list[list[str]]
    """The codes between each `|` and the next."""

    @property
    def takes_operand(self) -> bool:
        return not self.role or self.is_indirect

    @property
    def is_register(self) -> bool:
        codes = (code for part in self.alternatives for code in part)
        return all(code == "r" or code.startswith("{") for code in codes)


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
        ties = [int(code[:9]) for part in parts for code in part if code.isdigit()]
        found.append(_Constraint(role, "*" in flags, list(dict.fromkeys(ties)), parts))
        if len(parts) > 1:
            _check_alternatives(word, parts, found)
    return found


def _check_alternatives(
    word: str, parts: Sequence[Sequence[str]], earlier: Sequence[_Constraint]
) -> None:
    """A tie holds between the alternatives in the same place."""
    for at, part in enumerate(parts):
        ties = [int(code[:9]) for code in part if code.isdigit()]
        if len(set(ties)) < len(ties):
            raise ValueError(f"`{word}` is tied twice to one output")
        for tie in ties:
            if tie < len(earlier) and len(earlier[tie].alternatives) <= max(at, 1):
                raise ValueError(f"`{word}` has more alternatives than output {tie}")


def _check(
    text: str,
    constraints: str,
    operands: Sequence[Attribute],
    results: Sequence[Attribute],
) -> None:
    parsed = [each for each in _parse(constraints) if each.role != "~"]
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
    untied = dict(zip(outputs, values, strict=True))
    if any(each.ties and each.role for each in parsed):
        raise ValueError("only an input can be tied to an output")
    for each, type in zip(takers, operands, strict=True):
        if each.is_indirect and type.name != "llvm.ptr":
            raise ValueError(f"a constraint with `*` takes a pointer, not {type}")
        if each.is_indirect and each.is_register:
            raise ValueError(
                "a register with `*` would need the type of what is pointed to;"
                " use `*m`, or pass the value itself"
            )
        for tie in each.ties:
            _check_tie(tie, type, untied, outputs)
    for match in _REFERENCE.finditer(text):
        if match["bad"] is not None:
            raise ValueError(
                f"`{match[0]}` names no operand; write `$$` for a dollar sign"
            )
        if (number := match[1] or match[2]) and int(number[:9]) >= len(parsed):
            raise ValueError(
                f"its text names `{match[0]}`, but its constraints have {plural(len(parsed), 'operand')}"
            )


def _check_tie(
    tie: int, type: Attribute, untied: dict[int, Attribute], outputs: Sequence[int]
) -> None:
    if tie not in outputs:
        raise ValueError(
            f"an input is tied to output {tie}, and there is no such output"
        )
    if tie not in untied:
        raise ValueError(f"two inputs are tied to output {tie}")
    output = untied.pop(tie)
    if (types.elem(type) in type_sets.Float) != (types.elem(output) in type_sets.Float):
        raise ValueError(f"an input of {type} cannot be tied to an output of {output}")


def fault(
    text: str,
    constraints: str,
    operands: Sequence[Attribute],
    results: Sequence[Attribute],
) -> str:
    """What is wrong, or "" where nothing is."""
    try:
        _check(text, constraints, operands, results)
    except ValueError as found:
        return str(found)
    return ""


def spell_operands(constraints: str, operands: Sequence[str]) -> str:
    """LLVM wants to be told what a memory operand points to."""
    takers = [each for each in _parse(constraints) if each.takes_operand]
    return ", ".join(
        _POINTER.sub(r"\g<0> elementtype(i8)", operand) if each.is_indirect else operand
        for each, operand in zip(takers, operands, strict=True)
    )
