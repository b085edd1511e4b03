"""One run of the build step: check, emit, compare, write."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.project.depfile import depfile_text
from odsgen.generator.project.memo import Memo, Run
from odsgen.generator.project.outputs import Orphans, is_foreign, locked, saved_bytes
from odsgen.generator.project.settings import Settings
from odsgen.generator.runtime.diagnostics import Diagnostic, Error, error
from odsgen.generator.runtime.files import write_files

Report = Callable[[Iterable[Diagnostic]], None]

_FOREIGN = "odsgen did not write this file, so it will not replace it; move it away"
_NO_SOURCE = "orphaned: its .ods file is not to be found; delete it if that is gone"


class Outcome(NamedTuple):
    outputs: list[Path]
    written: list[Path]
    removed: list[Path]


def run_step(
    settings: Settings, report: Report, check: bool = False, depfile: Path | None = None
) -> Outcome:
    """Brings the output up to date; with `check`, raises `Error` where it is not."""
    memo = Memo(settings)
    contents: dict[Path, bytes] = {}
    if (run := memo.recall()) is None:
        run, contents = render(settings)
        memo.keep(run, contents)
    report(run.warnings)
    if not check:
        _make_folders(settings)
    with locked(settings.outputs):
        changed = {f: data for f, data in contents.items() if saved_bytes(f) != data}
        orphans = Orphans(settings, run.outputs)
        if check:
            _refuse_differences(changed, orphans)
            return Outcome([*run.outputs], [], [])
        if foreign := [file for file in changed if is_foreign(file)]:
            raise Error(*(Diagnostic(_FOREIGN, str(file)) for file in foreign))
        listing = {}
        if depfile is not None:
            listing = _changed_depfile(depfile, depfile_text(settings, run, contents))
        write_files({**changed, **listing})
        for file in orphans.certain:
            _remove(file)
    report(Diagnostic(_NO_SOURCE, str(f), severity="warning") for f in orphans.likely)
    return Outcome([*run.outputs], [*changed], orphans.certain)


def render(settings: Settings) -> tuple[Run, dict[Path, bytes]]:
    """What every output file should hold."""
    from odsgen.generator.check import check
    from odsgen.generator.emit import emit

    library = check(settings.sources, settings.include)
    contents: dict[Path, bytes] = {}
    warnings = list(library.warnings)
    for folder in dict.fromkeys(settings.outputs.values()):
        kinds = [kind for kind, at in settings.outputs.items() if at == folder]
        files = emit(library, kinds, folder, settings.with_index)
        warnings += files.warnings
        for name, text in files.items():
            contents[folder / name] = text.encode("utf-8", "surrogateescape")
    if settings.with_index and "python" in settings.outputs:
        # Such a folder is a whole package, which must come back after it is deleted.
        contents.setdefault(settings.outputs["python"] / "py.typed", b"")
    return Run(sorted(library.files), [*contents], warnings), contents


def _make_folders(settings: Settings) -> None:
    for folder in settings.outputs.values():
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as fault:
            cause = "it is a file" if folder.is_file() else fault.strerror
            raise error(f"cannot make this folder: {cause}", str(folder)) from None


def _refuse_differences(changed: Mapping[Path, bytes], orphans: Orphans) -> None:
    def fault(file: Path) -> str:
        if is_foreign(file):
            return _FOREIGN
        return f"{'stale' if file.exists() else 'missing'}; run `odsgen generate`"

    faults = {file: fault(file) for file in changed}
    faults |= dict.fromkeys(orphans.certain, "orphaned; `odsgen generate` removes it")
    faults |= dict.fromkeys(orphans.likely, _NO_SOURCE)
    if faults:
        raise Error(*(Diagnostic(text, str(file)) for file, text in faults.items()))


def _changed_depfile(depfile: Path, text: bytes) -> dict[Path, bytes]:
    if depfile.suffix == ".ods" or depfile.name == "pyproject.toml":
        raise error("this is a source, so it cannot be the depfile", str(depfile))
    return {} if saved_bytes(depfile) == text else {depfile: text}


def _remove(file: Path) -> None:
    try:
        os.remove(file)
    except OSError as fault:
        raise error(f"cannot remove it: {fault.strerror}", str(file)) from None
