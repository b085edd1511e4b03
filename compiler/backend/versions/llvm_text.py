"""Takes our own LLVM IR apart, just far enough to rename and call its functions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from odsgen.compiler.backend.llvm_ir.spelling import SYMBOL, symbols_in

# Strings and comments come first, so that nothing in them is taken for a name.
_TOKEN = re.compile(rf'{SYMBOL.pattern}|"[^"]*"|;.*|(?<![\w%])[!#]\d+\b')
_BRACKET = re.compile(r'"[^"]*"|[][(){}<>,]')
_FUNCTION = re.compile(r"(?ms)^define .*?^\}$")
_LOCAL = r'%(?:"[^"]*"|[-\w$.]+)'
_LINKAGE = re.compile(
    r"\b(?:private|internal|available_externally|linkonce(?:_odr)?|weak(?:_odr)?|external"
    r"|dso_local|dso_preemptable|hidden|protected|default|dllexport) "
)


class Parameter(NamedTuple):
    type: str
    attributes: str


class Function(NamedTuple):
    linkage: str
    convention: str
    """The calling convention and the result's attributes, which a call repeats."""
    result: str
    symbol: str
    parameters: list[Parameter]
    declared: str
    """The parameter list as it is written."""
    attributes: str
    body: str


def split_module(text: str) -> tuple[list[str], list[Function]]:
    """The lines outside function definitions, and those definitions."""
    lines = [line for line in _FUNCTION.sub("", text).split("\n") if line.strip()]
    return lines, [_function(found) for found in _FUNCTION.findall(text)]


def symbol_in(line: str) -> str | None:
    """The first global that the line names."""
    return next(iter(symbols_in(line)), None)


def with_suffix(symbol: str, suffix: str) -> str:
    name = symbol[1:].strip('"') + "." + re.sub(r"[^\w.]", "_", suffix, flags=re.ASCII)
    return (
        f"@{name}" if re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII) else f'@"{name}"'
    )


def renamed(text: str, symbols: Mapping[str, str], callees: Mapping[str, str]) -> str:
    """`callees` change only where they are called, so their addresses stay."""

    def name(found: re.Match[str]) -> str:
        is_callee = text.startswith("(", found.end())
        return (callees if is_callee else symbols).get(found[0], found[0])

    return _TOKEN.sub(name, text)


def bare(text: str) -> str:
    """Without its strings and the names of globals, which may hold anything."""
    return _TOKEN.sub("", text)


def renumbered(text: str, position: int, count: int) -> str:
    """Keeps the metadata and attribute groups of one of `count` modules apart."""

    def number(found: re.Match[str]) -> str:
        token = found[0]
        is_numbered = token[0] in "!#"
        return (
            f"{token[0]}{int(token[1:]) * count + position}" if is_numbered else token
        )

    return _TOKEN.sub(number, text)


def _outermost(text: str) -> Iterator[tuple[int, str]]:
    """Each comma and closing bracket that no bracket is open around."""
    depth = 0
    for found in _BRACKET.finditer(text):
        depth += (found[0] in "([{<") - (found[0] in ")]}>")
        if depth == 0 and found[0] in ",)]}>":
            yield found.start(), found[0]


def _function(text: str) -> Function:
    head, _, body = text.partition("\n")
    symbol = symbol_in(head)
    assert symbol is not None
    before, _, after = head.removeprefix("define ").partition(f" {symbol}")
    close, _ = next(_outermost(after))
    declared = after[1:close]
    commas = [at for at, mark in _outermost(declared) if mark == ","]
    parts = zip([-1, *commas], [*commas, len(declared)], strict=True)
    parameters = [_parameter(declared[a + 1 : b].strip()) for a, b in parts if declared]
    type = re.search(r"[<\[{].*|\S+(?: addrspace\(\d+\))?$", before)
    assert type is not None
    words = before[: type.start()]
    attributes = after[close + 1 :].removesuffix("{").strip()
    linkage, convention = "".join(_LINKAGE.findall(words)), _LINKAGE.sub("", words)
    return Function(
        linkage, convention, type[0], symbol, parameters, declared, attributes, body
    )


def _parameter(text: str) -> Parameter:
    if text[0] in "<[{":
        end = next(_outermost(text))[0] + 1
    else:
        word = re.match(r"\S+(?: addrspace\(\d+\))?", text)
        end = word.end() if word else len(text)
    return Parameter(text[:end], re.sub(rf" {_LOCAL}$", "", text[end:]))
