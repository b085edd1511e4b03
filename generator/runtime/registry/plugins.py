"""The dialects that other packages have installed.

A package offers one by an entry point, from the dialect's name to its generated module:

    [project.entry-points."odsgen.dialects"]
    toy = "toy.generated.toy"
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from odsgen.generator.runtime.support.diagnostics import Error, Note, error
from odsgen.generator.runtime.support.format_version import OutdatedModule

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from odsgen.generator.runtime.registry.dialect import Dialect


def installed_dialects() -> dict[str, Callable[[], Dialect]]:
    """A loader for each, by name. A package is imported only when its loader is called."""
    from importlib.metadata import entry_points

    offers: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group="odsgen.dialects"):
        offers.setdefault(entry.name, []).append(entry)
    return {name: partial(_load, name, offers[name]) for name in sorted(offers)}


def _load(name: str, offers: Sequence[EntryPoint]) -> Dialect:
    from odsgen.generator.runtime.registry.dialect import Dialect

    notes = [
        Note(f"the package {entry.dist and entry.dist.name} offers it as {entry.value}")
        for entry in offers
    ]
    if len({entry.value for entry in offers}) > 1:
        message = f"the dialect `{name}` is installed more than once; keep one"
        raise error(message, None, *notes)
    try:
        found = offers[0].load()
    except OutdatedModule as fault:
        raise Error(
            *(d._replace(notes=tuple(notes)) for d in fault.diagnostics)
        ) from None
    except (Exception, SystemExit) as fault:
        cause = f"{type(fault).__name__}: {fault}"
        message = f"the installed dialect `{name}` cannot be loaded: {cause}"
        raise error(message, None, *notes) from fault
    dialect = getattr(found, "DIALECT", found)
    if not isinstance(dialect, Dialect) or dialect.name != name:
        message = f"{offers[0].value} is not the generated module of a dialect `{name}`"
        raise error(message, None, *notes)
    return dialect
