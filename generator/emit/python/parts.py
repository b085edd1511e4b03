"""Which Python module holds which definitions.

A library, or a user's dialect of usual size, is one module. Any other dialect has a front
module, which imports one of its parts when something in it is first asked for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from odsgen.generator.check.sources import BUILTIN_FOLDER
from odsgen.generator.model.definitions import Enum, Op, Parametric
from odsgen.generator.model.library import Module
from odsgen.generator.runtime.support.python_names import global_name

# Python makes the classes of this many ops, and of their raw ops, in about 10 ms.
MOST_OPS = 250

_WITH_SPAN = [
    "ops",
    "parametrics",
    "enums",
    "interfaces",
    "traits",
    "functions",
    "rules",
    "targets",
    "passes",
    "meanings",
]
_WITHOUT_SPAN = ("extensions", "type_rules", "facts")
_NOTHING: dict[str, Any] = dict.fromkeys((*_WITH_SPAN, *_WITHOUT_SPAN), ())


@frozen
class Part:
    path: str
    """Of its Python module within the output folder, with dots."""
    module: Module
    """The definitions that it holds."""

    @property
    def attributes(self) -> list[Parametric | Enum]:
        """What gives the IR a class of types or of attributes."""
        enums = (enum for enum in self.module.enums if enum.storage.startswith("#"))
        return [*self.module.parametrics, *enums]

    @property
    def constants(self) -> list[Op]:
        return [op for op in self.module.ops if op.has("ConstantLike")]

    @property
    def names(self) -> list[str]:
        """All that its Python module defines for others. Those of one op share a string."""
        module = self.module
        traits = (trait for trait in module.traits if not trait.is_in_runtime)
        functions = (f for f in module.functions if f.path or f.keyword == "def")
        named: list[Any] = [*module.enums, *traits, *module.interfaces, *module.passes]
        collected = {
            "_ATTRIBUTES": self.attributes,
            "_CONSTANTS": self.constants,
            "_MEANINGS": module.meanings,
            "_PASSES": module.passes,
            "_RULES": module.rules,
            "_TABLES": module.facts,
            "_define_targets": module.targets,
            "_define_type_rules": module.type_rules,
        }
        return [
            *(each.ref.name for each in (*named, *module.parametrics, *functions)),
            *(" ".join(_op_names(op)) for op in module.ops),
            *(name for name, found in collected.items() if found),
        ]

    @property
    def order(self) -> list[str]:
        """Sorts imports as isort does, with numbers by their value."""
        return [
            piece.zfill(9 * piece.isdigit()) for piece in re.split(r"(\d+)", self.path)
        ]


def _op_names(op: Op) -> Iterator[str]:
    yield from (op.builder, op.ref.name)
    yield from (each.raw.name for each in op.intrinsics if each.raw)


@cache
def mirrored_path(file: str | Path) -> str:
    """`generated/` mirrors `defs/`: the module of a built-in file."""
    steps = Path(file).resolve().relative_to(BUILTIN_FOLDER).with_suffix("").parts
    return ".".join(map(global_name, steps))


def whole(module: Module) -> Part:
    """The module in one piece. For a dialect in parts, this is where its front lies."""
    if module.home.is_builtin and not module.is_dialect:
        return Part(mirrored_path(module.files[0]), module)
    return Part(global_name(module.name), module)


def split(module: Module) -> list[Part]:
    """No parts, where it is one module."""
    if module.home.is_builtin and module.is_dialect:
        parts = _by_file(module)
    elif len(module.ops) > MOST_OPS:
        parts = _by_size(module)
    else:
        return []
    return [part for part in parts if part.names or part.module.extensions]


def _by_file(module: Module) -> Iterator[Part]:
    """What does not know its place goes with the first file."""
    for at, file in enumerate(sorted(module.files, key=mirrored_path)):
        path = mirrored_path(file)
        held: dict[str, Any] = {
            kind: tuple(
                each
                for each in getattr(module, kind)
                if mirrored_path(each.span.source.name) == path
            )
            for kind in _WITH_SPAN
        }
        rest = _NOTHING | held if at else held
        yield Part(path, evolve(module, files=(file,), **rest))


def _by_size(module: Module) -> Iterator[Part]:
    folder = f"_{global_name(module.name)}_parts"
    yield Part(f"{folder}.common", evolve(module, ops=()))
    for number, start in enumerate(range(0, len(module.ops), MOST_OPS), 1):
        ops = module.ops[start : start + MOST_OPS]
        yield Part(
            f"{folder}.ops_{number}", evolve(evolve(module, **_NOTHING), ops=ops)
        )
