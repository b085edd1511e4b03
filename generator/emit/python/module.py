"""Writes each dialect and library as Python: one module, or a front module and its parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from odsgen.generator.emit.python import ops
from odsgen.generator.emit.python.formatting import format_module
from odsgen.generator.emit.python.names import Names
from odsgen.generator.emit.python.parts import Part, split, whole
from odsgen.generator.emit.python.templates import render
from odsgen.generator.emit.quoting import summary
from odsgen.generator.model.library import Library, Module
from odsgen.generator.model.sorts import Home
from odsgen.generator.runtime.support.python_names import global_name


def module_name(home: Home) -> str:
    return global_name(home.name)


def emit_python(library: Library, folder: Path, splits: bool) -> dict[str, str]:
    return {
        f"{path.replace('.', '/')}.py": text
        for module in library.modules
        for path, text in _files(
            library, module, folder, split(module) if splits else []
        )
    }


def whole_module(library: Library, module: Module, folder: Path | None) -> str:
    """In one piece, whatever its size. With no folder it is only run, so black is spared."""
    part = whole(module)
    return _text(Names(library, part, folder), part, None, folder is not None)


def _files(
    library: Library, module: Module, folder: Path, parts: Sequence[Part]
) -> Iterator[tuple[str, str]]:
    front, uses = whole(module), dict[str, None]()
    if not parts:
        yield front.path, whole_module(library, module, folder)
        return
    for part in parts:
        names = Names(library, part, folder)
        way_back = "." * len(part.path.split(".")) + front.path
        yield part.path, _text(names, part, way_back, True)
        uses |= names.uses
    names = Names(library, front, folder)
    values = {"module": module, "front": None, "uses": uses, "parts": parts}
    yield front.path, format_module(render("front", py=names, **values))


def _text(names: Names, part: Part, front: str | None, breaks_lines: bool) -> str:
    """`front` is the path from a part to its dialect's front module."""
    module = part.module
    tables = ops.shared_tables(module.ops)
    body = render(
        "module",
        py=names,
        module=module,
        ops=ops.op_classes(names, module.ops, tables),
        shared_tables=tables,
        attributes=part.attributes,
        constants=part.constants,
        summary=summary,
    )
    head = render(
        "head", py=names, module=module, front=front, uses=names.uses, parts=()
    )
    return format_module(head + body, breaks_lines)
