"""From the model to files: a package for each kind of output.

An emitter takes the checked `Library` and returns the text of each file by its name. It
decides nothing that the checker could, and writes nothing. The text is in `templates/`,
which `rendering.py` fills in. `examples/` finds the sample IR that reference pages show.
"""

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
    library: Library,
    kinds: Sequence[str],
    folder: Path,
    index: bool = False,
    splits: bool = True,
) -> Files:
    """The text of each output, by its name within `folder`. Nothing is written.

    Unless it `splits`, each dialect is one Python module.
    """
    files = Files({})
    for kind in kinds:
        emitter = importlib.import_module(f"{__name__}.{_MODULES.get(kind, kind)}")
        options = {"splits": splits} if kind == "python" else {}
        emitted = getattr(emitter, f"emit_{kind}")(library, folder, **options)
        files |= emitted
        files.warnings += emitted.warnings if isinstance(emitted, Files) else ()
    if index and "python" in kinds:
        from odsgen.generator.emit.python.index import emit_index

        files |= emit_index(library)
    return files
