"""The definitions of the new file, each with the C++ that it had to leave behind."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from odsgen.generator.importers.tablegen.records import Record
from odsgen.generator.importers.tablegen.terms import Term, quoted, untranslated_code

_WIDTH = 88
_LONGEST_QUOTE = 160
_MOST_QUOTES = 3
ALL_CONSTRAINTS = "all the constraints in its signature"
# Names that an expression would read as keywords.
KEYWORDS = frozenset(["and", "else", "for", "if", "in", "let", "not", "or", "then"])


class Loss(NamedTuple):
    kind: str
    """What the summary counts it as."""
    text: str

    @property
    def matters(self) -> bool:
        """Helpers for C++ callers change nothing that IR or a pass can see."""
        return self.kind != "C++ helper"


class Item:
    def __init__(self, title: str, record: Record) -> None:
        self.title = title
        self.record = record
        self.doc = documentation(record)
        self.head = ""
        self.spare_heads: list[tuple[str, str]] = []
        """For when `check` refuses the head, each with what it gives up."""
        self.clauses: list[str] = []
        self.losses: list[Loss] = []

    def lose(self, kind: str, text: str) -> None:
        if Loss(kind, text) not in self.losses:
            self.losses.append(Loss(kind, text))

    def lose_conditions(self, term: Term, subject: str) -> None:
        if found := untranslated_code(term):
            more = f" and {len(found[_MOST_QUOTES:])} more" * (
                len(found) > _MOST_QUOTES
            )
            self.lose(
                "constraint", f"in {subject}, {quote(*found[:_MOST_QUOTES])}{more}"
            )

    def verify(self, condition: Term, message: str) -> None:
        text = " ".join(re.sub("[{}]", r"\g<0>\g<0>", message).split())
        self.clauses.append(f"verify {condition} else {quoted(text)}")

    def lose_helpers(self) -> None:
        fields = ("builders", "extraClassDeclaration", "extraClassDefinition")
        found = [name for name in fields if str(self.record[name] or "").strip()]
        if found:
            self.lose("C++ helper", ", ".join(found))

    def text(self) -> str:
        lines = [line for loss in self.losses for line in comment(loss.text)]
        if self.head:
            body = "".join(f"\n{clause}" for clause in self.clauses)
            lines += [*doc_lines(self.doc), self.head + (body and f" {{{body}\n}}")]
        return "\n".join(lines) + "\n"


def quote(*snippets: str) -> str:
    """Snippets of C++, short enough for a message."""
    short = (textwrap.shorten(text, 10**6) for text in snippets)
    return ", ".join(
        f"`{text[:_LONGEST_QUOTE]}{'...' * (len(text) > _LONGEST_QUOTE)}`"
        for text in short
    )


def comment(text: str) -> list[str]:
    return textwrap.wrap(
        f"Not imported: {text}",
        _WIDTH,
        initial_indent="// ",
        subsequent_indent="//   ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def documentation(record: Record) -> str:
    summary = sentence(record["summary"] or "")
    description = inspect.cleandoc(record["description"] or "").strip()
    return "\n\n".join(filter(None, [summary, description]))


def sentence(text: str) -> str:
    text = " ".join(text.split())
    return text if text.endswith((".", "?", "!")) or not text else f"{text}."


def doc_lines(text: str) -> list[str]:
    return [f"/// {line}".rstrip() for line in text.replace("\0", "").splitlines()]


def name_text(name: str) -> str:
    """An op's, a type's or an attribute's name, quoted if it must be."""
    is_plain = re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", name, re.ASCII)
    return name if is_plain else quoted(name)


def format_clause(format: str) -> str:
    words = re.findall(r"(?:`[^`]*`|[^\s`])+", format)
    lines = [""]
    for word in words:
        if lines[-1] and len(lines[-1]) + len(word) > _WIDTH - 14:
            lines.append("")
        lines[-1] += f"{word} "
    return "format " + " ".join(map(quoted, [*lines[:-1], lines[-1].rstrip()]))


def fresh(name: str, taken: Sequence[str] | set[str]) -> str:
    """That name, or the first free one with a number after it."""
    numbered = (f"{name}{number}" for number in range(2, len(taken) + 3))
    return next(found for found in (name, *numbered) if found not in taken)
