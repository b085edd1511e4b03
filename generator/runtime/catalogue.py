"""One line of `catalogue.txt`, by which ops are listed without importing any."""

from __future__ import annotations

from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    intrinsics: tuple[str, ...]
    needs: tuple[tuple[str, ...], ...]
    """Sets of features, any of which lets some overload run."""

    def __str__(self) -> str:
        needs = "|".join("+".join(choice) or "any" for choice in self.needs)
        return f"{self.name} {','.join(self.intrinsics) or '-'} {needs or '-'}"

    @staticmethod
    def read(line: str) -> Entry:
        name, intrinsics, needs = (
            "" if word == "-" else word for word in line.split(" ")
        )
        choices = (
            () if c == "any" else tuple(c.split("+")) for c in needs.split("|") if c
        )
        return Entry(name, tuple(filter(None, intrinsics.split(","))), tuple(choices))
