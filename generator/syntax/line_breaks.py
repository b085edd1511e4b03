"""Text with places where it may break, and the choice among them. It knows no `.ods`."""

from __future__ import annotations

from typing import NamedTuple

COLUMNS = 100
STEP = 2
SPACE = " "


class Break(NamedTuple):
    """A new line, or `flat` where the enclosing group fits on one."""

    flat: str | None
    blank: bool = False


LINE = Break(" ")
TIGHT_LINE = Break("")
NEW_LINE = Break(None)
BLANK_LINE = Break(None, blank=True)


class Comment(NamedTuple):
    """Ends its line. One that does not trail other text also starts it."""

    text: str
    trails: bool = False
    blank_before: bool = False
    blank_after: bool = False


class _Box(NamedTuple):
    parts: Doc
    flat: str | None
    """Its text on one line, where it can be one and is no wider than a line."""
    lead: int
    """Its width up to the first place where it may break."""
    may_break: bool
    is_group: bool = False
    indent: int | None = 0
    """None lines it up with the column where it starts."""
    last_column: int = 0
    fallback: Doc | None = None
    """Stands for `parts` where the box starts to the right of `last_column`."""


Part = str | Break | Comment | _Box
Doc = list[Part]


def group(parts: Doc, indent: int | None = 0) -> Doc:
    """On one line if that fits; otherwise each of its own breaks is taken."""
    return _boxed(parts, True, indent)


def indented(parts: Doc) -> Doc:
    return _boxed(parts, False, STEP)


def aligned(parts: Doc) -> Doc:
    return _boxed(parts, False, None)


def by_column(last_column: int, near: Doc, far: Doc) -> Doc:
    """One of two layouts of the same text, by the column at which it starts."""
    return [_measured(near)._replace(last_column=last_column, fallback=far)]


def width(parts: Doc) -> int:
    """The width on one line, or more than a line's where it cannot be on one."""
    flat = _measured(parts).flat
    return COLUMNS + 1 if flat is None else len(flat)


def unbroken(parts: Doc, widest: int) -> Doc | None:
    """The same text with no breaks, if it is short enough."""
    before, inside, after = _without_outer_comments(parts)
    flat = _measured(inside).flat
    return None if flat is None or len(flat) > widest else [*before, flat, *after]


def _without_outer_comments(parts: Doc) -> tuple[Doc, Doc, Doc]:
    # A comment above or behind some text is no reason to break that text.
    first, end = 0, len(parts)
    while first < end and type(part := parts[first]) is Comment and not part.trails:
        first += 1
    if first < end and type(part := parts[-1]) is Comment and part.trails:
        end -= 1
    return parts[:first], parts[first:end], parts[end:]


def _boxed(parts: Doc, is_group: bool, indent: int | None) -> Doc:
    before, inside, after = _without_outer_comments(parts)
    return [*before, _measured(inside, is_group, indent), *after]


def _measured(parts: Doc, is_group: bool = False, indent: int | None = 0) -> _Box:
    flat: str | None = ""
    lead, may_break = 0, False
    for part in parts:
        text: str | None
        if isinstance(part, str):
            text = part
            lead += 0 if may_break else len(part)
        elif isinstance(part, _Box):
            text = part.flat
            lead += 0 if may_break else part.lead
            may_break |= part.may_break
        else:
            text = part.flat if isinstance(part, Break) else None
            may_break = True
        if flat is None or text is None or len(flat) + len(text) > COLUMNS:
            flat = None
        else:
            flat += text
    return _Box(parts, flat, lead, may_break, is_group, indent)


def render(doc: Doc) -> str:
    page = _Page()
    pending = [(0, part) for part in reversed(doc)]
    while pending:
        indent, part = pending.pop()
        if isinstance(part, str):
            page.write(part)
        elif isinstance(part, Break):
            page.end_line(indent, part.blank)
        elif isinstance(part, Comment):
            page.comment(part, indent)
        elif (flat := _on_one_line(part, page, pending)) is not None:
            page.write(flat)
        else:
            parts = part.parts
            if part.fallback is not None and page.column > part.last_column:
                parts = part.fallback
            indent = page.column if part.indent is None else indent + part.indent
            pending += [(indent, inner) for inner in reversed(parts)]
    return page.text()


def _on_one_line(box: _Box, page: _Page, pending: list[tuple[int, Part]]) -> str | None:
    """A group's text, if it fits along with what must follow it on the same line."""
    if not box.is_group or box.flat is None:
        return None
    if page.line_ended and box.may_break and not box.lead:
        return None
    room = COLUMNS - page.column - len(box.flat)
    for _, part in reversed(pending):
        if room < 0 or isinstance(part, Break | Comment):
            break
        room -= len(part) if isinstance(part, str) else part.lead
        if isinstance(part, _Box) and part.may_break:
            break
    return box.flat if room >= 0 else None


class _Page:
    """Starts a line only when there is text for it, so breaks that meet are one."""

    def __init__(self) -> None:
        self.column = 0
        self.line_ended = True
        self._blank = False
        self._pieces: list[str] = []

    def write(self, text: str) -> None:
        if self.line_ended:
            if text == SPACE:
                return
            if self._pieces:
                self._trim()
                self._pieces.append("\n\n" if self._blank else "\n")
            self._pieces.append(SPACE * self.column)
            self.line_ended = self._blank = False
        self._pieces.append(text)
        self.column += len(text)

    def end_line(self, indent: int, blank: bool = False) -> None:
        self.column = indent
        self.line_ended = True
        self._blank |= blank

    def comment(self, comment: Comment, indent: int) -> None:
        if comment.trails:
            self.write(SPACE + comment.text)
            self.end_line(indent + STEP)
            return
        indent = self.column if self.line_ended else indent + STEP
        self.end_line(indent, comment.blank_before)
        self.write(comment.text)
        self.end_line(indent, comment.blank_after)

    def text(self) -> str:
        return "".join(self._pieces) + "\n" if self._pieces else ""

    def _trim(self) -> None:
        if self._pieces[-1] == SPACE:
            self._pieces.pop()
