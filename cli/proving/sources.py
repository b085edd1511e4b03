"""The modules whose claims are to be settled."""

from __future__ import annotations

import importlib
import marshal
import re
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from odsgen.compiler.ir.context import Context
from odsgen.generator.loading import compile_library, run_modules
from odsgen.generator.runtime.support.diagnostics import Span, error, warn
from odsgen.generator.runtime.support.files import ods_files, read_source
from odsgen.generator.runtime.support.modules import BUILT_IN_PACKAGE

# Most of the catalogue has none of these, and need not be loaded.
_CLAIMS = re.compile(
    r"\b(fold|lower|means|convert|rewrite|Commutative|Idempotent|Involution)\b"
)


class Modules(NamedTuple):
    compiled: bytes
    """The user's own."""
    built_in: tuple[str, ...]
    """By their names. Other dialects see these, so a copy would not do."""

    def load(self) -> tuple[Context, list[Mapping[str, Any]]]:
        own = run_modules(marshal.loads(self.compiled))
        context = Context(module.DIALECT for module in reversed(own))
        modules = [*own, *map(importlib.import_module, self.built_in)]
        return context, list(map(vars, modules))


class Sources(NamedTuple):
    modules: Modules
    texts: list[str]
    """The generated code of the user's own."""
    files: list[Path | None]
    """For each module that is built in, its `.ods` file."""
    ops: Mapping[str, Span]
    """Where the user's own are defined."""


def read_sources(paths: Sequence[Path], include: Sequence[Path]) -> Sources:
    from odsgen.generator.check import check
    from odsgen.generator.check.sources import BUILTIN_FOLDER
    from odsgen.generator.syntax.contents import STORED, stored_lines

    ours = [
        p for p in paths if p.exists() and p.resolve().is_relative_to(BUILTIN_FOLDER)
    ]
    files = list(dict.fromkeys(file for path in ours for file in ods_files(path)))
    stored = STORED.read_text() if files else ""
    for file in files:
        if stored_lines([file])[0] not in stored:
            raise error("it has changed; run `odsgen generate` first", str(file))
    names = {
        file: name
        for file in files
        if _CLAIMS.search(read_source(file).text)
        # A file of families alone has no module.
        if find_spec(name := _module_of(file.resolve().relative_to(BUILTIN_FOLDER)))
    }
    compiled, ops = [], {}
    if others := [path for path in paths if path not in ours]:
        library = check(others, include)
        warn(library.warnings)
        compiled = compile_library(library)
        ops = {op.name: op.span for module in library.modules for op in module.ops}
    texts = [text for _, text, _ in compiled]
    modules = Modules(marshal.dumps(compiled), tuple(names.values()))
    return Sources(modules, texts, [*[None] * len(compiled), *names], ops)


def _module_of(file: Path) -> str:
    return ".".join([BUILT_IN_PACKAGE, *file.with_suffix("").parts])
