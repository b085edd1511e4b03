"""Lets a module of `odsgen.dialects` offer all that its generated module has, lazily."""

from __future__ import annotations

import importlib
from typing import Any


def forward(namespace: dict[str, Any]) -> None:
    name = namespace["__name__"].rpartition(".")[2]
    generated = importlib.import_module(f"odsgen.generated.{name}")
    namespace.update(
        __doc__=generated.__doc__,
        __getattr__=generated.DIALECT.member,
        __dir__=generated.__dir__,
    )
