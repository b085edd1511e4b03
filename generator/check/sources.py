"""Finds and parses files, follows `use`, and gathers the items of each module by name."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

from odsgen.generator.check.installed import Installed, installed
from odsgen.generator.model.sorts import Home
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Source,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.files import ods_files, read_source, read_stream
from odsgen.generator.runtime.support.python_names import global_name
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.contents import contents
from odsgen.generator.syntax.parser import parse_file

BUILTIN_FOLDER = Path(__file__).resolve().parents[2] / "defs"

# Ops, types, targets and passes each have names of their own. All other items share theirs.
_TABLES = {"op": "op", "type": "type", "target": "target", "pass": "pass"}
_NAMELESS = ("extend", "convert", "rewrite", "features", "cpus")


class File:
    def __init__(self, path: Path, source: Source, namespace: Namespace) -> None:
        self.path = path
        self.source = source
        self.namespace = namespace
        self.uses: dict[str, Namespace | None] = {}
        """None for what could not be found, which is reported already."""


class Declared:
    """An item. Those of built-in files are parsed only when something needs them."""

    def __init__(
        self, keyword: str, name: str, file: File, item: tree.Item | tuple[int, int]
    ) -> None:
        self.keyword = keyword
        self.name = name
        self.file = file
        self._item = item

    @cached_property
    def item(self) -> tree.Item:
        if isinstance(self._item, tree.Item):
            return self._item
        parsed, faults = parse_file(self.file.source, *self._item)
        if faults:
            raise Error(*faults)
        return parsed.items[0]

    def mentions(self, word: str) -> bool:
        """False only where the item surely lacks it. It parses nothing."""
        if isinstance(self._item, tree.Item):
            return True
        return self.file.source.text.find(word, *self._item) >= 0

    @property
    def text(self) -> str:
        """Of an item of a built-in file; else all of its file."""
        text = self.file.source.text
        return text if isinstance(self._item, tree.Item) else text[slice(*self._item)]

    @property
    def full_name(self) -> str:
        return f"{self.file.namespace.home.name}.{self.name}"


class Namespace:
    """A dialect, whose files merge, or a library."""

    def __init__(self, home: Home, is_dialect: bool) -> None:
        self.home = home
        self.is_dialect = is_dialect
        self.is_emitted = False
        self.doc = ""
        self.files: list[File] = []
        self.items: list[Declared] = []
        self.broken: set[str] = set()
        """Names whose definitions have a syntax error."""
        self.tables: dict[str, dict[str, Declared]] = {
            table: {} for table in ("name", *_TABLES)
        }

    def add(self, declared: Declared) -> Declared | None:
        """Gives the earlier item of that name, where there is one."""
        if declared.keyword not in _NAMELESS:
            table = self.tables[_TABLES.get(declared.keyword, "name")]
            if (earlier := table.setdefault(declared.name, declared)) is not declared:
                return earlier
        self.items.append(declared)
        return None


@cache
def builtin_files() -> dict[str, list[Path]]:
    """By the name of their dialect, or for a library by the file's."""
    found: dict[str, list[Path]] = {}
    for path in sorted(BUILTIN_FOLDER.rglob("*.ods")):
        text = path.read_text(encoding="utf-8", errors="replace")
        name = contents(Source(str(path), text)).dialect or path.stem
        found.setdefault(name, []).append(path)
    return found


Parse = Callable[[Path], tuple[tree.File, list[Diagnostic]]]


def parse_path(path: Path) -> tuple[tree.File, list[Diagnostic]]:
    if str(path) == "-":
        return parse_file(read_stream("<stdin>", sys.stdin.buffer))
    return parse_file(read_source(path))


class Sources:
    def __init__(self, include: Sequence[Path] = (), parse: Parse = parse_path) -> None:
        """An editor gives its own `parse`, for what is not saved yet."""
        self._parse_path = parse
        self.diagnostics: list[Diagnostic] = []
        self.namespaces: dict[Home, Namespace] = {}
        self._modules: dict[tuple[bool, str, str], Namespace] = {}
        self._include = {"": include}
        """By the installed package that it is for."""
        self._files: dict[Path, File | None] = {}
        self._unlinked: list[tuple[File, tree.Name]] = []

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(file.path for file in self._files.values() if file)

    def load(self, paths: Sequence[Path]) -> None:
        self._load_all(paths)
        for home in [home for home in self.namespaces if home.is_builtin]:
            for sibling in builtin_files().get(home.name, ()):
                self._load(sibling)
        while self._unlinked:
            file, name = self._unlinked.pop(0)
            file.uses[name.text] = self._find(file, name)

    def builtin(self, name: str) -> Namespace | None:
        home = Home(name, True)
        if home not in self.namespaces and name in builtin_files():
            self.namespaces[home] = namespace = Namespace(home, is_dialect=False)
            for path in builtin_files()[name]:
                self._declare_unparsed(path, namespace)
        return self.namespaces.get(home)

    def named(self, name: str) -> Namespace | None:
        """A user's module of that name, or else an installed or a built-in one."""
        homes = (Home(name, False, package) for package in self._include)
        return next(
            filter(None, map(self.namespaces.get, homes)), None
        ) or self.builtin(name)

    def op(self, full_name: str) -> Declared | None:
        dialect, _, name = full_name.partition(".")
        namespace = self.named(dialect)
        return namespace.tables["op"].get(name) if namespace else None

    def used(self, file: File, name: str) -> Namespace | None:
        if file.namespace.home.is_builtin and name in file.uses:
            return file.uses[name] or self.builtin(name)
        return file.uses.get(name)

    def _declare_unparsed(self, path: Path, namespace: Namespace) -> None:
        file = self._files[path] = File(path, read_source(path), namespace)
        namespace.files.append(file)
        listed = contents(file.source)
        self.diagnostics += listed.faults
        for keyword, name, start, end in listed.items():
            if keyword == "use":
                file.uses[name] = None
            elif keyword == "dialect":
                namespace.is_dialect = True
            else:
                namespace.add(Declared(keyword, name, file, (start, end)))

    def _load_all(self, paths: Sequence[Path], package: str = "") -> None:
        for path in paths:
            try:
                for each in ods_files(path):
                    self._load(each, package)
            except Error as fault:
                self.diagnostics += fault.diagnostics

    def _load(self, path: Path, package: str = "") -> File | None:
        real = path.resolve()
        if real not in self._files:
            self._files[real] = None
            try:
                self._files[real] = self._parse(path, real, package)
            except Error as fault:
                self.diagnostics += fault.diagnostics
        return self._files[real]

    def _parse(self, path: Path, real: Path, package: str) -> File:
        parsed, faults = self._parse_path(path)
        self.diagnostics += faults
        headers = [item for item in parsed.items if item.keyword == "dialect"]
        for item in headers:
            if item is not parsed.items[0]:
                message = "`dialect` comes once, before all else in a file"
                self.diagnostics.append(Diagnostic(message, item.name.span))
        name = headers[0].name.text if headers else path.stem
        home = Home(name, real.is_relative_to(BUILTIN_FOLDER), package)
        # Some file systems do not tell `a.py` from `A.py`.
        module = home.is_builtin, package, global_name(name).lower()
        namespace = self._modules.setdefault(module, Namespace(home, bool(headers)))
        merges = headers and namespace.is_dialect and namespace.home == home
        if namespace.files and not merges:
            other = namespace.files[0].source.name
            message = f"this and {other} would both be the module `{name}`; rename one"
            raise Error(Diagnostic(message, str(path)))
        self.namespaces[home] = namespace
        namespace.is_emitted = not package
        namespace.doc = namespace.doc or (headers[0].doc if headers else "")
        namespace.broken |= parsed.broken
        file = File(path, parsed.source, namespace)
        namespace.files.append(file)
        for item in parsed.items:
            self._declare(file, item)
        return file

    def _declare(self, file: File, item: tree.Item) -> None:
        if item.keyword == "use":
            self._unlinked.append((file, item.name))
        elif item.keyword != "dialect":
            declared = Declared(item.keyword, item.name.text, file, item)
            if earlier := file.namespace.add(declared):
                note = Note("it is first defined here", earlier.item.name.span)
                message = f"`{declared.name}` is defined twice"
                self.diagnostics.append(Diagnostic(message, item.name.span, (note,)))

    def _find(self, user: File, name: tree.Name) -> Namespace | None:
        home = user.namespace.home
        folders = (
            [] if home.is_builtin else [user.path.parent, *self._include[home.package]]
        )
        for folder in folders:
            path = folder / f"{name.text}.ods"
            if path.is_file() and path.resolve() != user.path.resolve():
                found = self._load(path, home.package)
                return found.namespace if found else None
        if namespace := self.builtin(name.text):
            return namespace
        if namespace := self.namespaces.get(Home(name.text, False, home.package)):
            return namespace
        try:
            return self._find_installed(name, folders)
        except Error as fault:
            self.diagnostics += fault.diagnostics
            return None

    def _find_installed(self, name: tree.Name, searched: Sequence[Path]) -> Namespace:
        """Its files are read, but its generated code is the package's."""
        if not (found := self._installed.get(name.text)):
            near = [path.stem for folder in searched for path in folder.glob("*.ods")]
            hint = did_you_mean(name.text, [*near, *builtin_files(), *self._installed])
            message = (
                f"there is no {name.text}.ods beside this file, in an include folder"
                f" or among the built-in definitions, and no such dialect is installed{hint}"
            )
            raise error(message, name.span)
        if not found.package or found.package not in self._include:
            settings = found.settings(name.span)
            self._include[found.package] = settings.include
            self._load_all(settings.sources, found.package)
        home = Home(name.text, False, found.package)
        # The user's own sources may be those of an editable install.
        if namespace := self.namespaces.get(home) or self.named(name.text):
            return namespace
        message = f"no .ods file in the package of `{name.text}` defines that dialect"
        raise error(message, name.span)

    @cached_property
    def _installed(self) -> dict[str, Installed]:
        return installed()
