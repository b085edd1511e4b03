"""`catalogue.txt`, by which the built-in ops are listed without importing any."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

_BUILT_IN = Path(__file__).parents[3] / "generated" / "catalogue.txt"
_UNPROVEN = "?"


class Entry(NamedTuple):
    name: str
    intrinsics: tuple[str, ...]
    needs: tuple[tuple[str, ...], ...]
    """Sets of features, any of which lets some overload run."""
    raw_names: tuple[str, ...] = ()
    """Of its raw ops, but for the one with the usual name."""
    is_unproven: bool = False

    @property
    def usual_raw_name(self) -> str:
        return self.name.replace(".", ".intr.", 1)

    def __str__(self) -> str:
        needs = "|".join("+".join(choice) or "any" for choice in self.needs)
        intrinsics = ",".join(self.intrinsics)
        needs = _UNPROVEN * self.is_unproven + (needs or "-")
        return " ".join([self.name, intrinsics or "-", needs, *self.raw_names])

    @staticmethod
    def read(line: str) -> Entry:
        name, intrinsics, marked, *raw_names = line.split(" ")
        needs = marked.removeprefix(_UNPROVEN)
        choices = [] if needs == "-" else needs.split("|")
        return Entry(
            name,
            () if intrinsics == "-" else tuple(intrinsics.split(",")),
            tuple(() if c == "any" else tuple(c.split("+")) for c in choices),
            tuple(raw_names),
            needs != marked,
        )


def built_in_entries() -> list[Entry]:
    _, *lines = _BUILT_IN.read_text(encoding="utf-8").splitlines()
    return list(map(Entry.read, lines))
