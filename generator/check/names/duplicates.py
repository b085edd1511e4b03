"""Names that must differ, in `.ods` and once they are spelled in Python."""

from __future__ import annotations

from collections.abc import Callable

from odsgen.generator.check.checker import Checker
from odsgen.generator.runtime.support.diagnostics import Note
from odsgen.generator.syntax import tree


def clash(name: str, other: str, spelled: str) -> str:
    if name == other:
        return f"`{name}` is defined twice"
    return f"`{name}` and `{other}` would both be `{spelled}` in Python"


class Distinct:
    def __init__(self, checker: Checker, spell: Callable[[str], str] = str) -> None:
        self._checker = checker
        self._spell = spell
        self._seen: dict[str, tree.Name] = {}

    def add(self, name: tree.Name, spelled: str | None = None) -> bool:
        """Reports a clash, and says whether the name was free."""
        spelled = spelled or self._spell(name.text)
        first = self._seen.setdefault(spelled, name)
        if first is name:
            return True
        message = clash(name.text, first.text, spelled)
        self._checker.report(message, name.span, Note("the other is here", first.span))
        return False
