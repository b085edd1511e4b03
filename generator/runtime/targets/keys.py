"""The keys that odsgen itself reads, and the values that each can have."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

# In JSON, DLTI and `--set`, these hold the devices and the cost models.
DEVICES = "devices"
COSTS = "costs"


class Rule(NamedTuple):
    kind: str
    wanted: str
    accepts: Callable[[Any], bool]


def is_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and not isinstance(value, bool)


def kind_of(value: Any) -> str:
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, int | float):
        return "a number"
    if isinstance(value, str):
        return "a string"
    if isinstance(value, tuple | list):
        return "a list"
    return "a map" if isinstance(value, Mapping) else "opaque"


def _integer(low: int, high: int) -> Rule:
    wanted = f"an integer in {low}..{high}" if high < 1 << 62 else "a positive integer"
    return Rule(
        "a number",
        wanted,
        lambda v: is_number(v) and isinstance(v, int) and low <= v <= high,
    )


def _any(kind: str) -> Rule:
    return Rule(kind, kind, lambda value: kind_of(value) == kind)


_STRING = _any("a string")
_POSITIVE = _integer(1, 1 << 62)

RULES: dict[tuple[str, ...], Rule] = {
    ("triple",): _STRING,
    ("cpu",): _STRING,
    ("features",): Rule(
        "a list",
        "a list of strings",
        lambda v: isinstance(v, tuple | list) and all(isinstance(f, str) for f in v),
    ),
    ("data_layout",): _STRING,
    ("endianness",): Rule(
        "a string", '"little" or "big"', lambda value: value in ("little", "big")
    ),
    ("index_bits",): _integer(8, 128),
    ("pointer_bits",): _integer(8, 128),
    ("max_vscale",): _POSITIVE,
    ("vector_bits",): _POSITIVE,
    ("subgroup_size",): _POSITIVE,
    ("cache",): _any("a map"),
    ("cache", "L1"): _POSITIVE,
    ("cache", "L2"): _POSITIVE,
    ("cache", "L3"): _POSITIVE,
    ("cache_line",): _POSITIVE,
    ("simulates_lanes",): _any("true or false"),
}

# The keys of upstream MLIR's DLTI, each with the one of ours that it sets.
UPSTREAM: dict[str, tuple[str, ...]] = {
    prefix + name: key
    for name, key in {
        "L1_cache_size_in_bytes": ("cache", "L1"),
        "L2_cache_size_in_bytes": ("cache", "L2"),
        "L3_cache_size_in_bytes": ("cache", "L3"),
        "max_vector_op_width": ("vector_bits",),
    }.items()
    for prefix in ("", "dlti.")
}


def leaves(key: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    if not isinstance(value, Mapping) or not value:
        yield key, value
        return
    for name, inner in value.items():
        yield from leaves((*key, name), inner)


def shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else str(value)


def _is_finite(value: Any) -> bool:
    """JSON has no other numbers."""
    if isinstance(value, Mapping):
        return all(map(_is_finite, value.values()))
    if isinstance(value, tuple | list):
        return all(map(_is_finite, value))
    return not isinstance(value, float) or math.isfinite(value)


def complaint(path: tuple[str, ...], value: Any) -> str | None:
    """Why the key cannot have that value, if it cannot."""
    if not _is_finite(value):
        return f"`{'.'.join(path)}` must be finite, not {value if isinstance(value, float) else shown(value)}"
    rule = RULES.get(path)
    if rule is None or rule.accepts(value):
        return None
    return f"`{'.'.join(path)}` must be {rule.wanted}, not {shown(value)}"
