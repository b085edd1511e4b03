"""From the model to files: one small emitter for each kind of output."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from odsgen.generator.model.library import Library

# Each is a module here, with a function `emit_KIND(library, folder)`.
KINDS = ("python", "docs", "tablegen", "irdl")


def emit(
    library: Library, kinds: Sequence[str], folder: Path, index: bool = False
) -> dict[str, str]:
    """The text of each output, by its name within `folder`. Nothing is written."""
    files: dict[str, str] = {}
    for kind in kinds:
        emitter = importlib.import_module(f"{__name__}.{kind}")
        files |= getattr(emitter, f"emit_{kind}")(library, folder)
    if index and "python" in kinds:
        from odsgen.generator.emit.index import emit_index

        files |= emit_index(library)
    return files
