"""Lays what was gathered out in files."""

from __future__ import annotations

from pathlib import Path

from odsgen.generator.emit import Files
from odsgen.generator.emit.rendering import header, render
from odsgen.generator.emit.tablegen.output import Output, gather
from odsgen.generator.emit.tablegen.spelling import documented, indent
from odsgen.generator.emit.tablegen.support_library import support_files
from odsgen.generator.model.library import Library, Module

PLUGIN_SOURCE = "Plugin.cpp"


def _is_loaded(module: Module) -> bool:
    """A library that acts on IR goes out as a dialect with no ops."""
    acts = module.passes or module.rules or module.type_rules or module.extensions
    return module.is_dialect or bool(acts)


def write_dialects(library: Library) -> tuple[Files, list[Output]]:
    outputs = [gather(library, each) for each in library.modules if _is_loaded(each)]
    warnings = [warning for output in outputs for warning in output.dialect.warnings]
    files = Files({}, warnings)
    if not outputs:
        return files, outputs

    for output in outputs:
        dialect = output.dialect
        values = {
            "indent": indent,
            **output._asdict(),
            "header": header(dialect.module.files),
            "documentation": documented(dialect.module.doc),
        }
        files[f"{dialect.name}.td"] = render("tablegen/dialect.td.jinja", **values)
        for suffix in ("h", "cpp"):
            text = render(f"tablegen/dialect.{suffix}.jinja", **values)
            files[f"{dialect.title}Dialect.{suffix}"] = text
    mark = header(file for output in outputs for file in output.dialect.module.files)
    support = support_files(mark)
    stubs = dict(pair for o in outputs for pair in o.dialect.supplied.items())
    values = {
        "header": mark,
        "outputs": outputs,
        "title": outputs[0].dialect.title,
        "stubs": stubs.values(),
        "support": [name for name in support if name.endswith(".cpp")],
    }
    files[PLUGIN_SOURCE] = render("tablegen/plugin.cpp.jinja", **values)
    files["CMakeLists.txt"] = render("tablegen/CMakeLists.txt.jinja", **values)
    files.update(support)
    return files, outputs


def emit_tablegen(library: Library, folder: Path) -> Files:
    return write_dialects(library)[0]
