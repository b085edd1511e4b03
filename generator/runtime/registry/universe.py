"""Offers the installed dialects to `xdsl-opt`, through its `xdsl.universe` entry point."""

from __future__ import annotations

from importlib.metadata import entry_points

from xdsl.universe import Universe

from odsgen.generator.runtime.registry.plugins import installed_dialects


def _universe() -> Universe:
    dialects = installed_dialects()
    # `xdsl-opt` refuses to start if two packages offer one name, so ours gives way.
    for entry in entry_points(group="xdsl.universe") if dialects else ():
        if entry.module != __name__:
            for name in getattr(entry.load(), "all_dialects", ()):
                dialects.pop(name, None)
    return Universe(all_dialects=dict(dialects))


UNIVERSE = _universe()
