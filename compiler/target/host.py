"""This computer's cache sizes, for the target `host` of `defs/targets/targets.ods`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")
_UNITS = {"K": 1 << 10, "M": 1 << 20}


def cache_bytes(level: int, otherwise: int) -> int:
    """The size of one core's data cache at that level, where Linux lists it."""
    for folder in sorted(_CACHES.glob("index*")):
        with suppress(OSError, ValueError, KeyError):
            found, kind, size = (
                (folder / name).read_text().strip()
                for name in ("level", "type", "size")
            )
            if int(found) == level and kind != "Instruction":
                return int(size[:-1]) * _UNITS[size[-1]] or otherwise
    return otherwise
