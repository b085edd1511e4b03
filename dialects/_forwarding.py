"""Lets a module of `odsgen.dialects` offer all that its generated module has, lazily."""

from __future__ import annotations

import importlib
from typing import Any


def forward(namespace: dict[str, Any], *own: str) -> None:
    """`own` names what the module adds by hand."""
    name = namespace["__name__"].rpartition(".")[2]
    generated = importlib.import_module(f"odsgen.generated.{name}")

    def members() -> list[str]:
        return sorted([*generated.DIALECT.members(), *own])

    def member(name: str) -> Any:
        return members() if name == "__all__" else generated.DIALECT.member(name)

    namespace.update(__doc__=generated.__doc__, __getattr__=member, __dir__=members)
