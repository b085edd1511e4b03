"""One run of the build step: check, emit, compare, write."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from odsgen.generator.project import ownership
from odsgen.generator.project.depfile import depfile_text, is_depfile
from odsgen.generator.project.memo import Memo, Run
from odsgen.generator.project.outputs import locked, output_folders
from odsgen.generator.project.ownership import saved_bytes
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, error, warn
from odsgen.generator.runtime.support.files import write_files
from odsgen.generator.settings import Settings

_ORPHAN = "orphaned; `odsgen generate` removes it"
_KEPT_ORPHAN = (
    "orphaned, but it may have been edited or be another step's; "
    "delete it, or delete its first line to keep it"
)
_TAKEN = (
    "this replaces what another step made of other sources; give each its own folder"
)


class Outcome(NamedTuple):
    outputs: list[Path]
    written: list[Path]
    removed: list[Path]


def run_step(
    settings: Settings, check: bool = False, depfile: Path | None = None
) -> Outcome:
    """Brings the output up to date; with `check`, raises `Error` where it is not."""
    memo = Memo(settings)
    if (run := memo.recall()) is None:
        run, contents = render(settings)
        memo.keep(run, contents)
    else:
        contents = memo.contents
    warn(run.warnings)
    listing = {}
    if depfile is not None:
        listing = _changed_depfile(depfile, settings, run, contents)
    if not check:
        _make_folders(settings)
    with locked(settings.outputs):
        folders = output_folders(settings, contents)
        changed = {f: data for f, data in contents.items() if saved_bytes(f) != data}
        orphans = {file: ours for folder in folders for file, ours in folder.orphans()}
        faults = {
            file: ownership.FOREIGN
            for folder in folders
            for file, data in folder.contents.items()
            if file in changed and folder.record.is_foreign(file, data)
        }
        if check:
            faults = _differences(changed, orphans) | faults
        if faults:
            raise Error(*(Diagnostic(text, str(file)) for file, text in faults.items()))
        if check:
            return Outcome([*run.outputs], [], [])

        warnings = {file: _KEPT_ORPHAN for file, ours in orphans.items() if not ours}
        records: dict[Path, bytes] = {}
        for folder in folders:
            warnings |= dict.fromkeys(folder.taken_from_others()[:1], _TAKEN)
            records |= folder.updated_record()
        # A folder that is up to date may be read-only.
        with suppress(*(() if changed or listing else (Error,))):
            write_files(changed | listing | records)
        removed = [file for file, ours in orphans.items() if ours]
        for file in removed:
            ownership.remove(file)
    warn(Diagnostic(text, str(f), severity="warning") for f, text in warnings.items())
    return Outcome([*run.outputs], [*changed], removed)


def render(settings: Settings, splits: bool = True) -> tuple[Run, dict[Path, bytes]]:
    """What every output file should hold. Unless it `splits`, a dialect is one module."""
    from odsgen.generator.check import check
    from odsgen.generator.emit import emit

    library = check(settings.sources, settings.include)
    contents: dict[Path, bytes] = {}
    warnings = list(library.warnings)
    for folder in dict.fromkeys(settings.outputs.values()):
        kinds = [kind for kind, at in settings.outputs.items() if at == folder]
        files = emit(library, kinds, folder, settings.with_index, splits)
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


def _differences(
    changed: Iterable[Path], orphans: Mapping[Path, bool]
) -> dict[Path, str]:
    return {
        file: f"{'stale' if file.exists() else 'missing'}; run `odsgen generate`"
        for file in changed
    } | {file: _ORPHAN if ours else _KEPT_ORPHAN for file, ours in orphans.items()}


def _changed_depfile(
    depfile: Path, settings: Settings, run: Run, contents: Mapping[Path, bytes]
) -> dict[Path, bytes]:
    records = (folder / ownership.Record.NAME for folder in settings.outputs.values())
    if os.path.realpath(depfile) in map(os.path.realpath, [*contents, *records]):
        raise error("this is an output, so it cannot be the depfile", str(depfile))
    message = (
        "this is not a depfile of odsgen's, so it will not be replaced; name another"
    )
    ownership.refuse_unless(is_depfile, depfile, message)
    text = depfile_text(settings, run, contents)
    return {} if saved_bytes(depfile) == text else {depfile: text}
