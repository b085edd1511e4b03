"""What lets a user of the built-in definitions import only the modules that it needs."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from odsgen.generator.emit.python.formatting import format_module
from odsgen.generator.emit.python.module import module_name
from odsgen.generator.emit.python.parts import whole
from odsgen.generator.emit.python.templates import render
from odsgen.generator.emit.quoting import summary
from odsgen.generator.emit.rendering import header
from odsgen.generator.model.definitions import Op, Retype
from odsgen.generator.model.expressions import Build
from odsgen.generator.model.library import Library
from odsgen.generator.runtime.ops.requirements import Needs, all_of, any_of
from odsgen.generator.runtime.registry.catalogue import Entry
from odsgen.generator.syntax import contents


def emit_index(library: Library) -> dict[str, str]:
    tables: dict[str, dict[str, dict[str, None]]] = {
        name: {}
        for name in ("DIALECTS", "FOREIGN_OPS", "RULES", "LOWERED_BY", "PROVIDERS")
    }
    for module in sorted(library.modules, key=lambda module: module.name):
        raw_names = (
            i.raw_name for op in module.ops for i in op.intrinsics if i.raw_name
        )
        keys = {
            "DIALECTS": [module.name] * module.is_dialect,
            "FOREIGN_OPS": [n for n in raw_names if n.partition(".")[0] != module.name],
            "RULES": [f"{r.stage} {r.pattern.op.name}" for r in module.rules],
            "LOWERED_BY": [
                name
                for each in module.passes
                for name in (
                    *each.lowers,
                    *(ref.name for ref in each.lowered_interfaces),
                )
            ],
            "PROVIDERS": [
                kind
                for kind in ("type_rules", "extensions", "targets")
                if getattr(module, kind)
            ],
        }
        for table, names in keys.items():
            for name in names:
                tables[table].setdefault(name, {})[module_name(module.home)] = None
    libraries = {
        module_name(m.home): whole(m).path for m in library.modules if not m.is_dialect
    }
    passes = {
        each.flag: (module_name(module.home), summary(each.doc))
        for module in library.modules
        for each in module.passes
    }
    title = header([Path("all definitions")])
    entries = sorted(catalogue(op for module in library.modules for op in module.ops))
    index = render(
        "index", header=title, libraries=libraries, passes=passes, tables=tables
    )
    return {
        "_index.py": format_module(index),
        "catalogue.txt": _listing(title, entries),
        contents.STORED.name: _listing(title, contents.stored_lines(library.files)),
    }


def _listing(title: str, lines: Iterable[object]) -> str:
    return "".join(f"{line}\n" for line in (f"# {title}", *lines))


def catalogue(ops: Iterable[Op]) -> list[Entry]:
    return [_entry(op) for op in ops if not _is_written_raw_op(op)]


def _is_written_raw_op(op: Op) -> bool:
    """One that is defined apart from its native op, to have a spelling of its own."""
    return op.has("Dual") and op.name.split(".")[1] == "intr"


def _entry(op: Op) -> Entry:
    intrinsics = tuple(dict.fromkeys(i.name for i in op.intrinsics))
    entry = Entry(op.name, intrinsics, _to_run(op), is_unproven=op.has("Unproven"))
    raw_names = {i.raw_name or op.name for i in op.intrinsics}
    unusual = raw_names - {op.name, entry.usual_raw_name}
    return entry._replace(raw_names=tuple(sorted(unusual)))


def _to_run(op: Op) -> Needs:
    """What a target must have for one of the op's lowerings to apply."""
    has_way_round = any(isinstance(way, Retype) for way in op.lowerings)
    ways = [
        (
            op.needs
            if isinstance(way, Retype)
            else all_of(
                has_way_round or op.needs,
                *(
                    new.needs
                    for new in way.replacement.walk()
                    if isinstance(new, Build)
                ),
            )
        )
        for way in op.lowerings
    ]
    return any_of(*ways) if ways else op.needs
