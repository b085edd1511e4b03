"""`--defs`: the user's dialects, from the cache where no file has changed."""

from __future__ import annotations

import binascii
import marshal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from odsgen.generator.loading import Compiled, compile_library, run_modules
from odsgen.generator.project.memo import Memo, Run
from odsgen.generator.runtime.registry.dialect import Dialect
from odsgen.generator.runtime.support.diagnostics import Error, warn
from odsgen.generator.runtime.support.files import write_files
from odsgen.generator.settings import Settings


def dialects_of(defs: Sequence[Path], include: Sequence[Path]) -> list[Dialect]:
    """A file that another uses comes before it, so that the other's rules win."""
    return [
        module.DIALECT for module in reversed(run_modules(_compiled(defs, include)))
    ]


def _compiled(defs: Sequence[Path], include: Sequence[Path]) -> list[Compiled]:
    memo = Memo(Settings(tuple(defs), {}, tuple(include)))
    # The memo holds a digest of the stored code, so damage only costs time.
    if run := memo.recall():
        with suppress(OSError, ValueError, EOFError):
            stored = binascii.a2b_base64(run.outputs[0].read_bytes())
            compiled: list[Compiled] = marshal.loads(stored)
            warn(run.warnings)
            return compiled
    from odsgen.generator.check import check

    library = check(defs, include)
    warn(library.warnings)
    compiled = compile_library(library)
    if store := memo.companion():
        # The memo takes every output for text, whose line ends do not count.
        contents = {store: binascii.b2a_base64(marshal.dumps(compiled))}
        with suppress(Error):
            write_files(contents)
            memo.keep(Run(sorted(library.files), [store], library.warnings), contents)
    return compiled
