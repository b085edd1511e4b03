"""Breaks long lines of Python just as black would leave them.

Black needs a millisecond for a line, so it sees only what is not a plain call or list.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache

from odsgen.generator.model.python import escape

_WIDTH = 88
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_LEAD = (
    rf"(?:return |@|\w+(?:: [\w.]+)? = |\w+=|(?:{_STRING}|[\w.]+): |lambda[\w, ]*: )*"
)
_OPENING = re.compile(rf"{_LEAD}([\w.]*)([(\[{{])")
_UNBREAKABLE = re.compile(rf"(?:\w+=|\w+ = )?(?:{_STRING}|[\w.]+)")
_MARK = re.compile(rf"{_STRING}|\blambda[\w, ]*:| for |[][(){{}},]")


def _fits(line: str) -> bool:
    if line.isascii():
        return len(line) <= _WIDTH
    from black.strings import str_width

    return str_width(line) <= _WIDTH


def statement(code: str, depth: int = 0) -> str:
    """One statement, indented that many levels."""
    return _lay_out(code, depth, "")


@lru_cache(maxsize=8192)
def _lay_out(code: str, depth: int, within: str) -> str:
    """`within` is the bracket that the code is an item of, if it is one."""
    indent, end = "    " * depth, "," if within else ""
    line = indent + code + end
    if _fits(line) or (within and _UNBREAKABLE.fullmatch(code)):
        return line
    opening = _OPENING.match(code)
    items = opening and _fits(indent + opening[0]) and _items(code, opening)
    if not opening or not items:
        return _by_black(code, depth, within)
    body = f"{indent}    {', '.join(items)}"
    if not opening[1] or not _fits(body):
        body = "\n".join(_lay_out(item, depth + 1, opening[2]) for item in items)
    return f"{indent}{opening[0]}\n{body}\n{indent}{code[-1]}{end}"


def _items(code: str, opening: re.Match[str]) -> list[str] | None:
    """What stands between the commas, if this is one call or one collection."""
    items, start, depth = [], opening.end(), 0
    for mark in _MARK.finditer(code, start, len(code) - 1):
        text = mark[0]
        depth += (text in "([{") - (text in ")]}")
        if depth < 0 or (depth == 0 and text == " for "):
            return None
        if depth == 0 and text == ",":
            items.append(code[start : mark.start()])
            start = mark.end() + 1
    is_group = opening[2] == "(" and not opening[1] and not items
    is_index = opening[2] == "[" and opening[1]
    if depth or is_group or is_index or code[-1] not in ")]}":
        return None
    return [*items, code[start:-1]] if start < len(code) - 1 else items


def _by_black(code: str, depth: int, within: str) -> str:
    import black
    from black.mode import TargetVersion

    outer = depth - bool(within)
    mode = black.Mode({TargetVersion.PY311}, _WIDTH - 4 * outer)
    whole = {
        "": code,
        "(": f"f({code},x,)",
        "[": f"[{code},x,]",
        "{": f"{{{code},x:x,}}",
    }
    lines = black.format_str(whole[within], mode=mode).rstrip("\n").split("\n")
    return "\n".join(
        "    " * outer + line for line in (lines[1:-2] if within else lines)
    )


def function_head(name: str, parameters: Sequence[str], result: str, depth: int) -> str:
    indent = "    " * depth
    first, last, joined = (
        f"{indent}def {name}(",
        f") -> {result}:",
        ", ".join(parameters),
    )
    if not parameters or _fits(first + joined + last):
        return first + joined + last
    body = f"{indent}    {joined}"
    if len(parameters) == 1 or not _fits(body):
        body = "\n".join(f"{indent}    {parameter}," for parameter in parameters)
    if not all(map(_fits, [*body.split("\n"), indent + last])):
        code = f"def {name}({joined}) -> {result}:\n    pass"
        return _by_black(code, depth, "").rpartition("\n")[0]
    return f"{first}\n{body}\n{indent}{last}"


def class_head(name: str, base: str) -> str:
    line = f"class {name}({base}):"
    return line if _fits(line) else f"class {name}(\n    {base}\n):"


def docstring(text: str, depth: int) -> str:
    """Whatever the text holds, it stays text."""
    indent = "    " * depth
    first, _, rest = text.strip().partition("\n")
    lines = [first, *textwrap.dedent(rest).split("\n")] if rest else [first]
    body = "\n".join(escape(line.rstrip()) for line in lines)
    # Black would put a space after a last quote, even an escaped one.
    body = re.sub(r'^"|"(?="")', r'\\"', re.sub(r'"\Z', r"\\x22", body))
    if rest:
        head, *others = body.split("\n")
        body = "\n".join([head, *(line and indent + line for line in others), indent])
    return f'{indent}"""{body}"""'
