"""An editor: pygls's client, talking to `odsgen lsp` in a process of its own."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

_PATIENCE = 60
CARET = "‸"


def position(text, offset):
    """As the protocol counts: three kinds of line end, and UTF-16 units."""
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def offset(text, at):
    return next(o for o in range(len(text) + 1) if position(text, o) == at)


def excerpt(text, at):
    return text[offset(text, at.start) : offset(text, at.end)]


def edited(text, edit):
    start, end = offset(text, edit.range.start), offset(text, edit.range.end)
    return text[:start] + edit.new_text + text[end:]


class Editor:
    def __init__(self, *options, encodings=None, **process):
        self.texts = {}
        self.complaints = []
        self._versions = 0
        self._published = {}
        self._loop = asyncio.new_event_loop()
        self.client = client = LanguageClient("test", "1")

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self._published[params.uri] = params

        @client.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params):
            self.complaints.append(params.message)

        command = str(Path(sys.executable).with_name("odsgen"))
        self._wait(client.start_io(command, "lsp", *map(str, options), **process))
        general = types.GeneralClientCapabilities(position_encodings=encodings)
        params = types.InitializeParams(types.ClientCapabilities(general=general))
        self.capabilities = self._wait(client.initialize_async(params)).capabilities
        self.notify("initialized", types.InitializedParams())

    def _wait(self, work):
        return self._loop.run_until_complete(asyncio.wait_for(work, _PATIENCE))

    def notify(self, method, params):
        self.client.protocol.notify(method, params)

    def leave(self, politely=True):
        """The server's exit status, and what it wrote to standard error."""
        if politely:
            self._wait(self.client.shutdown_async(None))
        self.notify("exit", None)
        server = self.client._server
        messages = self._wait(server.stderr.read())
        self._wait(self.client.stop())
        self._loop.close()
        return server.returncode, messages.decode()

    def type(self, file, marked):
        """Opens or changes the file, a path or a URI. Gives the place of the caret."""
        uri, text = _uri(file), marked.replace(CARET, "")
        self._versions += 1
        if uri in self.texts:
            name = types.VersionedTextDocumentIdentifier(self._versions, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            params = types.DidChangeTextDocumentParams(name, [change])
            self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)
        else:
            item = types.TextDocumentItem(uri, "ods", self._versions, text)
            params = types.DidOpenTextDocumentParams(item)
            self.notify(types.TEXT_DOCUMENT_DID_OPEN, params)
        self.texts[uri] = text
        return _name(uri), position(text, max(marked.find(CARET), 0))

    def close(self, file):
        del self.texts[_uri(file)]
        params = types.DidCloseTextDocumentParams(_name(file))
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, params)

    def diagnostics(self, file, marked=None):
        """Of the text that is typed, or else the next that the server sends."""
        uri = _uri(file)
        self._published.pop(uri, None)
        if marked is not None:
            self.type(file, marked)

        async def arrival():
            while not (found := self._published.get(uri)) or (
                marked is not None and found.version != self._versions
            ):
                await asyncio.sleep(0.01)
            return list(found.diagnostics)

        return self._wait(arrival())

    def hover(self, file, marked):
        params = types.HoverParams(*self.type(file, marked))
        found = self._wait(self.client.text_document_hover_async(params))
        return found and found.contents.value

    def definition(self, file, marked):
        params = types.DefinitionParams(*self.type(file, marked))
        return self._wait(self.client.text_document_definition_async(params))

    def completions(self, file, marked):
        params = types.CompletionParams(*self.type(file, marked))
        found = self._wait(self.client.text_document_completion_async(params))
        return {item.label: item for item in found}

    def outline(self, file, text):
        params = types.DocumentSymbolParams(self.type(file, text)[0])
        return self._wait(self.client.text_document_document_symbol_async(params))

    def formatted(self, file, text):
        options = types.FormattingOptions(tab_size=8, insert_spaces=False)
        params = types.DocumentFormattingParams(self.type(file, text)[0], options)
        for edit in self._wait(self.client.text_document_formatting_async(params)):
            text = edited(text, edit)
        return text


def _uri(file):
    return file if isinstance(file, str) else file.as_uri()


def _name(file):
    return types.TextDocumentIdentifier(_uri(file))
