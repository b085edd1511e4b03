"""Reads the ops in a project's own `.mlir` files, one at a time."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal

from xdsl.utils.exceptions import ParseError, VerifyException

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import ModuleParser
from odsgen.generator.runtime.attributes.attribute_printer import AttributePrinter
from odsgen.generator.runtime.support.diagnostics import Error, Source

Outcome = Literal["generic", "same", "respelled", "directive", "refused"]

_MOST_OF_AN_OP = 10
_OP = re.compile(r'\s*(?:%[^=]*= *)?"?([\w$.-]+)')
_STARTS_ANEW = re.compile(r'\s*(%[^=]*=|[}^]|"?\w+\.[\w.]+|return\b|$)')
_ALIAS = re.compile(r"^([!#]\w+) *= *(.*[^,<(\[{\s]) *$", re.MULTILINE)


def samples(checkout: Path, ops: Collection[str]) -> dict[str, list[str]]:
    """Of each op, the first few that fill one line of a test that expects no error."""
    found: dict[str, dict[str, str]] = {}
    for file in sorted(checkout.rglob("*.mlir")):
        for chunk in file.read_text(errors="replace").split("// -----"):
            if "expected-error" not in chunk and "invalid" not in file.name:
                for op, text in _one_liners(re.sub(r"//.*", "", chunk), ops):
                    known = found.setdefault(op, {})
                    if len(known) < _MOST_OF_AN_OP:
                        known.setdefault(_tokens(text), text)
    return {op: list(known.values()) for op, known in found.items()}


def _one_liners(chunk: str, ops: Collection[str]) -> Iterator[tuple[str, str]]:
    aliases = dict(_ALIAS.findall(chunk))
    lines = [line for line in chunk.splitlines() if line.strip()]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        op = _OP.match(line)
        if op and op[1] in ops and _STARTS_ANEW.match(following):
            for _ in range(8):  # One alias may use another.
                line = re.sub(
                    r"[!#]\w+(?![\w.<])", lambda a: aliases.get(a[0], a[0]), line
                )
            is_closed = all(
                line.count(a) == line.count(b) for a, b in ("()", "[]", "{}")
            )
            if is_closed and not re.search(
                r"[!#][A-Za-z_]\w*(?![\w.<])|\^|\bloc\(", line
            ):
                yield op[1], line.strip()


def outcome(context: Context, text: str) -> tuple[Outcome, str]:
    """With the error, or what odsgen prints."""
    try:
        parser = ModuleParser(Source("test", text), context)
        op = parser.parse_operation()
        op.verify_local()  # type: ignore[attr-defined]
    except (Error, ParseError, VerifyException) as fault:
        message = getattr(fault, "msg", None) or str(fault)
        return ("directive" if "is not written yet" in message else "refused"), message
    if parser.pos < len(text):
        return "refused", f"it ends before `{text[parser.pos:]}`"
    if f'"{op.name}"' in text:
        return "generic", ""
    printer = AttributePrinter()
    printer.print_op(op)
    is_same = _tokens(printer.text()) == _tokens(text)
    return ("same" if is_same else "respelled"), printer.text()


def _tokens(text: str) -> str:
    """Sorted, and without what MLIR's printer changes too in a test that is typed by hand."""
    text = re.sub(r"^\s*%[^=]*=|%[\w$.#-]+|: *[if]64\b|[<>()]", "", text)
    text = re.sub(r"\d+\.\d*(e[-+]?\d+)?", lambda n: f"{float(n[0]):.5e}", text)
    return " ".join(sorted(re.findall(r"\w+|\S", text)))
