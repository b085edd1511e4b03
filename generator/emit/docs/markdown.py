"""Puts users' text into Markdown so that it reads as it was written.

Paragraphs, lists, code spans and closed code blocks keep their meaning. Nothing else
does: no text becomes HTML, a link, a heading or the end of a table's cell.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

_ITEM = r" *+(?:[-+]|\d+[.)]) ++"
_CODE_BLOCK = re.compile(
    r"^ *(?P<ticks>```+)(?P<language>[\w+-]*) *\n(?P<fenced>(?:.*\n)*?) *(?P=ticks)`* *$"
    # After a list's item, an indented paragraph goes on with the item.
    rf"|^{_ITEM}.*(?:\n+ +(?! |```).*)*"
    r"|(?<=\n\n)(?P<indented> {4}.*(?:\n+ {4}.*)*)",
    re.MULTILINE,
)
_CODE_OR_MARK = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
    r"|[`*\[\]<>|~$]|&(?=#?\w+;)|\\(?![\w ])|(?<![^\W_])_|_(?![^\W_])"
)
_BLOCK_MARK = re.compile(rf"^(?:{_ITEM})*? *(?=#|=+ *$|-[- ]*$)", re.MULTILINE)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


def _escaped(match: re.Match[str]) -> str:
    return match["code"] or _ENTITIES.get(match[0]) or f"\\{match[0]}"


def _prose(text: str) -> str:
    return _BLOCK_MARK.sub(r"\g<0>\\", _CODE_OR_MARK.sub(_escaped, text))


def paragraphs(text: str) -> str:
    text = _CONTROL.sub("?", text).expandtabs(4).strip()
    blocks, start = [], 0
    for found in _CODE_BLOCK.finditer(text):
        if (lines := found["fenced"] or found["indented"]) is not None:
            block = code_block(textwrap.dedent(lines), found["language"] or "")
            blocks += [_prose(text[start : found.start()]), block]
            start = found.end()
    return "".join([*blocks, _prose(text[start:])])


def line(text: str) -> str:
    return paragraphs(" ".join(text.split()))


def code(text: str) -> str:
    text = _CONTROL.sub("?", " ".join(text.split()))
    ticks = _longer_run(text, 1)
    space = " " if "`" in text else ""
    return text and f"{ticks}{space}{text}{space}{ticks}"


def code_block(text: str, language: str = "") -> str:
    ticks = _longer_run(text, 3)
    return f"{ticks}{language}\n{_CONTROL.sub('?', text).rstrip()}\n{ticks}"


def without_empty_columns(heads: list[str], rows: list[list[str]]) -> list[list[str]]:
    """A table's head and its rows, of cells that are Markdown already."""
    kept = [at for at in range(len(heads)) if any(row[at] for row in rows)]
    table = (heads, *rows) if kept else ()
    return [[re.sub(r"\\?\|", r"\\|", row[at]) for at in kept] for row in table]


def fact_list(**facts: Sequence[str]) -> str:
    """A list, with a line for each fact that has any items."""
    return "\n".join(
        f"- {title.replace('_', ' ').capitalize()}: {', '.join(map(code, items))}"
        for title, items in facts.items()
        if any(items)
    )


def _longer_run(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
