"""The open documents, and what the checker makes of each within its project."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path

from odsgen.cli.lsp.positions import BYTE_ORDER_MARK
from odsgen.cli.lsp.stretches import Stretches
from odsgen.generator.check.driver import gather, start
from odsgen.generator.check.modules import (
    check_item,
    check_module,
    check_unused_families,
)
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.sources import BUILTIN_FOLDER, Declared, File
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Source
from odsgen.generator.runtime.support.files import read_source, text_source
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.settings import read_settings
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.parser import parse_file

_Parsed = tuple[tree.File, list[Diagnostic]]


class Document:
    """One version of a text, as the editor sent it."""

    def __init__(self, uri: str, path: Path, text: str, version: int) -> None:
        self.uri = uri
        self.path = path.resolve()
        self.version = version
        self.has_mark = text.startswith(BYTE_ORDER_MARK)
        self.line_end = "\r\n" if "\r\n" in text else "\n"
        # The parser names the character, and the rest of the file is still served.
        self.source = text_source(str(self.path), text.replace("\0", "\ufffd"))

    @cached_property
    def parsed(self) -> _Parsed:
        return parse_file(self.source)

    @cached_property
    def stretches(self) -> Stretches:
        return Stretches(self.parsed[0])


@lru_cache(maxsize=128)
def _parse_saved(name: str, text: str) -> _Parsed:
    return parse_file(Source(name, text))


class Analysis:
    """A document with the files around it. It checks only what it is asked about."""

    def __init__(self, workspace: Workspace, document: Document) -> None:
        self.document = document
        sources, include = _project_of(document.path)
        self.include = (*workspace.include, *include)
        paths = [document.path, *sources]
        self.checker = start(paths, self.include, partial(workspace.parse, document))
        namespaces = self.checker.sources.namespaces.values()
        files = (file for namespace in namespaces for file in namespace.files)
        self.file: File = next(f for f in files if f.source is document.source)
        self.env = Env(self.checker, self.file)

    @cached_property
    def _own(self) -> list[Declared]:
        namespace = self.file.namespace
        # A built-in dialect may have thousands of ops in its other files.
        is_large = namespace.home.is_builtin
        return [d for d in namespace.items if d.file is self.file or not is_large]

    def steps(self) -> Iterator[None]:
        """Does most of the work of `diagnostics`, an item at a time."""
        for declared in self._own:
            if declared.keyword != "family":
                with room_to_recurse():
                    check_item(self.checker, declared)
                yield

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        namespace, own = self.file.namespace, self._own
        with room_to_recurse():
            modules = [check_module(self.checker, namespace, own)] if own else []
            check_unused_families(self.checker, namespace)
            return gather(self.checker, modules).warnings


def _project_of(path: Path) -> tuple[Sequence[Path], Sequence[Path]]:
    """The sources and the include folders of the project whose source it is."""
    for folder in () if path.is_relative_to(BUILTIN_FOLDER) else path.parents:
        if (file := folder / "pyproject.toml").is_file():
            with suppress(Error):
                settings = read_settings(file)
                sources = map(Path.resolve, settings.sources)
                is_source = any(map(path.is_relative_to, sources))
                return settings.sources if is_source else (), settings.include
            break
    return (), ()


class Workspace:
    def __init__(self, include: Sequence[Path]) -> None:
        self.include = [folder.resolve() for folder in include]
        self.documents: dict[str, Document] = {}
        self._analyses: dict[Document, Analysis] = {}

    def analysis(self, uri: str) -> Analysis:
        document = self.documents[uri]
        if document not in self._analyses:
            self._analyses[document] = Analysis(self, document)
        return self._analyses[document]

    def forget(self, path: Path | None = None) -> None:
        """Whatever was worked out from that file, or from any."""
        self._analyses = {
            document: analysis
            for document, analysis in self._analyses.items()
            if path and path not in map(Path.resolve, analysis.checker.sources.paths)
        }

    def open_at(self, path: Path) -> Document | None:
        real = path.resolve()
        return next((d for d in self.documents.values() if d.path == real), None)

    def document_of(self, source: Source) -> Document | None:
        same = (d for d in self.documents.values() if d.source is source)
        return next(same, None) or self.open_at(Path(source.name))

    def parse(self, own: Document, path: Path) -> _Parsed:
        """`own` goes first, for a link may have the same file open twice."""
        if document := own if path == own.path else self.open_at(path):
            return document.parsed
        source = read_source(path)
        return _parse_saved(source.name, source.text)
