"""The protocol's messages, each answered from the workspace."""

from __future__ import annotations

import asyncio
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from odsgen.cli.lsp.completion import choices
from odsgen.cli.lsp.hover import describe
from odsgen.cli.lsp.meanings import Cursor, place_of
from odsgen.cli.lsp.positions import Positions
from odsgen.cli.lsp.symbols import completion_kind, outline
from odsgen.cli.lsp.workspace import Document, Workspace
from odsgen.generator.emit.docs.markdown import paragraphs
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Source, Span
from odsgen.generator.syntax.layout import lay_out

_PAUSE_SECONDS = 0.15
_SPELL_SECONDS, _BREAK_SECONDS = 0.02, 0.002
# A doc means parsing its item, which is too slow for thousands of intrinsics.
_MOST_DOCUMENTED = 400

# Each finds the lines of its text, which must not be done anew for every diagnostic.
_positions = lru_cache(maxsize=16)(Positions)


class Server(LanguageServer):
    def __init__(self, include: Sequence[Path]) -> None:
        # With whole texts, no edit depends on how pygls counts lines.
        super().__init__("odsgen", version("odsgen"), types.TextDocumentSyncKind.Full)
        self.files = Workspace(include)
        self.was_shut_down = False
        self._published: dict[str, object] = {}
        self._checking: asyncio.Task[None] | None = None
        for method, handler in _HANDLERS.items():
            is_completion = method == types.TEXT_DOCUMENT_COMPLETION
            options = types.CompletionOptions(trigger_characters=list(".!#$"))
            self.feature(method, options if is_completion else None)(handler)

    def positions(self, source: Source) -> Positions:
        document = self.files.document_of(source)
        has_mark = document is not None and document.has_mark
        return _positions(source, self.workspace.position_codec, has_mark)

    def location(self, span: Span) -> types.Location:
        document = self.files.document_of(span.source)
        uri = document.uri if document else Path(span.source.name).resolve().as_uri()
        return types.Location(uri, self.positions(span.source).range(*span[1:]))

    def cursor(self, params: types.TextDocumentPositionParams) -> Cursor | None:
        if params.text_document.uri not in self.files.documents:
            return None
        analysis = self.files.analysis(params.text_document.uri)
        positions = self.positions(analysis.document.source)
        return Cursor(analysis, positions.offset(params.position))

    def check_soon(self, changed: Path | None = None) -> None:
        self.files.forget(changed)
        self.stop_checking()
        self._checking = asyncio.create_task(self._check())

    def stop_checking(self) -> None:
        if self._checking:
            self._checking.cancel()

    async def _check(self) -> None:
        """Once the typing pauses. Any change to the documents cancels it."""
        await asyncio.sleep(_PAUSE_SECONDS)
        found: dict[str, list[types.Diagnostic]] = {
            uri: [] for uri in (*self._published, *self.files.documents)
        }
        for document in self.files.documents.values():
            for diagnostic in await self._diagnostics(document):
                top = Span(document.source, 0, 0)
                place = diagnostic.place if isinstance(diagnostic.place, Span) else top
                location = self.location(place)
                each = self._converted(diagnostic, location.range)
                found.setdefault(location.uri, []).append(each)
        # The editor may take two spellings for one file, so the clearing goes first.
        for uri in sorted(found, key=lambda uri: bool(found[uri])):
            diagnostics = list({repr(each): each for each in found[uri]}.values())
            open_as = self.files.documents.get(uri)
            number = open_as.version if open_as else None
            if self._published.get(uri) != (diagnostics, number):
                self._published[uri] = diagnostics, number
                params = types.PublishDiagnosticsParams(uri, diagnostics, number)
                self.text_document_publish_diagnostics(params)

    async def _diagnostics(self, document: Document) -> Sequence[Diagnostic]:
        """Requests are answered in between, so that none waits for a long file."""
        try:
            analysis, due = self.files.analysis(document.uri), 0.0
            for _ in analysis.steps():
                if time.monotonic() > due:
                    await asyncio.sleep(_BREAK_SECONDS)
                    due = time.monotonic() + _SPELL_SECONDS
            return analysis.diagnostics
        except Exception as fault:
            # Else the last version's marks would stay, with nothing to say why.
            return [Diagnostic(f"internal error: {type(fault).__name__}: {fault}")]

    def _converted(self, diagnostic: Diagnostic, at: types.Range) -> types.Diagnostic:
        message, place, notes, severity = diagnostic
        lines = [f"{place}: {message}" if isinstance(place, str) else message]
        related = []
        for note in notes:
            if isinstance(note.place, Span):
                there = self.location(note.place)
                related.append(types.DiagnosticRelatedInformation(there, note.message))
            else:
                lines.append(f"note: {note.message}")
        return types.Diagnostic(
            range=at,
            message="\n".join(lines),
            severity=types.DiagnosticSeverity[severity.title()],
            source="odsgen",
            related_information=related or None,
        )


def _update(ls: Server, uri: str, text: str, number: int) -> None:
    # A buffer with no file yet is taken to lie in the current folder.
    path = Path(to_fs_path(uri) or f"{uri.rpartition(':')[2].replace('/', '_')}.ods")
    is_new = uri not in ls.files.documents
    document = ls.files.documents[uri] = Document(uri, path, text, number)
    ls.check_soon(None if is_new else document.path)


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    _update(ls, document.uri, document.text, document.version)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    for change in params.content_changes[-1:]:
        _update(ls, document.uri, change.text, document.version)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.files.documents.pop(params.text_document.uri, None)
    ls.check_soon()


def _saved(ls: Server, params: object) -> None:
    ls.check_soon()


def _shut_down(ls: Server, params: None) -> None:
    ls.was_shut_down = True
    ls.stop_checking()


def _hover(ls: Server, params: types.TextDocumentPositionParams) -> types.Hover | None:
    cursor = ls.cursor(params)
    if not cursor or not (found := cursor.meaning()):
        return None
    text = describe(cursor.env.checker, found[0])
    return types.Hover(_markdown(text), ls.location(found[1]).range)


def _definition(
    ls: Server, params: types.TextDocumentPositionParams
) -> types.Location | None:
    cursor = ls.cursor(params)
    found = cursor.meaning() if cursor else None
    place = place_of(found[0]) if found else None
    return ls.location(place) if place else None


def _completion(
    ls: Server, params: types.TextDocumentPositionParams
) -> list[types.CompletionItem]:
    if not (cursor := ls.cursor(params)):
        return []
    source, start, _ = cursor.word
    start = min(start + len(cursor.sigil), cursor.offset)
    typed = source.text[start : cursor.offset]
    replaced = ls.positions(source).range(start, cursor.offset)
    found = choices(cursor)
    items = []
    for choice in found:
        declared = choice.declared if len(found) <= _MOST_DOCUMENTED else None
        doc = declared and paragraphs(declared.item.doc)
        item = types.CompletionItem(
            label=choice.name[typed.replace('"', "").rfind(".") + 1 :],
            kind=completion_kind(choice.kind),
            detail=choice.kind if choice.declared else None,
            documentation=_markdown(doc) if doc else None,
            filter_text=choice.spelling if '"' in typed else choice.name,
            text_edit=types.TextEdit(replaced, choice.spelling),
        )
        items.append(item)
    return items


def _symbols(
    ls: Server, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol]:
    document = ls.files.documents.get(params.text_document.uri)
    if not document:
        return []
    return outline(document.stretches, ls.positions(document.source))


def _formatting(
    ls: Server, params: types.DocumentFormattingParams
) -> list[types.TextEdit]:
    """A text with a syntax error is left as it is."""
    document = ls.files.documents.get(params.text_document.uri)
    if not document:
        return []
    old = document.source.text
    try:
        new = lay_out(document.source)
    except Error:
        return []
    if new == old:
        return []
    # Only the middle is replaced, so that marks and folds around it stay.
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    replaced = ls.positions(document.source).range(head, len(old) - tail)
    text = new[head : len(new) - tail].replace("\n", document.line_end)
    return [types.TextEdit(replaced, text)]


def _shared(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


_HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.TEXT_DOCUMENT_DID_SAVE: _saved,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _saved,
    types.SHUTDOWN: _shut_down,
    types.TEXT_DOCUMENT_HOVER: _hover,
    types.TEXT_DOCUMENT_DEFINITION: _definition,
    types.TEXT_DOCUMENT_COMPLETION: _completion,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: _symbols,
    types.TEXT_DOCUMENT_FORMATTING: _formatting,
}


def serve(include: Sequence[Path]) -> bool:
    """Until the editor leaves. Whether it shut the server down first, as it should."""
    server = Server(include)
    # pygls closes its output at the end.
    with open(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(sys.stdin.buffer, output)
    return server.was_shut_down
