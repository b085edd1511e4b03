"""Makes a template's text such that black would leave it alone.

A template writes each list with one item on a line, and a comma after the last. Black
accepts that, and also a line that fits, so a short list is joined into one. Only a line
that is still too long goes to black, which takes a millisecond for each that it writes.
"""

from __future__ import annotations

import re
import textwrap
from functools import lru_cache

from odsgen.generator.model.python import escape

_WIDTH = 88
_STEP = "    "
# Stands for a docstring's line breaks until the end, so that its text is never read as code.
_BREAK = "\0"
_STRING = r'"(?:\\.|[^"\\])*"'
_LONE_STRING = re.compile(rf"(\w+=|{_STRING}: )?{_STRING},")


def docstring(text: str) -> str:
    """Whatever the text holds, it stays text."""
    first, _, rest = text.strip().partition("\n")
    lines = [first, *textwrap.dedent(rest).split("\n"), ""] if rest else [first]
    body = _BREAK.join(escape(line.rstrip()) for line in lines)
    # Black would put a space after a last quote, even an escaped one.
    body = re.sub(r'^"|"(?="")', r'\\"', re.sub(r'"\Z', r"\\x22", body))
    return f'"""{body}"""'


def format_module(text: str, breaks_lines: bool = True) -> str:
    """Within brackets, the text's own indentation and empty lines do not count."""
    done: list[str] = []
    indent = ""
    # For each open bracket, its line and then its items, each without its indentation.
    lists: list[list[str]] = []
    for line in text.split("\n"):
        code = line.lstrip(" ")
        if not lists:
            indent = line[: len(line) - len(code)]
        if not code:
            done += [] if lists else [""]
            continue
        if code[-1] in "([{":
            lists.append([code])
            continue
        if code[0] in ")]}":
            opening, *items = lists.pop()
            code = _join(
                opening, items, code, indent + _STEP * len(lists), breaks_lines
            )
        if lists:
            lists[-1].append(code)
        elif _BREAK in code:
            lines = code.split(_BREAK)
            done += (each and indent + each for each in lines)
        elif breaks_lines and _is_for_black(code, indent):
            done.append(indent + _black_statement(code, indent))
        else:
            done.append(indent + code)
    return "\n".join(done)


def _join(
    opening: str, items: list[str], closing: str, indent: str, breaks_lines: bool
) -> str:
    is_one_tuple = len(items) == 1 and (opening == "(" or opening[-2:] in (" (", "=("))
    line = opening + " ".join(items)[: None if is_one_tuple else -1] + closing
    if not items or ("\n" not in line and len(indent + line) <= _WIDTH):
        return line
    inner = indent + _STEP
    if breaks_lines:
        around = "def f(" if opening.startswith("def ") else opening[-1]
        items = [
            (
                _black_item(item, inner, around, len(items) == 1)
                if _is_for_black(item, inner)
                else item
            )
            for item in items
        ]
    return f"\n{inner}".join([opening, *items]) + f"\n{indent}{closing}"


def _is_for_black(code: str, indent: str) -> bool:
    first, _, rest = code.partition("\n")
    # A letter outside ASCII may be two columns wide.
    may_be_long = len(indent) + len(first) * (1 if first.isascii() else 2) > _WIDTH
    return (
        may_be_long
        and not (rest and indent)
        and not code.startswith(("#", '"""', "from ", "import "))
        and not _LONE_STRING.fullmatch(code)
    )


def _black_statement(code: str, indent: str) -> str:
    """A decorator or a header is given something to stand before."""
    after = ["class X: ..."] if code[0] == "@" else [" pass"] * code.endswith(":")
    lines = _black("\n".join([code, *after]), indent)
    return f"\n{indent}".join(lines[: len(lines) - len(after)])


def _black_item(item: str, indent: str, opening: str, is_alone: bool) -> str:
    """Black sees it among brackets of the same kind, and with a neighbour if it has one."""
    head, other, tail = {
        "(": ("f(", "x=x,", ")"),
        "[": ("[", "x,", "]"),
        "{": ("{", "x: x,", "}"),
        "def f(": ("def f(", "x=x,", "): ..."),
    }[opening]
    outer = indent.removesuffix(_STEP)
    lines = _black(head + item + ("" if is_alone else other) + tail, outer)
    return f"\n{outer}".join(lines[1 : -1 if is_alone else -2]).lstrip(" ")


@lru_cache(maxsize=8192)
def _black(code: str, indent: str) -> list[str]:
    import black
    from black.mode import TargetVersion

    mode = black.Mode({TargetVersion.PY311}, max(_WIDTH - len(indent), 1))
    return black.format_str(code, mode=mode).rstrip("\n").split("\n")
