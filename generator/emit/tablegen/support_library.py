"""The C++ library in support/, and its declarations of the language's functions."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from odsgen.generator.emit.rendering import render
from odsgen.generator.emit.tablegen.spelling import identifier
from odsgen.generator.model.functions import FUNCTIONS, MEMBERS, Signature, signature
from odsgen.generator.model.sorts import Ref

SUPPORT = Path(__file__).with_name("support")

_RENAMED = {
    "signed": "as_signed",
    "unsigned": "as_unsigned",
    "union": "one_of",
    "Constant": "constant",
    "inline": "splice",
}


def cpp_name(builtin: str) -> str:
    return _RENAMED.get(builtin, builtin)


def spelled(builtin: str) -> str:
    """Its name in `.ods`."""
    declared = (*FUNCTIONS.items(), *MEMBERS.items())
    return next((k for k, v in declared if v.run.__name__ == builtin), builtin)


@cache
def takes_list(builtin: str) -> bool:
    """What is variadic in Python takes one list in C++."""
    header = (SUPPORT / "Functions.h").read_text("utf-8")
    return f"Val {cpp_name(builtin)}(const List &" in header


@cache
def _definitions() -> str:
    return "".join(path.read_text("utf-8") for path in sorted(SUPPORT.glob("*.cpp")))


@cache
def has_body(builtin: str) -> bool:
    pattern = rf"^Val (fn::)?{cpp_name(builtin)}\("
    return re.search(pattern, _definitions(), re.MULTILINE) is not None


def is_known_upstream(interface: Ref) -> bool:
    """Whether the library can ask it of upstream's ops."""
    return f'"{interface.home.name}.{interface.name}"' in _definitions()


def has_directive(name: str) -> bool:
    """Of the prelude's."""
    return (
        re.search(rf"parse{name}\b", (SUPPORT / "Formats.h").read_text("utf-8"))
        is not None
    )


@cache
def signatures() -> dict[str, Signature]:
    """Of the functions and members, by their Python names."""
    found = map(signature, (*FUNCTIONS.values(), *MEMBERS.values()))
    return {each.python: each for each in found}


def support_files(header: str) -> dict[str, str]:
    paths = sorted(p for p in SUPPORT.iterdir() if p.suffix in (".h", ".cpp", ".td"))
    files = {f"odsgen/{p.name}": f"// {header}\n{p.read_text('utf-8')}" for p in paths}
    functions = sorted((cpp_name(k), _parameters(v)) for k, v in signatures().items())
    text = render("tablegen/Builtins.h.jinja", header=header, functions=functions)
    return files | {"odsgen/Builtins.h": text}


def _parameters(function: Signature) -> list[str]:
    return [
        f"In {identifier(name)}{' = {}' * (at >= function.required)}"
        for at, name in enumerate(function.parameters)
    ]
