"""Turns what LLVM prints as it fails into a message of a line or two."""

from __future__ import annotations

import re

from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error

_LONGEST_LINE = 240

# The first that matches wins.
_MESSAGES = tuple(
    (re.compile(pattern, re.MULTILINE), wording)
    for pattern, wording in (
        (r"^'(.*)' is not a recognized processor", r"LLVM knows no CPU `\1` here"),
        (r"^'[+-]?(.*)' is not a recognized feature", r"LLVM knows no feature `\1` here"),
        (r"Cannot select: intrinsic %(\S+)", r"no instruction for `\1` with these types and features"),
        (r"Cannot select: (?:(?:0x|t)\w+: )?(\S+) = ([\w:]+)", r"no instruction for `\2` of \1 with these features"),
        (r"<inline asm>:\d+:\d+: (?!warning|note)(?:error: )?(.*)\n\s*(.*)", r"\1 in `\2`"),
        (r"^LLVM ERROR: (.*)", r"\1"),
        (r"\berror: (?:<unknown>:0:0: )?(.*)", r"\1"),
        (r"Assertion [`'](?:.*&&\s*|!)\"(.*)\"\)*' failed", r"LLVM gave up: \1"),
        (r"Assertion [`'](.*)' failed", r"LLVM gave up: it expects `\1`"),
        (r"^(.+)\nUNREACHABLE executed", r"LLVM gave up: \1"),
    )
)  # fmt: skip

# LLVM carries on after these, with code that is not what was asked for.
_SURVIVED_FAULT = re.compile(r"is not a recognized (processor|feature)|\berror: ")
_NEEDS_ELEMENT_TYPE = (
    "the intrinsic must be told what its pointer points to; use `llvm.call_intrinsic`,"
    " with a type such as `!llvm.ptr {llvm.elementtype = i32}`"
)


class BackendFailure(Error):
    """LLVM could not compile the IR. `message` is its complaint, in a line or two."""

    def __init__(self, message: str) -> None:
        super().__init__(Diagnostic(message))
        self.message = message
        self.args = (message,)

    @property
    def lacks_a_symbol(self) -> bool:
        return self.message.startswith("use of undefined value '@")

    def position_of(self, symbol: str) -> int | None:
        """Where the message first mentions the symbol, as LLVM IR spells it."""
        found = re.search(rf"{re.escape(symbol)}(?![-\w$.])", self.message)
        return found.start() if found else None


def reports_fault(printed: str) -> bool:
    return _SURVIVED_FAULT.search(printed) is not None


def failure_from_output(printed: str) -> BackendFailure:
    """The failure of an LLVM that printed this."""
    for pattern, wording in _MESSAGES:
        if match := pattern.search(printed):
            return BackendFailure(_one_line(match.expand(wording)))
    return BackendFailure("LLVM crashed on this code without saying why")


def failure_from_exception(exception: RuntimeError) -> BackendFailure:
    """The failure of LLVM's parser or verifier: a complaint, then the IR that it is about."""
    text = re.sub(r"^LLVM IR parsing error\n.*?error: ", "", str(exception))
    if "requires elementtype attribute" in text:
        return BackendFailure(_NEEDS_ELEMENT_TYPE)
    return BackendFailure("\n".join(map(_one_line, text.strip().split("\n")[:2])))


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "..."
