"""What to generate, from the command line and from `[tool.odsgen]`."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Source,
    Span,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.files import read_source

KINDS = ("python", "docs", "tablegen", "irdl")
_KEYS = ("sources", "include", "output", "emit", "index")
_EXAMPLE = Note(
    'for example:\n    [tool.odsgen]\n    sources = ["defs"]\n    output = "generated"'
)


class Settings(NamedTuple):
    sources: tuple[Path, ...]
    outputs: Mapping[str, Path]
    """The folder of each kind of output."""
    include: tuple[Path, ...] = ()
    with_index: bool = False
    project: Path | None = None
    """The `pyproject.toml` that these come from."""


def choose_settings(
    paths: Sequence[Path],
    output: Path | None,
    kinds: Sequence[str],
    include: Sequence[Path],
) -> Settings:
    """The arguments, over the settings of the project if its sources are meant."""
    if message := next(filter(None, map(kind_fault, kinds)), None):
        raise error(message)
    base = _project_of(paths) if paths else _nearest_project()
    usual = next(iter(base.outputs.values()))
    outputs = {
        kind: output or base.outputs.get(kind, usual) for kind in kinds or base.outputs
    }
    return base._replace(outputs=outputs, include=(*include, *base.include))


def kind_fault(kind: str) -> str | None:
    if kind in KINDS:
        return None
    hint = did_you_mean(kind, KINDS) or f"; choose from {', '.join(KINDS)}"
    return f"`{kind}` is no kind of output{hint}"


def _project_of(paths: Sequence[Path]) -> Settings:
    # Paths need no project, so one that is broken or absent is no fault here.
    with suppress(Error):
        project = _nearest_project()
        if {*map(os.path.realpath, paths)} == {*map(os.path.realpath, project.sources)}:
            return project
    return Settings(tuple(paths), {"python": Path()})


def _nearest_project() -> Settings:
    for depth in range(len(Path.cwd().parents) + 1):
        if (file := Path(*[".."] * depth, "pyproject.toml")).is_file():
            return read_settings(file)
    message = "name an .ods file, or list the sources in a pyproject.toml"
    raise error(message, None, _EXAMPLE)


def read_settings(file: Path) -> Settings:
    source = read_source(file)
    table = _table(source)
    if faults := [
        Diagnostic(message, _place_of(key, source))
        for key in dict.fromkeys(["sources", "output", *table])
        if (message := _fault(key, table))
    ]:
        raise Error(*faults)

    def path(text: str) -> Path:
        return Path(os.path.normpath(file.parent / text))

    output = table["output"]
    if isinstance(output, str):
        output = dict.fromkeys(table.get("emit", ["python"]), output)
    return Settings(
        tuple(map(path, table["sources"])),
        {kind: path(folder) for kind, folder in output.items()},
        tuple(map(path, table.get("include", ()))),
        table.get("index", False),
        file,
    )


def _table(source: Source) -> dict[str, Any]:
    try:
        tools = tomllib.loads(source.text).get("tool")
    except tomllib.TOMLDecodeError as fault:
        at = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(fault))
        place = f"{source.name}:{at[2]}:{at[3]}" if at else source.name
        raise error(f"this is not TOML: {at[1] if at else fault}", place) from None
    table = tools.get("odsgen") if isinstance(tools, dict) else None
    if not isinstance(table, dict):
        message = "there is no [tool.odsgen] here; add it, or name an .ods file"
        raise error(message, source.name, _EXAMPLE)
    return table


def _fault(key: str, table: dict[str, Any]) -> str | None:
    if key not in _KEYS:
        return f"[tool.odsgen] has no key `{key}`{did_you_mean(key, _KEYS)}"
    if key not in table:
        return f"[tool.odsgen] needs `{key}`"
    value = table[key]
    if key == "index":
        return None if isinstance(value, bool) else "`index` is true or false"
    if key == "output":
        if isinstance(value, str):
            return None
        if not isinstance(value, dict) or not _are_strings([*value.values()]):
            return '`output` is a folder, or a table such as { python = "generated" }'
    elif not _are_strings(value):
        return f"`{key}` is a list of strings"
    if not value and key != "include":
        return f"`{key}` is empty"
    if key == "emit" and isinstance(table.get("output"), dict):
        return "leave `emit` out: the table of `output` names the kinds"
    kinds = value if key in ("emit", "output") else ()
    return next(filter(None, map(kind_fault, kinds)), None)


def _are_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _place_of(key: str, source: Source) -> Span | str:
    heading = re.search(r"^[ \t]*(\[tool\.odsgen\b.*)", source.text, re.MULTILINE)
    if heading is None:
        return source.name
    line = re.compile(rf"^[ \t]*({re.escape(key)})[ \t]*[=.]", re.MULTILINE)
    found = line.search(source.text, heading.end()) or heading
    return Span(source, *found.span(1))
