"""What the name under the cursor stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from odsgen.cli.lsp.stretches import Local, stretch_of
from odsgen.cli.lsp.workspace import Analysis
from odsgen.generator.check.checker import Broken
from odsgen.generator.check.expressions.calls import FUNCTION_NAMES
from odsgen.generator.check.sources import Declared, Namespace
from odsgen.generator.check.targets.features import architectures
from odsgen.generator.runtime.ops.requirements import feature_word
from odsgen.generator.runtime.support.diagnostics import Span
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.grammar import scan
from odsgen.generator.syntax.tokens import CLAUSE_KEYWORDS, CLOSERS, OPENERS, Token

_NAME = re.compile(r'[!#$]?[A-Za-z_]\w*(?:\.\w+|\."[\w.]*"?|\.(?!\.))*|[!#$]', re.ASCII)
_STEP = re.compile(r'"[^"]*"?|\w+')
_OP_FOLLOWS = ("ends", "wraps", "extend", "as")
BUILDING = ("lower", "means", "rewrite", "convert")


class Feature(NamedTuple):
    name: str
    entry: tree.Entry


class Function(NamedTuple):
    """One that the language itself has."""

    name: str


Meaning = Declared | Namespace | Local | tree.Case | Feature | Function


class Cursor:
    """A place in a document, and the dotted name that touches it."""

    def __init__(self, analysis: Analysis, offset: int) -> None:
        self.analysis = analysis
        self.env = analysis.env
        self.offset = offset
        source = analysis.document.source
        line = source.text.rfind("\n", 0, offset) + 1
        end = source.text.find("\n", offset) % (len(source.text) + 1)
        matches = _NAME.finditer(source.text, line, end)
        names = (Span(source, *match.span()) for match in matches)
        nothing = Span(source, offset, offset)
        self.word = next((n for n in names if n.start <= offset <= n.end), nothing)
        self.sigil = self.word.text[:1] if self.word.text[:1] in "!#$" else ""
        self.starts_line = not source.text[line : self.word.start].strip()
        tokens = scan(source, line, end)
        self.token = next((t for t in tokens if t.start < offset <= t.end), None)
        self.stretch = analysis.document.stretches.at(offset)

    @property
    def is_in_string(self) -> bool:
        """Not counting the quoted part of a name."""
        token = self.token
        return bool(token and token.text[0] == '"' and token.start < self.word.start)

    @property
    def is_in_text(self) -> bool:
        """Whether it is in a comment, or in a part of a string that names nothing."""
        if not self.token or not self.is_in_string:
            return self.token is not None and self.token.type in ("COMMENT", "DOC")
        before = self.token.text[: self.word.start - self.token.start]
        is_braced = before.rfind("{") > before.rfind("}")
        return not (self.sigil or is_braced or before.endswith("custom<"))

    @cached_property
    def before(self) -> list[Token]:
        """The item's tokens that end before the name."""
        tokens = self.stretch.tokens if self.stretch else ()
        return [token for token in tokens if token.end <= self.word.start]

    @property
    def previous(self) -> str:
        return self.before[-1].text if self.before else ""

    @cached_property
    def surroundings(self) -> tuple[str, str]:
        """The brackets that are open, and the keyword of the clause or of the item."""
        opened, keyword = "", self.before[0].text if self.before else ""
        for token, previous in zip(self.before[1:], self.before, strict=False):
            if token.type in OPENERS:
                opened += token.text
            elif token.type in CLOSERS:
                opened = opened[:-1]
            elif opened == "{" and token.text in CLAUSE_KEYWORDS:
                is_dotted = token.span.source.text.startswith(".", token.end)
                keyword = keyword if is_dotted or previous.text == "." else token.text
        return opened, keyword

    @cached_property
    def locals(self) -> dict[str, Local]:
        """An op that is made from a family has the family's names too."""
        found: dict[str, Local] = {}
        for local in (*(self.stretch.locals if self.stretch else ()), *self._family()):
            if not local.is_nested:
                found.setdefault(local.name, local)
            elif local.span.source is self.word.source:
                if local.span.start <= self.offset:
                    found[local.name] = local
        return found

    def _family(self) -> list[Local]:
        stretch = self.stretch
        if stretch and stretch.keyword == "op":
            after = stretch.span.source.text[stretch.name.span.end : stretch.span.end]
            named = re.match(r"\s*=\s*([\w.]+)", after)
            family = named and self.find(named[1])
            if family and family.keyword == "family":
                origin = stretch_of(family.item)
                return origin.locals if origin else []
        return []

    def find(self, text: str, table: str = "name") -> Declared | None:
        with suppress(Broken):
            return self.env.find(text, table)
        return None

    def module(self, name: str) -> Namespace | None:
        with suppress(Broken):
            return self.env.module(name)
        return None

    def features(self, architecture: str) -> dict[str, tree.Entry]:
        sources, known = self.env.checker.sources, architecture in architectures()
        namespace = known and sources.builtin(f"{architecture}_features")
        entries = namespace.items[0].item.entries if namespace else ()
        return {feature_word(entry.key.text): entry for entry in entries}

    def meaning(self) -> tuple[Meaning, Span] | None:
        """What it stands for, and the part of the text that does."""
        if own := self._being_defined():
            return own, own.item.name.span
        if self.is_in_text:
            return None
        source, start, end = self.word
        steps = list(_STEP.finditer(source.text, start, end))
        if not steps:
            return None
        here = next((s for s in steps if self.offset <= s.end()), steps[-1])
        # The shortest name that reaches the cursor: `arith` in `arith.addi`.
        for last in steps[steps.index(here) :]:
            text = source.text[steps[0].start() : last.end()].replace('"', "")
            if found := next(filter(None, self._meanings(text, last.end())), None):
                return found, Span(source, start, last.end())
        return None

    def _being_defined(self) -> Declared | None:
        item = self.stretch and self.stretch.item
        if not item or item.keyword == "extend":
            return None
        if not item.name.span.start <= self.offset <= item.name.span.end:
            return None
        file = self.env.file
        same = (d for d in file.namespace.items if d.file is file and d.item is item)
        return next(same, None)

    def _meanings(self, text: str, end: int) -> Iterator[Meaning | None]:
        """The likeliest first, in the order in which the checker tries them."""
        following = self.word.source.text[end : end + 1]
        opened, keyword = self.surroundings
        head, _, rest = text.partition(".")
        if self.sigil:
            table = "type" if self.sigil == "!" else "name"
            yield self.locals.get(text) if self.sigil == "$" else self.find(text, table)
            return
        if self.previous in ("use", "dialect") and len(self.before) == 1:
            yield self.module(text)
        if self.previous == ":" and keyword == "target":
            yield self.find(text, "target")
        if keyword == "pass":
            yield self.find(text, "pass") or self.module(text)
        is_built = following == "(" and keyword in BUILDING
        is_op = self.previous in _OP_FOLLOWS or is_built
        if is_op:
            yield self.find(text, "op")
        elif following != "(" and not (self.previous == ":" and self.find(text)):
            yield self.locals.get(text)
        if keyword != "requires":
            yield self.find(text)
        if following == "(" and text in FUNCTION_NAMES:
            yield Function(text)
        if rest and (entry := self.features(head).get(feature_word(rest))):
            if not (following == "(" and self.find(text, "op")):
                yield Feature(text, entry)
        yield self.find(text) or self.find(text, "op")
        yield self._case(text)
        if following == "." and not (keyword == "requires" and head in architectures()):
            yield self.module(text)
        if is_op or opened.endswith("("):
            yield self.env.checker.sources.op(text)

    def _case(self, text: str) -> tree.Case | None:
        owner, _, name = text.rpartition(".")
        if not owner and self.previous == "=":
            # The default of an attribute, as in `mode: Rounding = nearest`.
            line = self.word.source.text[self.before[0].start : self.word.start]
            kind = re.search(r":\s*([\w.]+)\s*=\s*$", line[-200:])
            owner = kind[1] if kind else ""
        enum = self.find(owner)
        cases = enum.item.cases if enum else ()
        return next((case for case in cases if case.name.text == name), None)


def place_of(meaning: Meaning) -> Span | None:
    match meaning:
        case Declared():
            return meaning.item.name.span
        case Namespace():
            source = meaning.files[0].source
            header = re.search(r"^dialect\s+(\w+)", source.text, re.MULTILINE)
            return Span(source, *header.span(1)) if header else Span(source, 0, 0)
        case Local():
            return meaning.span
        case tree.Case():
            return meaning.name.span
        case Feature():
            return meaning.entry.key.span
    return None
