"""Finds its way through IR text that is kept without being parsed."""

from __future__ import annotations

import re
from hashlib import sha256

from odsgen.generator.runtime.attributes.attribute_printer import attribute_text
from odsgen.generator.runtime.attributes.verbatim import Alias, Verbatim
from odsgen.generator.runtime.support.diagnostics import Source, Span, error

STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
SPACE = r"(?:\s|//[^\n]*)+"
_BRACKET = re.compile(rf'{STRING}|->|[<>()\[\]{{}}"]')
_CLOSING = {"<": ">", "(": ")", "[": "]", "{": "}"}
_ALIAS = r"[#!][A-Za-z_$][\w$-]*(?![\w$.<-])"
_MENTION = re.compile(rf"{STRING}|{_ALIAS}")
_INSIGNIFICANT = re.compile(rf"{STRING}|{_ALIAS}|(?<=\w)({SPACE})(?=\w)|({SPACE})")
_SPACING = re.compile(rf"({STRING})|{SPACE}")
_LONGEST_KEY = 4096


def end_of_body(source: Source, start: int) -> int:
    """The offset after the `>` that matches the `<` at `start`."""
    waiting: list[str] = []
    for match in _BRACKET.finditer(source.text, start):
        if (found := match[0]) in _CLOSING:
            waiting.append(_CLOSING[found])
        elif len(found) == 1:
            if found != (wanted := waiting.pop()):
                message = f"unbalanced '{found}' character; expected '{wanted}'"
                raise error(message, Span(source, match.start(), match.end()))
            if not waiting:
                return match.end()
    raise error("this '<' is never closed", Span(source, start, start + 1))


def on_one_line(text: str) -> str:
    """Without comments, and with one space for each run of them."""
    return _SPACING.sub(lambda match: match[1] or " ", text)


class Aliases(dict[str, Alias]):
    """Those that the file has defined so far, by name."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}

    def named_in(self, text: str) -> list[Alias]:
        names = dict.fromkeys(_MENTION.findall(text))
        return [self[name] for name in names if name in self]

    def key(self, text: str) -> str:
        """Equal for two texts that differ only in spacing, or in the use of aliases."""

        def normal(match: re.Match[str]) -> str:
            if match.lastindex:
                return " " if match.lastindex == 1 else ""
            return self._key_of(match[0]) if match[0] in self else match[0]

        return _INSIGNIFICANT.sub(normal, text)

    def _key_of(self, name: str) -> str:
        if name not in self._keys:
            value = self[name].value
            is_kept = isinstance(value, Verbatim)
            key = value.data if is_kept else self.key(attribute_text(value))  # type: ignore[attr-defined]
            # Aliases of aliases may double in size at each step.
            is_long = len(key) > _LONGEST_KEY
            self._keys[name] = sha256(key.encode()).hexdigest() if is_long else key
        return self._keys[name]
