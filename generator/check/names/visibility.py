"""What a user's definitions may name of the built-in ones, and so what every release keeps."""

from __future__ import annotations

from odsgen.generator.check.sources import Declared, File

_PRIVATE_DIALECTS = ("lockstep",)
_OF_A_DIALECT = ("op", "type", "attr", "enum", "flags")

# `import-intrinsics` writes its files with `overloaded` and the aliases of `llvm`.
_OFFERED = {
    "llvm": (*_OF_A_DIALECT, "alias"),
    "overloaded": ("def", "family"),
    "prelude": ("trait", "interface", "directive"),
    "targets": ("target",),
}


def offered(module: str, is_dialect: bool) -> tuple[str, ...]:
    """The keywords of a built-in module's public items."""
    is_public_dialect = is_dialect and module not in _PRIVATE_DIALECTS
    return _OFFERED.get(module, _OF_A_DIALECT if is_public_dialect else ())


def is_visible(declared: Declared, user: File) -> bool:
    home = declared.file.namespace.home
    if user.namespace.home.is_builtin or not home.is_builtin:
        return True
    return declared.keyword in offered(home.name, declared.file.namespace.is_dialect)
