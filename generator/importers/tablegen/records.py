"""TableGen's records, as `llvm-tblgen --dump-json` gives them."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Place,
    Source,
    Span,
    error,
)
from odsgen.generator.runtime.support.files import read_source

_LLVM_TYPES = "mlir/Dialect/LLVMIR/LLVMTypes.td"
_COMPLAINT = re.compile(r"^(?:(.+):(\d+):(\d+): )?(error|note): (.*)", re.MULTILINE)


class Record:
    """One `def`. A field that is unset or absent reads as None, or as empty text."""

    def __init__(self, records: Records, fields: Mapping[str, Any]) -> None:
        self._records = records
        self._fields = fields
        self.name: str = fields["!name"]
        self.is_anonymous: bool = fields["!anonymous"]
        self.classes: list[str] = fields["!superclasses"]

    def __getitem__(self, field: str) -> Any:
        found = self._resolved(self._fields.get(field))
        return "" if found is None and field in ("summary", "description") else found

    def parts(self, field: str, *classes: str) -> list[tuple[str | None, Record]]:
        """The names and the records in a dag, which must be of those classes."""
        found: list[tuple[str | None, Record]] = self[field] or []
        for name, part in found:
            if not isinstance(part, Record) or not part.isa(*classes):
                subject = f"`${name}`" if name else "an item"
                message = (
                    f"{subject} in the `{field}` of {self.name} is no {classes[0]}"
                )
                raise error(message, self.place)
        return found

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value["kind"] == "dag":
            return [(name, self._resolved(item)) for item, name in value["args"]]
        return self._records.named(value["def"]) if value["kind"] == "def" else None

    def isa(self, *classes: str) -> bool:
        return any(name in self.classes for name in classes)

    @property
    def title(self) -> str:
        return self.classes[-1] if self.is_anonymous and self.classes else self.name

    @cached_property
    def cpp_name(self) -> str:
        """Of a trait or an interface."""
        name = self["cppInterfaceName"] or self["trait"] or self.title
        return str(name.partition("<")[0].rpartition("::")[2])

    @cached_property
    def all_traits(self) -> list[Record]:
        """Each once, with those in lists and the interfaces that they inherit."""
        found: list[Record] = []
        for trait in self["traits"] or self["baseInterfaces"] or ():
            found += trait.all_traits + [trait] * (not trait.isa("TraitList"))
        # `DeclareOpInterfaceMethods<...>` is a copy of its interface.
        return list({t["cppInterfaceName"] or t.name: t for t in found}.values())

    @cached_property
    def position(self) -> tuple[str, int]:
        """The file's name and the line. For a `defm`, its own rather than the class's."""
        file, _, line = (self._fields.get("!locs") or [":0"])[-1].rpartition(":")
        return file, int(line)

    @cached_property
    def place(self) -> Place:
        return self._records.place(*self.position)


class Records:
    def __init__(
        self, dump: dict[str, Any], files: Mapping[str, Source | Path]
    ) -> None:
        """`files` holds all that TableGen read, by the names that positions use."""
        self._dump = dump
        self._files = dict(files)
        self._made: dict[str, Record] = {}
        self._instances: dict[str, list[Record]] = {}
        self.main_files = {k for k, file in files.items() if isinstance(file, Source)}

    def __contains__(self, name: str) -> bool:
        return name in self._dump

    def named(self, name: str) -> Record:
        if name not in self._made:
            self._made[name] = Record(self, self._dump[name])
        return self._made[name]

    def instances(self, of_class: str) -> list[Record]:
        """In the order of their source."""
        if of_class not in self._instances:
            rank = {name: at for at, name in enumerate(self._files)}
            self._instances[of_class] = sorted(
                map(self.named, self._dump["!instanceof"].get(of_class, ())),
                key=lambda found: (rank.get(found.position[0], 0), found.position[1]),
            )
        return self._instances[of_class]

    def place(self, file: str, line: int) -> Place:
        source = self._files.get(file)
        if isinstance(source, Path):
            text = source.read_text(errors="replace")
            source = self._files[file] = Source(str(source), text)
        return file if source is None else _span(source, line)


def _span(source: Source, line: int, column: int | None = None) -> Span:
    """That column, or else the name of what the line defines."""
    start = sum(len(text) + 1 for text in source.text.split("\n")[: line - 1])
    start = min(start + (column or 1) - 1, len(source.text))
    name = re.compile(r"[ \t]*(?:defm? +)?(\w*)").match(source.text, start)
    return Span(source, *name.span(1)) if name else Span(source, start, start)


def locate(path: str, include: Sequence[Path], tblgen: str) -> str:
    """The file itself, or else the one that `include "path"` would find."""
    if path == "-" or os.path.exists(path):
        return path
    places = (folder / path for folder in (*include, *_installed_headers(tblgen)))
    return next((str(file) for file in places if file.is_file()), path)


def dump_records(
    sources: Sequence[Source], include: Sequence[Path], tblgen: str
) -> Records:
    records = _dump(sources, include, tblgen, [])
    # The files that constrain LLVM's types name their classes, but do not define them.
    if "LLVM_AnyPointer" in records and "LLVMPointerType" not in records:
        with suppress(Error):
            return _dump(sources, include, tblgen, [_LLVM_TYPES])
    return records


def _dump(
    sources: Sequence[Source], include: Sequence[Path], tblgen: str, more: Sequence[str]
) -> Records:
    folders = [*(Path(source.name).parent for source in sources), *include]
    folders += _installed_headers(tblgen)
    with tempfile.TemporaryDirectory() as scratch:
        # TableGen reads clean copies, since it knows neither byte-order marks nor UTF-16.
        copies = {f"odsgen-{at}.td": source for at, source in enumerate(sources)}
        for name, source in copies.items():
            Path(scratch, name).write_text(source.text, encoding="utf-8")
        Path(scratch, "all.td").write_text(
            "".join(f'include "{n}"\n' for n in (*copies, *more))
        )
        command = [tblgen, "--dump-json", "all.td", "-o", "all.json", "-d", "all.d"]
        command += (f"-I{folder.absolute()}" for folder in folders)
        done = subprocess.run(command, cwd=scratch, capture_output=True, input=b"")
        if done.returncode:
            raise _complaints(done.stderr.decode(errors="replace"), copies)
        dump = json.loads(Path(scratch, "all.json").read_bytes())
        listed = os.fsdecode(Path(scratch, "all.d").read_bytes())
    included = map(Path, re.findall(r"(?<= )/.*?(?= /| odsgen-\d+\.td|$)", listed))
    return Records(dump, {file.name: file for file in included} | copies)


def _installed_headers(tblgen: str) -> Iterator[Path]:
    folder = Path(tblgen).resolve().parent.parent / "include"
    if (folder / "mlir").is_dir():
        yield folder


def _complaints(text: str, copies: Mapping[str, Source]) -> Error:
    found: list[Diagnostic] = []
    for file, line, column, severity, message in _COMPLAINT.findall(text):
        place: Place = None
        if file in copies or os.path.isfile(file):
            source = copies.get(file) or read_source(file)
            place = _span(source, int(line), int(column))
        if severity == "note" and found:
            notes = (*found[-1].notes, Note(message, place))
            found[-1] = found[-1]._replace(notes=notes)
        elif missing := re.match("could not find include file '(.*)'", message, re.I):
            advice = "name its folder with -I"
            if missing[1].startswith("mlir/"):
                advice += "; on Debian or Ubuntu, MLIR's own are in libmlir-22-dev"
            return error(message, place, Note(advice))
        else:
            found.append(Diagnostic(message, place))
    return Error(*found) if found else error(f"llvm-tblgen failed: {text.strip()}")
