"""From the model to files: one small emitter for each kind of output."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from odsgen.generator.runtime.support.limits import room_to_recurse

if TYPE_CHECKING:
    from odsgen.generator.model.library import Library
    from odsgen.generator.runtime.support.diagnostics import Diagnostic

# Each is a module here, with a function `emit_KIND(library, folder)`.
KINDS = ("python", "docs", "tablegen", "irdl")
_MODULES = {"python": "python.module", "docs": "docs.pages"}


class Files(dict[str, str]):
    """What an emitter returns where it has warnings about what its output cannot keep."""

    def __init__(
        self, texts: Mapping[str, str], warnings: Iterable[Diagnostic] = ()
    ) -> None:
        super().__init__(texts)
        self.warnings = list(dict.fromkeys(warnings))


@room_to_recurse()
def emit(
    library: Library, kinds: Sequence[str], folder: Path, index: bool = False
) -> Files:
    """The text of each output, by its name within `folder`. Nothing is written."""
    files = Files({})
    for kind in kinds:
        emitter = importlib.import_module(f"{__name__}.{_MODULES.get(kind, kind)}")
        emitted = getattr(emitter, f"emit_{kind}")(library, folder)
        files |= emitted
        files.warnings += emitted.warnings if isinstance(emitted, Files) else ()
    if index and "python" in kinds:
        from odsgen.generator.emit.python.index import emit_index

        files |= emit_index(library)
    return files
